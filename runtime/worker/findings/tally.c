/* Decides what becomes of a call that the sides have made, and counts it. An old side that passes
 * the search's limits drops the input; a new one is a suspected hang, which findings.c then tries
 * with more patience. */
#include "worker/worker.h"

#include <string.h>

enum { TICKS_OF_ONE_REQUEST = 2 };

static struct tc_tally *tally_of_call(void) {
  return &tc_worker.tallies[tc_worker.callable - __twincall_plan.callables];
}

void tc_count_call(enum tc_counter counter) {
  if (!tc_worker.trial->is_counted)
    return;
  tc_count(tally_of_call(), counter);
  if (counter != TC_DROPPED_CALLS && tc_worker.callable->flags & TC_IS_TARGET)
    tc_note_probes();
}

/* A harness answers for its calls. */
void tc_count_unchecked(const char *reason) {
  tc_count_inconclusive(tc_has_harness() ? tc_worker.tallies : tally_of_call(), reason);
}

void tc_begin_call(void) {
  tc_worker.has_ended_object = tc_worker.has_other_object = tc_worker.is_misused = false;
  tc_worker.has_guessed_answer = tc_worker.hinges_on_answer = false;
  /* What the constructors ran counts with the first call. */
  if (tc_worker.has_called)
    memset(__twincall_plan.probes, 0, __twincall_plan.probe_count);
  tc_worker.has_called = true;
  tc_walk_reset(&tc_worker.walk);
  tc_clear_trails();
  tc_forget_handed();
}

/* It was our own idea to name a file that is still being written. But if the old side got through
 * that, the patch has changed when the bytes arrive. */
static bool is_our_own_doing(enum tc_side side) {
  return side == tc_first_side() && tc_stock.reuses_file &&
         strstr(tc_worker.thread->reason, TC_UNFLUSHED_BYTES);
}

static bool could_be_followed(enum tc_side side) {
  enum tc_ending ending = tc_worker.sides[side].outcome.ending;
  if (ending == TC_DROPPED || (ending == TC_GAVE_UP && is_our_own_doing(side)))
    tc_count_call(TC_DROPPED_CALLS);
  else if (ending == TC_GAVE_UP && tc_worker.trial->is_counted)
    tc_count_unchecked(tc_worker.thread->reason);
  return ending != TC_GAVE_UP && ending != TC_DROPPED;
}

bool tc_old_side_allows(const struct tc_outcome *old) {
  if (old->ending != TC_HUNG || tc_worker.trial->patience == TC_BY_THE_CLOCK)
    return could_be_followed(TC_OLD);
  tc_count_call(TC_DROPPED_CALLS);
  tc_note_slow_call();
  return false;
}

/* With no old side to go by, these may well be the caller's fault: a null pointer that the code
 * tests for only to complain, a format that is not printf's, hooks that were changed midway, and
 * asking for an absurd size. */
static bool may_be_callers_fault(const struct tc_outcome *outcome) {
  if (tc_has_harness() || (!tc_has_failed(outcome) && !outcome->undefined))
    return false;
  if (outcome->ending == TC_HUNG)
    return outcome->value == TC_MEMORY_LIMIT &&
           tc_worker.sides[TC_NEW].ticks < TICKS_OF_ONE_REQUEST;
  return tc_worker.decoded->is_doubtful ||
         (outcome->ending == TC_FAULTED && strcmp(outcome->what, TC_WRONG_ALLOCATOR) == 0);
}

static void judge_if_due(void) {
  const struct tc_trial *trial = tc_worker.trial;
  if (trial->remembers_fill && tc_worker.call == trial->call)
    tc_remember_fill();
  bool is_about_other_call = (trial->excuses_fill && tc_worker.call < trial->call) ||
                             (trial->flips_answers && tc_worker.call != trial->call);
  if (!is_about_other_call && !trial->remembers_fill && !trial->is_observed)
    tc_judge_call();
}

enum tc_counter tc_fate_of_fault(void) {
  return tc_worker.failure[TC_NEW] ? TC_PREEXISTING_FAULTS : TC_FIXED_FAULTS;
}

static bool was_fair_call(void) {
  bool is_fair = !tc_worker.is_misused &&
                 !(tc_is_single() && may_be_callers_fault(&tc_worker.sides[TC_NEW].outcome));
  if (!is_fair)
    tc_count_call(TC_DROPPED_CALLS);
  return is_fair;
}

/* If the same code ran on both sides, the old one only got away with the new one's fault. */
static bool is_old_sides_fault(enum tc_ending new_ending) {
  return tc_has_failed(&tc_worker.sides[TC_OLD].outcome) ||
         (new_ending == TC_FAULTED && !tc_is_single() && !tc_sides_may_differ());
}

static void count_judged_call(enum tc_ending new_ending) {
  if (tc_worker.walk.undecided && tc_worker.trial->is_counted)
    tc_count_unchecked(tc_worker.walk.undecided);
  else if (tc_is_masked())
    tc_count_call(tc_fate_of_fault());
  else if (new_ending != TC_HUNG || tc_worker.trial->patience == TC_BY_THE_CLOCK)
    tc_count_call(TC_COMPARED_CALLS);
}

static bool input_goes_on(enum tc_ending new_ending) {
  bool has_landed = tc_has_harness() && new_ending == TC_JUMPED;
  return (tc_is_single() || tc_worker.sides[TC_OLD].outcome.ending == new_ending) &&
         (new_ending == TC_RETURNED || has_landed) && !tc_worker.has_diverged &&
         tc_worker.walk.differences.count == 0;
}

bool tc_settle_call(void) {
  const enum tc_ending new_ending = tc_worker.sides[TC_NEW].outcome.ending;
  if (!could_be_followed(TC_NEW) || !was_fair_call())
    return false;
  tc_read_trails();
  if (is_old_sides_fault(new_ending)) {
    tc_count_call(tc_fate_of_fault());
    return false;
  }
  tc_worker.old_is_undefined |= tc_worker.sides[TC_OLD].outcome.undefined != NULL;
  if (new_ending == TC_HUNG && tc_worker.old_is_undefined) {
    tc_worker.was_slow = true;
    tc_count_call(TC_PREEXISTING_FAULTS);
    return false;
  }
  if (new_ending == TC_HUNG)
    tc_note_slow_call();
  judge_if_due();
  count_judged_call(new_ending);
  tc_note_masking();
  if (!input_goes_on(new_ending))
    return false;
  tc_note_loans();
  return true;
}
