/* Compares what two runs left of a handle: whether it is open, its position and its flags. */
#include "handle.h"

#include "support/text.h"

struct view {
  const struct tc_handle_state *state;
  const struct tc_contents *contents;
};

typedef void view_printer(struct tc_text *text, struct view view);

static void print_openness(struct tc_text *text, struct view view) {
  tc_print(text, "%s", view.state->is_open ? "left open" : "closed");
}

static off_t position_in(struct view view) {
  return view.state->file->is_regular ? view.state->position : view.contents->taken;
}

static void print_position(struct tc_text *text, struct view view) {
  const struct tc_handle_state *state = view.state;
  tc_print(text, state->file->is_regular ? "%jd" : "advanced by %jd", (intmax_t)position_in(view));
  if (state->pushed_count > 0) {
    tc_print(text, ", with ");
    tc_print_quoted(text, state->pushed, (size_t)state->pushed_count);
    tc_print(text, " pushed back");
  }
}

static void print_flags(struct tc_text *text, struct view view) {
  const struct tc_handle_state *state = view.state;
  tc_print(text, "feof %d, ferror %d%s", state->is_at_end, state->has_error,
           state->flags & O_CLOEXEC ? ", closed on exec" : "");
}

static void report(const struct tc_comparison *comparison, struct view old, struct view new,
                   const char *aspect, view_printer *print) {
  char old_value[128];
  char new_value[128];
  struct tc_text old_text = tc_text_in(old_value, sizeof old_value);
  struct tc_text new_text = tc_text_in(new_value, sizeof new_value);
  print(&old_text, old);
  print(&new_text, new);
  struct tc_label label = tc_file_label(new.state->file);
  tc_report_file(comparison, aspect, &label,
                 (struct tc_effect_difference){.is_output = print == print_openness,
                                               .old_value = old_value,
                                               .new_value = new_value,
                                               .old_site = old.state->site,
                                               .new_site = new.state->site,
                                               .place = TC_PLACE_POSITION});
}

static bool positions_differ(struct view old, struct view new) {
  /* A longer output moves the position too, and that has been reported once. */
  if (old.state->position == old.contents->size && new.state->position == new.contents->size &&
      old.state->position != new.state->position)
    return false;
  return position_in(old) != position_in(new) ||
         old.state->pushed_count != new.state->pushed_count ||
         memcmp(old.state->pushed, new.state->pushed, (size_t)new.state->pushed_count) != 0;
}

/* Handles that only one run leaves open, having opened them, are counted with their file. */
void tc_compare_handles(const struct tc_comparison *comparison, bool is_inherited,
                        const struct tc_handle_state *old_state,
                        const struct tc_handle_state *new_state) {
  if (!old_state->file || !new_state->file)
    return;
  struct view old = {old_state, &old_state->file->runs[TC_LAST_REPLAY]};
  struct view new = {new_state, &new_state->file->runs[comparison->new_run]};
  if (is_inherited && old_state->is_open != new_state->is_open)
    report(comparison, old, new, "closing of ", print_openness);
  if (!old_state->is_open || !new_state->is_open)
    return;
  if (positions_differ(old, new))
    report(comparison, old, new, "position of ", print_position);
  else if (old_state->is_at_end != new_state->is_at_end ||
           old_state->has_error != new_state->has_error ||
           ((old_state->flags ^ new_state->flags) & O_CLOEXEC))
    report(comparison, old, new, "flags of ", print_flags);
}

static void compare_standard(const struct tc_comparison *comparison, const struct tc_handle *old,
                             const struct tc_handle *new) {
  const struct tc_handle *used = old ? old : new;
  struct tc_file unused_file = {.is_inherited = true,
                                .descriptor = used->runs[TC_AT_START].descriptor};
  struct tc_handle_state unused = {.file = &unused_file, .is_open = true};
  const struct tc_handle_state *old_state = old ? &old->runs[TC_LAST_REPLAY] : &unused;
  const struct tc_handle_state *new_state = new ? &new->runs[TC_LAST_REPLAY] : &unused;
  tc_compare_contents(comparison, NULL, old_state->file, new_state->file);
  tc_compare_uses(comparison, old_state->file, new_state->file);
  tc_compare_handles(comparison, true, old_state, new_state);
}

/* A file that has a name is compared under that name. */
static const struct tc_file *nameless_file(const struct tc_handle *handle) {
  const struct tc_file *file = handle ? handle->runs[TC_LAST_REPLAY].file : NULL;
  return file && file->runs[TC_LAST_REPLAY].name_count == 0 ? file : NULL;
}

void tc_compare_descriptor_apart(const struct tc_comparison *comparison,
                                 const struct tc_handle *old, const struct tc_handle *new) {
  if ((old && old->is_inherited) || (new && new->is_inherited)) {
    compare_standard(comparison, old, new);
    return;
  }
  if (nameless_file(old) && nameless_file(new))
    tc_compare_contents(comparison, NULL, nameless_file(old), nameless_file(new));
  tc_compare_uses(comparison, nameless_file(old), nameless_file(new));
  if (old && new)
    tc_compare_handles(comparison, false, &old->runs[TC_LAST_REPLAY], &new->runs[TC_LAST_REPLAY]);
}
