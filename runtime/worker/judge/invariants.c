/* Checks the functions marked TWINCALL_INVARIANT after each call, on every live object and every
 * written variable of their type. If there is none, it follows pointers from the other objects and
 * variables to find values of that type. */
#include "compare/pairs.h"
#include "core/registry.h"
#include "judge.h"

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

static void consider(const struct tc_sides *sides, uintptr_t address, const struct tc_type *type,
                     enum tc_side side) {
  type = tc_complete_type(type, side);
  if (!address || !tc_has_layout(type) || tc_is_freed(sides, address) ||
      tc_table_get(&visited, address ^ tc_mix_text(0, tc_name_at(&type->name))))
    return;
  tc_put(&visited, address ^ tc_mix_text(0, tc_name_at(&type->name)), 1);
  struct tc_vector *list = tc_is_about(running, side, type) ? &subjects : &queue;
  *(struct subject *)tc_push(list, sizeof(struct subject)) = (struct subject){address, type};
}

/* Arrays are left out, as nothing says how much of one is in use. */
static void look_into(const struct tc_sides *sides, struct subject whole, enum tc_side side) {
  if (whole.type->kind == TC_POINTER) {
    uintptr_t address = *(const uintptr_t *)whole.address;
    const struct tc_block *block = tc_block_around(sides, address);
    const struct tc_type *pointee = tc_complete_type(tc_target_of(whole.type), side);
    if (block && pointee && block->side == side && (uintptr_t)block->address == address &&
        (block->capacity == pointee->size ||
         (block->capacity > pointee->size && tc_has_open_end(pointee))))
      consider(sides, address, pointee, side);
  }
  for (uint32_t i = 0; whole.type->kind == TC_STRUCT && i < whole.type->member_count; i++) {
    const struct tc_member *field = &tc_members_of(whole.type)[i];
    if (tc_type_of(field) &&
        (tc_type_of(field)->kind == TC_STRUCT || tc_type_of(field)->kind == TC_POINTER))
      consider(sides, whole.address + field->position / 8, tc_type_of(field), side);
  }
}

static void consider_written_variables(const struct tc_sides *sides, enum tc_side side) {
  for (size_t i = 0; tc_line_of_variables(sides, i); i++) {
    const struct tc_line *line = tc_line_of_variables(sides, i);
    for (uint64_t written = tc_line_written(line); written; written &= written - 1) {
      const struct tc_placed_global *placed =
          tc_global_around(line->address + __builtin_ctzll(written));
      if (placed && placed->side == side && !(placed->global->flags & TC_GLOBAL_IGNORED))
        consider(sides, placed->address, placed->global->side[side].type, side);
    }
  }
}

/* With a harness, the candidates are the call's result and first argument. The harness's own memory
 * counts only as that argument, and not if the call is its destructor. */
static void consider_harness_objects(const struct tc_sides *sides, enum tc_side side) {
  const struct tc_type *signature = tc_signature(sides, side);
  const struct tc_type *types[] = {tc_target_of(signature),
                                   signature->member_count ? tc_type_of(tc_members_of(signature))
                                                           : NULL};
  const uintptr_t places[] = {
      tc_place_of_result(sides, side),
      types[1] ? tc_argument_at(sides->state[side].frame, tc_members_of(signature)) : 0};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    const struct tc_block *block = types[i] && types[i]->kind == TC_POINTER
                                       ? tc_block_around(sides, *(const uintptr_t *)places[i])
                                       : NULL;
    if (block && (!tc_note_of(sides, block)->is_callers ||
                  (i > 0 && !(tc_members_of(signature)->uses & TC_ENDS_OBJECT))))
      consider(sides, *(const uintptr_t *)places[i], tc_target_of(types[i]), side);
  }
}

static void gather_subjects(const struct tc_caller *caller, enum tc_side side) {
  struct tc_sides *sides = caller->sides;
  subjects.count = queue.count = 0;
  tc_table_clear(&visited);
  for (size_t i = 0; i < caller->stock.count; i++)
    if (caller->stock.objects[i].is_live)
      consider(sides, caller->stock.objects[i].address[side], caller->stock.objects[i].type[side],
               side);
  if (sides->harness)
    consider_harness_objects(sides, side);
  consider_written_variables(sides, side);
  for (size_t i = 0, known = subjects.count; known == 0 && i < queue.count; i++)
    look_into(sides, ((struct subject *)queue.items)[i], side);
}

static void check(void *data, void *unused) {
  (void)unused;
  struct tc_sides *sides = data;
  bool holds = tc_subject_of(running, sides->thread->side) || tc_holds_for(sides, running, 0);
  for (size_t i = 0; holds && i < subjects.count; i++)
    holds = tc_holds_for(sides, running, checked = ((struct subject *)subjects.items)[i].address);
  sides->state[sides->thread->side].result[0] = holds;
}

/* NULL if the invariant holds, or if its run was given up or dropped. A fault or a hang breaks
 * it. */
static const char *why_broken(const struct tc_caller *caller, enum tc_side side) {
  struct tc_sides *sides = caller->sides;
  struct tc_side_state *state = &sides->state[side];
  subjects.count = 0;
  if (tc_subject_of(running, side))
    gather_subjects(caller, side);
  if (tc_subject_of(running, side) && subjects.count == 0)
    return NULL;
  const struct tc_side_state saved = *state;
  const char *failure = sides->failure[side];
  const struct tc_outcome outcome = *tc_run_side(sides, side, check, sides, state->free_stack);
  bool holds = state->result[0];
  memcpy(state->result, saved.result, sizeof saved.result);
  state->outcome = saved.outcome;
  sides->failure[side] = failure;
  if (outcome.ending == TC_GAVE_UP && sides->trial->is_counted)
    tc_count_unchecked(sides, sides->thread->reason);
  if (outcome.ending == TC_GAVE_UP || outcome.ending == TC_DROPPED)
    return NULL;
  return outcome.ending == TC_RETURNED  ? holds ? NULL : "false"
         : outcome.ending == TC_FAULTED ? outcome.what
                                        : "does not return";
}

static void print_subject(const struct tc_sides *sides, struct tc_text *text, uintptr_t address) {
  const struct tc_type *signature = tc_signature(sides, TC_NEW);
  const struct tc_placed_global *placed = tc_global_around(address);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    if (tc_word_of(sides->state[TC_NEW].frame, &tc_members_of(signature)[i]) == address) {
      tc_print(text, "%s", tc_name_at(&tc_members_of(signature)[i].name));
      return;
    }
  }
  if (placed && placed->address == address)
    tc_print(text, "&%s", placed->global->name);
  else
    tc_print(text, "%s",
             *(const uintptr_t *)tc_place_of_result(sides, TC_NEW) == address ? "result" : "...");
}

void tc_check_invariants(struct tc_judge *judge) {
  for (size_t i = 0; i < __twincall_plan.invariant_count; i++) {
    running = &__twincall_plan.invariants[i];
    const char *why = why_broken(judge->caller, TC_NEW);
    const uintptr_t broken = checked;
    if (!why || (running->check[TC_OLD] && why_broken(judge->caller, TC_OLD)))
      continue;
    char buffer[TC_VALUE_TEXT];
    struct tc_text path = tc_text_in(buffer, sizeof buffer);
    tc_print(&path, "%s(", running->name);
    if (tc_subject_of(running, TC_NEW))
      print_subject(judge->sides, &path, broken);
    tc_print(&path, ")");
    bool is_in_old = running->check[TC_OLD] || tc_is_single();
    tc_walk_note(
        &judge->walk,
        (struct tc_difference){.kind = TC_KIND_INVARIANT,
                               .identity = tc_mix_text(0, running->name),
                               .path = buffer,
                               .value = {is_in_old ? "true" : "absent", why},
                               .place = TC_PLACE_INVARIANT,
                               .expression = buffer,
                               .fact[TC_OLD].kind = is_in_old ? TC_FACT_OTHER : TC_FACT_ABSENT});
  }
}
