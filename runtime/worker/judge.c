/* Holds the two outcomes of one call against each other. */

#include "registry.h"
#include "worker.h"

enum { FRAMES_THAT_PLACE_A_FAULT = 6 };

bool tc_is_note(bool is_private) {
  bool is_strict = tc_worker.is_strict || tc_worker.callable->flags & TC_IS_STRICT;
  return tc_worker.old_is_undefined || (is_private && !is_strict);
}

/* A private difference stays until the input ends, so it is one note whichever call comes next. */
uint32_t tc_key_of(enum tc_kind kind, uint64_t identity, bool is_private) {
  bool is_lasting = tc_is_note(is_private) && !tc_worker.old_is_undefined;
  return (uint32_t)tc_key_of_finding(is_lasting ? "" : tc_worker.callable->name, kind, identity) ^
         tc_is_note(is_private);
}

/* libFuzzer keeps inputs that set a new one of these, and so goes on from states that differ. */
static uint8_t private_differences[4096]
    __attribute__((section("__libfuzzer_extra_counters"), used));

bool tc_wants_difference(struct tc_walk *walk, enum tc_kind kind, uint64_t identity,
                         bool is_private) {
  (void)walk;
  uint32_t key = tc_key_of(kind, identity, is_private);
  enum tc_standing standing = tc_table_get(&tc_worker.standings, key);
  bool is_target = tc_worker.callable->flags & TC_IS_TARGET;
  /* What follows a difference would only be its echo. Private state may yet become visible. */
  if (standing != TC_IGNORED_PATH && (!tc_is_note(is_private) || tc_worker.old_is_undefined))
    tc_worker.has_diverged = true;
  else
    private_differences[tc_mix_text(key, tc_worker.callable->name) % sizeof private_differences] =
        1;
  if (!is_target)
    return false;
  return tc_worker.trial->sought ? key == tc_worker.trial->sought : standing == TC_UNSEEN;
}

/* Faults in different functions are different findings. */
static uint64_t function_of_fault(void) {
  static struct tc_table functions;
  const struct tc_trace *trace = &tc_worker.thread->trace;
  uint64_t key = 0;
  for (int i = 0; i < trace->depth && i < FRAMES_THAT_PLACE_A_FAULT; i++)
    key = tc_mix(key, (uintptr_t)trace->frames[i]);
  if (!tc_table_get(&functions, key))
    tc_walk_put(&tc_worker.walk, &functions, key,
                (uint32_t)tc_mix_text(0, tc_place_in_project(trace).function) | 1);
  return tc_table_get(&functions, key);
}

static void compare_result(void) {
  const struct tc_callable_side *callable = tc_worker.callable->side;
  uintptr_t at[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_side_state *state = &tc_worker.sides[side];
    at[side] = callable[side].result_in_memory ? *(const uintptr_t *)state->frame
                                               : (uintptr_t)state->result;
  }
  tc_compare_results(
      &tc_worker.walk, at,
      (const struct tc_type *[]){callable[TC_OLD].signature, callable[TC_NEW].signature},
      callable[TC_NEW].result_size);
}

/* Whether a side took over an argument shows in no value. */
static void compare_ownership(const struct tc_subject *argument) {
  bool is_freed[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_block *block = tc_block_around(*(const uintptr_t *)argument->at[side]);
    is_freed[side] = block && block->use[TC_OLD].state == TC_BLOCK_FREED;
  }
  if (is_freed[TC_OLD] && !is_freed[TC_NEW])
    tc_walk_note(&tc_worker.walk, (struct tc_difference){.kind = TC_KIND_LEAK,
                                                         .identity = argument->path->identity,
                                                         .path = argument->path->root,
                                                         .value = {"freed", "not freed"}});
}

static void compare_arguments(void) {
  const struct tc_callable_side *callable = tc_worker.callable->side;
  for (uint32_t i = 0; i < callable[TC_NEW].signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(callable[TC_NEW].signature)[i];
    const struct tc_type *type = tc_type_of(parameter);
    if (!(type->flags & TC_HOLDS_POINTERS))
      continue;
    struct tc_path path = tc_path_root(tc_name_at(&parameter->name), TC_KIND_STATE);
    path.is_callers = true;
    struct tc_subject argument = {.room = type->size, .to = type->size, .path = &path};
    for (int side = 0; side < TC_SIDES; side++) {
      parameter = &tc_members_of(callable[side].signature)[i];
      argument.at[side] = tc_argument_at(tc_worker.sides[side].frame, parameter);
      argument.type[side] = tc_type_of(parameter);
    }
    if (type->kind == TC_POINTER)
      compare_ownership(&argument);
    tc_walk_compare(&tc_worker.walk, &argument);
  }
}

void tc_judge_call(void) {
  struct tc_walk *walk = &tc_worker.walk;
  struct tc_side_state *sides = tc_worker.sides;
  const struct tc_outcome outcome[TC_SIDES] = {sides[TC_OLD].outcome, sides[TC_NEW].outcome};
  enum tc_ending ending = outcome[TC_NEW].ending;
  bool has_fault =
      ending == TC_FAULTED || (outcome[TC_NEW].undefined && !outcome[TC_OLD].undefined);
  if (!tc_compare_endings(walk, outcome, tc_worker.callable->name,
                          has_fault ? function_of_fault() : 0))
    return;
  if (tc_worker.trial->excuses_fill)
    tc_effects_excuse_fill(sides[TC_OLD].effects, tc_worker.earlier_effects);
  if (sides[TC_OLD].effects || sides[TC_NEW].effects)
    tc_effects_compare_apart(sides[TC_OLD].effects, sides[TC_NEW].effects, tc_note_effect, walk);
  if (ending == TC_EXITED)
    return;
  /* Arguments come first, so that a result which points into one is known for what it is. */
  compare_arguments();
  if (ending == TC_RETURNED)
    compare_result();
  else if (ending == TC_THREW)
    tc_compare_exceptions(walk, outcome);
  tc_compare_errno(walk, outcome, 0);
  for (int private_ones = 0; private_ones < 2; private_ones++) {
    tc_compare_globals(private_ones);
    tc_walk_drain(walk);
  }
  if (ending == TC_RETURNED && tc_worker.thread->heap.blocks.count >
                                   sides[TC_OLD].argument_blocks + sides[TC_NEW].argument_blocks)
    tc_compare_leaks();
}
