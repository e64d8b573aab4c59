#include "endings.h"

#include "core/registry.h"
#include "describe.h"
#include "pairs.h"

#include <string.h>

static void describe_ending(struct tc_text *text, const struct tc_outcome *outcome) {
  if (outcome->ending == TC_RETURNED)
    tc_print(text, "%s", outcome->undefined ? outcome->undefined : "returns");
  else if (outcome->ending == TC_EXITED)
    tc_print(text, "%s(%d)", outcome->what, outcome->value);
  else if (outcome->ending == TC_JUMPED)
    tc_print(text, "longjmp with %d", outcome->value);
  else if (outcome->ending == TC_HUNG)
    tc_print(text, "passes the %s limit", outcome->value == TC_MEMORY_LIMIT ? "memory" : "time");
  else if (outcome->ending == TC_THREW)
    tc_print_exception(text, outcome);
  else
    tc_print(text, "%s", outcome->what);
}

static struct tc_fact fact_of_ending(struct tc_walk *walk, const struct tc_outcome *outcome) {
  if (outcome->ending == TC_HUNG && outcome->value == TC_MEMORY_LIMIT)
    return (struct tc_fact){.kind = TC_FACT_MEMORY_LIMIT};
  if (outcome->ending != TC_EXITED)
    return (struct tc_fact){0};
  struct tc_text status = tc_walk_text(walk, TC_VALUE_TEXT);
  tc_print(&status, "%d", outcome->value);
  return (struct tc_fact){TC_FACT_EXIT, .literal = status.bytes};
}

static bool same_ending(const struct tc_outcome *old, const struct tc_outcome *new) {
  if (old->ending != new->ending || old->value != new->value)
    return false;
  if (old->ending == TC_JUMPED)
    return old->goal[0] == new->goal[0] && old->goal[1] == new->goal[1];
  /* exit() flushes and runs handlers, so it differs from _exit(). But _exit() and _Exit() are one
   * function, so the names are compared without case. */
  return old->ending == TC_RETURNED ||
         (old->ending == TC_EXITED ? strcasecmp : strcmp)(old->what, new->what) == 0;
}

bool tc_compare_endings(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES],
                        const char *target, uint64_t fault_place) {
  const struct tc_outcome *old = &outcome[TC_OLD];
  const struct tc_outcome *new = &outcome[TC_NEW];
  bool is_undefined = new->undefined && !old->undefined && !tc_has_failed(new);
  if (!is_undefined && same_ending(old, new))
    return true;
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  struct tc_text text[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    text[side] = tc_text_in(buffer[side], TC_VALUE_TEXT);
    describe_ending(&text[side], &outcome[side]);
  }
  struct tc_difference difference = {
      .kind = TC_KIND_EXIT,
      .identity = tc_mix(old->ending, new->ending),
      .way = tc_way_of_presence(old->value, new->value),
      .path = target,
      .value = {buffer[TC_OLD], buffer[TC_NEW]},
      .site = {old->site, new->site},
      .fact = {fact_of_ending(walk, old), fact_of_ending(walk, new)}};
  if (is_undefined || new->ending == TC_FAULTED) {
    difference.kind = TC_KIND_CRASH;
    difference.value[TC_NEW] = is_undefined ? new->undefined : new->what;
    difference.identity = tc_mix_text(fault_place, difference.value[TC_NEW]);
    difference.site[TC_NEW] = is_undefined ? new->undefined_site : new->site;
  } else if (new->ending == TC_HUNG) {
    difference.kind = TC_KIND_HANG;
  } else if (strcmp(buffer[TC_OLD], buffer[TC_NEW]) == 0 && new->ending == TC_JUMPED) {
    tc_print(&text[TC_NEW], ", to another setjmp");
  }
  tc_walk_note(walk, difference);
  return !is_undefined && old->ending == new->ending && old->ending != TC_THREW;
}

static void note_returned_string(struct tc_walk *walk, uintptr_t result) {
  struct tc_sample sample;
  walk->world->read(walk->world, TC_NEW, result, sizeof(void *), &sample);
  tc_copy(&walk->returned_string, sample.bytes, sizeof(void *));
  for (walk->returned_length = 0; walk->returned_string; walk->returned_length++) {
    walk->world->read(walk->world, TC_NEW, walk->returned_string + walk->returned_length, 1,
                      &sample);
    if (!sample.bytes[0] || sample.unknown[0])
      break;
  }
}

void tc_compare_results(struct tc_walk *walk, const uintptr_t at[TC_SIDES],
                        const struct tc_type *const signature[TC_SIDES], size_t size) {
  struct tc_path path = tc_path_root("result", TC_KIND_RETURN);
  struct tc_subject result = {.room = size, .to = size, .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    result.at[side] = at[side];
    result.type[side] = tc_complete_type(tc_target_of(signature[side]), side);
  }
  const struct tc_type *type = result.type[TC_NEW];
  if (!type || !result.type[TC_OLD] || type->kind == TC_OPAQUE) {
    result.type[TC_OLD] = result.type[TC_NEW] = NULL;
    tc_walk_compare_pointees(walk, &result, true);
    return;
  }
  if (type->kind == TC_POINTER && tc_target_of(type) && tc_target_of(type)->kind == TC_CHAR)
    note_returned_string(walk, at[TC_NEW]);
  tc_walk_compare(walk, &result);
}

static bool sets_errno(const struct tc_outcome *outcome, int before) {
  return outcome->stored_errno != 0 && outcome->stored_errno == outcome->final_errno &&
         outcome->stored_errno != before;
}

void tc_compare_errno(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES], int before) {
  if ((!sets_errno(&outcome[TC_OLD], before) && !sets_errno(&outcome[TC_NEW], before)) ||
      outcome[TC_OLD].final_errno == outcome[TC_NEW].final_errno)
    return;
  struct tc_difference difference = {.kind = TC_KIND_STATE,
                                     .identity = 2,
                                     .way = outcome[TC_NEW].final_errno,
                                     .path = "errno",
                                     .place = TC_PLACE_ERRNO,
                                     .expression = "errno"};
  for (int side = 0; side < TC_SIDES; side++) {
    int value = outcome[side].final_errno;
    const char *name = value ? strerrorname_np(value) : NULL;
    struct tc_text number = tc_walk_text(walk, TC_VALUE_TEXT);
    tc_print(&number, "%d", value);
    difference.value[side] = name ? name : number.bytes;
    difference.fact[side] = (struct tc_fact){TC_FACT_INTEGER, number.bytes, .name = name};
    difference.site[side] = outcome[side].errno_site;
  }
  tc_walk_note(walk, difference);
}

struct tc_spot tc_spot_of_effect(const struct tc_effect_difference *effect, uint64_t identity) {
  const struct tc_output_spot *output = effect->spot;
  struct tc_spot spot = {.kind = effect->is_output ? TC_KIND_OUTPUT : TC_KIND_STATE,
                         .identity = identity,
                         .position = tc_mix_text(output ? output->offset : -2, effect->identity),
                         .old_value = output ? (uint64_t)output->old_value
                                             : tc_mix_text(0, effect->old_value),
                         .has_value = output != NULL};
  if (output && output->offset < 0)
    spot.way = tc_way_of_presence(!output->is_longer, output->is_longer);
  return spot;
}

void tc_note_effect_as(struct tc_walk *walk, const struct tc_effect_difference *effect,
                       uint64_t identity) {
  const struct tc_spot spot = tc_spot_of_effect(effect, identity);
  if (tc_walk_ask(walk, spot) == TC_WANTED)
    tc_walk_add(walk, (struct tc_difference){
                          .kind = spot.kind,
                          .identity = identity,
                          .path = effect->path,
                          .value = {effect->old_value, effect->new_value},
                          .site = {effect->old_site, effect->new_site},
                          .place = effect->place,
                          .file = effect->file,
                          .fact = {{.mark = effect->old_mark}, {.mark = effect->new_mark}}});
}

void tc_note_effect(const struct tc_effect_difference *effect, void *walk) {
  tc_note_effect_as(walk, effect, tc_mix_text(0, effect->identity));
}

uintptr_t tc_argument_at(const void *frame, const struct tc_member *parameter) {
  const char *slot = (const char *)frame + parameter->position / 8;
  return parameter->flags & TC_MEMBER_INDIRECT ? *(const uintptr_t *)slot : (uintptr_t)slot;
}
