/* Holds the two outcomes of one call against each other. */
#include "compare/pairs.h"
#include "worker/worker.h"

#include <string.h>

enum { FRAMES_THAT_PLACE_A_FAULT = 6 };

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

static void note_different_lookups(const struct tc_effect_difference *effect) {
  static char buffer[TC_TALLY_TEXT];
  struct tc_text reason = tc_text_in(buffer, sizeof buffer);
  tc_print(&reason,
           "one revision asks for %s and the other for %s, which are alike only here; check again "
           "where they are not, or use twincall run",
           effect->old_value, effect->new_value);
  tc_worker.walk.undecided = buffer;
}

/* The names of files come from the input, so they do not tell findings apart. */
static void note_effect(const struct tc_effect_difference *effect, void *walk) {
  if (effect->is_only_asked) {
    note_different_lookups(effect);
    return;
  }
  char buffer[TC_VALUE_TEXT];
  struct tc_text identity = tc_text_in(buffer, sizeof buffer);
  tc_print(&identity, "%.*s", (int)strcspn(effect->identity, "\""), effect->identity);
  struct tc_effect_difference general = *effect;
  general.identity = buffer;
  tc_note_effect(&general, walk);
}

static void compare_output(void) {
  struct tc_side_state *sides = tc_worker.sides;
  if (tc_worker.trial->excuses_fill)
    tc_effects_excuse_fill(sides[TC_OLD].effects, tc_worker.earlier_effects);
  if (sides[TC_OLD].effects || sides[TC_NEW].effects)
    tc_effects_compare_apart(sides[TC_OLD].effects, sides[TC_NEW].effects, note_effect,
                             &tc_worker.walk);
  tc_compare_handed();
}

/* A harness holds its objects where we cannot tell, until it returns. */
static bool can_count_leaks(void) {
  return tc_has_harness() ? tc_worker.callable == __twincall_plan.callables
                          : !tc_worker.trial->puts_off_leaks;
}

void tc_judge_call(void) {
  struct tc_walk *walk = &tc_worker.walk;
  const struct tc_outcome outcome[TC_SIDES] = {tc_worker.sides[TC_OLD].outcome,
                                               tc_worker.sides[TC_NEW].outcome};
  enum tc_ending ending = outcome[TC_NEW].ending;
  bool has_fault =
      ending == TC_FAULTED || (outcome[TC_NEW].undefined && !outcome[TC_OLD].undefined);
  if (tc_is_single() && !has_fault && ending != TC_HUNG && ending != TC_RETURNED)
    return;
  if (!tc_compare_endings(walk, outcome, tc_worker.callable->name,
                          has_fault ? function_of_fault() : 0))
    return;
  /* Comparing state starts afresh; it gets its turn once this difference is known. */
  if (walk->differences.count > 0)
    return;
  if (!tc_is_single()) {
    if (ending != TC_EXITED && tc_sides_may_differ())
      tc_compare_state(outcome);
    compare_output();
  }
  if (ending != TC_RETURNED)
    return;
  if (can_count_leaks() && (tc_is_single() || tc_sides_may_differ()))
    tc_compare_leaks();
  if (__twincall_plan.invariant_count)
    tc_check_invariants();
}
