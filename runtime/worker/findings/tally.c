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

/* Opening a file that is still being written was our own idea. */
static bool could_be_followed(const struct tc_outcome *outcome) {
  if (outcome->ending == TC_DROPPED || (outcome->ending == TC_GAVE_UP && tc_stock.reuses_file))
    tc_count_call(TC_DROPPED_CALLS);
  else if (outcome->ending == TC_GAVE_UP && tc_worker.trial->is_counted)
    tc_count_unchecked(tc_worker.thread->reason);
  return outcome->ending != TC_GAVE_UP && outcome->ending != TC_DROPPED;
}

bool tc_old_side_allows(const struct tc_outcome *old) {
  if (old->ending != TC_HUNG || tc_worker.trial->patience == TC_BY_THE_CLOCK)
    return could_be_followed(old);
  tc_count_call(TC_DROPPED_CALLS);
  tc_note_slow_call();
  return false;
}

/* With no old side to go by, these may well be the caller's fault: a null pointer that the code
 * tests for only to complain, a format that is not printf's, hooks that were changed midway, and
 * asking for an absurd size. */
static bool may_be_callers_fault(const struct tc_outcome *new) {
  if (tc_has_harness() || (!tc_has_failed(new) && !new->undefined))
    return false;
  if (new->ending == TC_HUNG)
    return new->value == TC_MEMORY_LIMIT &&tc_worker.sides[TC_NEW].ticks < TICKS_OF_ONE_REQUEST;
  return tc_worker.decoded->is_doubtful ||
         (new->ending == TC_FAULTED &&strcmp(new->what, TC_WRONG_ALLOCATOR) == 0);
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

bool tc_settle_call(void) {
  const struct tc_trial *trial = tc_worker.trial;
  const struct tc_outcome *old = &tc_worker.sides[TC_OLD].outcome;
  const struct tc_outcome *new = &tc_worker.sides[TC_NEW].outcome;
  if (!could_be_followed(new))
    return false;
  if (tc_worker.is_misused || (tc_is_single() && may_be_callers_fault(new))) {
    tc_count_call(TC_DROPPED_CALLS);
    return false;
  }
  tc_read_trails();
  if (tc_has_failed(old)) {
    tc_count_call(tc_worker.failure[TC_NEW] ? TC_PREEXISTING_FAULTS : TC_FIXED_FAULTS);
    return false;
  }
  /* The same code ran on both sides, so the old one only got away with it. */
  if (!tc_is_single() && new->ending == TC_FAULTED && !tc_sides_may_differ()) {
    tc_count_call(TC_PREEXISTING_FAULTS);
    return false;
  }
  tc_worker.old_is_undefined |= old->undefined != NULL;
  if (new->ending == TC_HUNG && tc_worker.old_is_undefined) {
    tc_count_call(TC_PREEXISTING_FAULTS);
    tc_worker.was_slow = true;
    return false;
  }
  if (new->ending == TC_HUNG)
    tc_note_slow_call();
  judge_if_due();
  if (tc_worker.walk.undecided && trial->is_counted)
    tc_count_unchecked(tc_worker.walk.undecided);
  else if (tc_worker.old_is_undefined && tc_worker.has_diverged)
    tc_count_call(tc_worker.failure[TC_NEW] ? TC_PREEXISTING_FAULTS : TC_FIXED_FAULTS);
  else if (new->ending != TC_HUNG || trial->patience == TC_BY_THE_CLOCK)
    tc_count_call(TC_COMPARED_CALLS);
  bool has_landed = tc_has_harness() && new->ending == TC_JUMPED;
  bool goes_on = (tc_is_single() || old->ending == new->ending) &&
                 (new->ending == TC_RETURNED || has_landed) && !tc_worker.has_diverged &&
                 tc_worker.walk.differences.count == 0;
  if (goes_on)
    tc_note_loans();
  return goes_on;
}
