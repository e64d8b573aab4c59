/* Checks the functions marked TWINCALL_INVARIANT after each call: on every live object of their
 * type, on variables of that type once they are written, and else on what lies behind those. */
#include "compare/pairs.h"
#include "core/registry.h"
#include "worker/worker.h"

#include <string.h>

struct subject {
  uintptr_t address;
  const struct tc_type *type;
};

static const struct tc_invariant *running;
static uintptr_t checked; /* the latest subject */
static struct tc_vector subjects;
static struct tc_vector queue;
static struct tc_table visited;

static const struct tc_type *subject_type(const struct tc_invariant *invariant, enum tc_side side) {
  const struct tc_type *signature = invariant->signature[side];
  return signature->member_count ? tc_target_of(tc_type_of(tc_members_of(signature))) : NULL;
}

static bool is_about(const struct tc_invariant *invariant, enum tc_side side,
                     const struct tc_type *type) {
  const struct tc_type *subject = invariant->check[side] ? subject_type(invariant, side) : NULL;
  return subject && type && tc_is_same_name(tc_name_at(&subject->name), tc_name_at(&type->name));
}

static bool holds_for(const struct tc_invariant *invariant, uintptr_t object) {
  return ((bool (*)(const void *))invariant->check[tc_worker.thread->side])((const void *)object);
}

bool tc_keeps_invariants(uintptr_t object, const struct tc_type *type) {
  for (size_t i = 0; i < __twincall_plan.invariant_count; i++)
    if (is_about(&__twincall_plan.invariants[i], tc_worker.thread->side, type) &&
        !holds_for(&__twincall_plan.invariants[i], object))
      return false;
  return true;
}

static void consider(uintptr_t address, const struct tc_type *type, enum tc_side side) {
  type = tc_complete_type(type, side);
  if (!address || !tc_has_layout(type) || tc_is_freed(address) ||
      tc_table_get(&visited, address ^ tc_mix_text(0, tc_name_at(&type->name))))
    return;
  tc_walk_put(&tc_worker.walk, &visited, address ^ tc_mix_text(0, tc_name_at(&type->name)), 1);
  struct tc_vector *list = is_about(running, side, type) ? &subjects : &queue;
  *(struct subject *)tc_walk_push(&tc_worker.walk, list, sizeof(struct subject)) =
      (struct subject){address, type};
}

/* Arrays are left out, as nothing says how much of one is in use. */
static void look_into(struct subject whole, enum tc_side side) {
  if (whole.type->kind == TC_POINTER) {
    uintptr_t address = *(const uintptr_t *)whole.address;
    const struct tc_block *block = tc_block_around(address);
    const struct tc_type *pointee = tc_complete_type(tc_target_of(whole.type), side);
    if (block && pointee && block->side == side && (uintptr_t)block->address == address &&
        (block->capacity == pointee->size ||
         (block->capacity > pointee->size && tc_has_open_end(pointee))))
      consider(address, pointee, side);
  }
  for (uint32_t i = 0; whole.type->kind == TC_STRUCT && i < whole.type->member_count; i++) {
    const struct tc_member *field = &tc_members_of(whole.type)[i];
    if (tc_type_of(field) &&
        (tc_type_of(field)->kind == TC_STRUCT || tc_type_of(field)->kind == TC_POINTER))
      consider(whole.address + field->position / 8, tc_type_of(field), side);
  }
}

static void consider_written_variables(enum tc_side side) {
  for (size_t i = 0; tc_line_of_variables(i); i++) {
    const struct tc_line *line = tc_line_of_variables(i);
    for (uint64_t written = tc_line_written(line); written; written &= written - 1) {
      const struct tc_placed_global *placed =
          tc_global_around(line->address + __builtin_ctzll(written));
      if (placed && placed->side == side && !(placed->global->flags & TC_GLOBAL_IGNORED))
        consider(placed->address, placed->global->side[side].type, side);
    }
  }
}

/* What a harness passes first or gets back is taken to be set up, if the project made it. */
static void consider_harness_objects(enum tc_side side) {
  const struct tc_type *signature = tc_signature(side);
  const struct tc_type *types[] = {tc_target_of(signature),
                                   signature->member_count ? tc_type_of(tc_members_of(signature))
                                                           : NULL};
  const uintptr_t places[] = {
      tc_place_of_result(side),
      types[1] ? tc_argument_at(tc_worker.sides[side].frame, tc_members_of(signature)) : 0};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    const struct tc_block *block = types[i] && types[i]->kind == TC_POINTER
                                       ? tc_block_around(*(const uintptr_t *)places[i])
                                       : NULL;
    if (block && (!tc_note_of(block)->is_callers ||
                  (i > 0 && !(tc_members_of(signature)->uses & TC_ENDS_OBJECT))))
      consider(*(const uintptr_t *)places[i], tc_target_of(types[i]), side);
  }
}

static void gather_subjects(enum tc_side side) {
  subjects.count = queue.count = 0;
  tc_table_clear(&visited);
  for (size_t i = 0; i < tc_stock.count; i++)
    if (tc_stock.objects[i].is_live)
      consider(tc_stock.objects[i].address[side], tc_stock.objects[i].type[side], side);
  if (tc_has_harness())
    consider_harness_objects(side);
  consider_written_variables(side);
  for (size_t i = 0, known = subjects.count; known == 0 && i < queue.count; i++)
    look_into(((struct subject *)queue.items)[i], side);
}

static void check(void *data, void *unused) {
  (void)unused;
  bool holds = subject_type(running, tc_worker.thread->side) || holds_for(running, 0);
  for (size_t i = 0; holds && i < subjects.count; i++)
    holds = holds_for(running, checked = ((struct subject *)subjects.items)[i].address);
  ((struct tc_side_state *)data)->result[0] = holds;
}

/* NULL if it holds. One that faults or hangs does not; one that cannot be followed says nothing. */
static const char *why_broken(enum tc_side side) {
  struct tc_side_state *state = &tc_worker.sides[side];
  subjects.count = 0;
  if (subject_type(running, side))
    gather_subjects(side);
  if (subject_type(running, side) && subjects.count == 0)
    return NULL;
  const struct tc_side_state saved = *state;
  const char *failure = tc_worker.failure[side];
  const struct tc_outcome outcome = *tc_run_side(side, check, tc_free_stack_shift(side));
  bool holds = state->result[0];
  memcpy(state->result, saved.result, sizeof saved.result);
  state->outcome = saved.outcome;
  tc_worker.failure[side] = failure;
  if (outcome.ending == TC_GAVE_UP && tc_worker.trial->is_counted)
    tc_count_unchecked(tc_worker.thread->reason);
  if (outcome.ending == TC_GAVE_UP || outcome.ending == TC_DROPPED)
    return NULL;
  return outcome.ending == TC_RETURNED  ? holds ? NULL : "false"
         : outcome.ending == TC_FAULTED ? outcome.what
                                        : "does not return";
}

static void print_subject(struct tc_text *text, uintptr_t address) {
  const struct tc_type *signature = tc_signature(TC_NEW);
  const struct tc_placed_global *placed = tc_global_around(address);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    if (tc_word_of(tc_worker.sides[TC_NEW].frame, &tc_members_of(signature)[i]) == address) {
      tc_print(text, "%s", tc_name_at(&tc_members_of(signature)[i].name));
      return;
    }
  }
  if (placed && placed->address == address)
    tc_print(text, "&%s", placed->global->name);
  else
    tc_print(text, "%s",
             *(const uintptr_t *)tc_place_of_result(TC_NEW) == address ? "result" : "...");
}

void tc_check_invariants(void) {
  for (size_t i = 0; i < __twincall_plan.invariant_count; i++) {
    running = &__twincall_plan.invariants[i];
    const char *why = why_broken(TC_NEW);
    const uintptr_t broken = checked;
    if (!why || (running->check[TC_OLD] && why_broken(TC_OLD)))
      continue;
    char buffer[TC_VALUE_TEXT];
    struct tc_text path = tc_text_in(buffer, sizeof buffer);
    tc_print(&path, "%s(", running->name);
    if (subject_type(running, TC_NEW))
      print_subject(&path, broken);
    tc_print(&path, ")");
    tc_walk_note(&tc_worker.walk,
                 (struct tc_difference){
                     .kind = TC_KIND_INVARIANT,
                     .identity = tc_mix_text(0, running->name),
                     .path = buffer,
                     .value = {running->check[TC_OLD] || tc_is_single() ? "true" : "absent", why}});
  }
}
