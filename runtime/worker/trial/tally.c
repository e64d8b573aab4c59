/* Decides what becomes of a call that the sides have made, and counts it. If the old side exceeds
 * the search's limits, the input is dropped. If the new side does, that is a suspected hang, which
 * findings/ retries with higher limits. */
#include "probes.h"
#include "trial.h"
#include "worker/judge/locks.h"

#include <string.h>

enum { TICKS_OF_ONE_REQUEST = 2 };

void tc_count_call(const struct tc_judge *judge, enum tc_counter counter) {
  struct tc_sides *sides = judge->sides;
  if (!sides->trial->is_counted && !sides->trial->notes_probes)
    return;
  if (sides->trial->is_counted && tc_is_worth_counting(&sides->requesting, counter))
    tc_count(&sides->tallies[sides->callable - __twincall_plan.callables], counter);
  if (counter == TC_DROPPED_CALLS || !(sides->callable->flags & TC_IS_TARGET))
    return;
  tc_note_probes(judge);
  if (counter != TC_PREEXISTING_FAULTS)
    tc_credit_probes(sides, judge->has_private_difference && !judge->has_diverged);
}

void tc_begin_call(struct tc_judge *judge) {
  struct tc_caller *caller = judge->caller;
  caller->has_ended_object = caller->has_other_object = caller->is_misused = false;
  caller->has_guessed_answer = judge->hinges_on_answer = false;
  /* What the constructors ran counts with the first call. */
  if (judge->sides->has_called)
    memset(__twincall_plan.probes, 0, __twincall_plan.probe_count);
  judge->sides->has_called = true;
  tc_walk_reset(&judge->walk);
  tc_clear_trails();
  tc_forget_handed();
  tc_forget_touches();
  judge->sides->first_new_block = judge->sides->thread->heap.blocks.count;
}

/* Whether a side gave up only because we passed the name of a file that still has unflushed writes.
 * If only the new side gives up, that counts: the patch has changed when the bytes are flushed. */
static bool is_our_own_doing(const struct tc_caller *caller, enum tc_side side) {
  return side == tc_first_side() && caller->stock.reuses_file &&
         strstr(caller->sides->thread->reason, TC_UNFLUSHED_BYTES);
}

static void count_lost_call(const struct tc_sides *sides, enum tc_side side) {
  tc_count_unchecked(sides, sides->thread->reason);
  if (side == TC_OLD)
    tc_lose_probes(sides);
}

static bool could_be_followed(const struct tc_judge *judge, enum tc_side side) {
  struct tc_sides *sides = judge->sides;
  enum tc_ending ending = sides->state[side].outcome.ending;
  if (ending == TC_DROPPED ||
      (ending == TC_GAVE_UP && (is_our_own_doing(judge->caller, side) ||
                                tc_has_odd_circumstances(&sides->requesting, side))))
    tc_count_call(judge, TC_DROPPED_CALLS);
  else if (ending == TC_GAVE_UP && sides->trial->is_counted)
    count_lost_call(sides, side);
  return ending != TC_GAVE_UP && ending != TC_DROPPED;
}

bool tc_old_side_allows(const struct tc_judge *judge, const struct tc_outcome *old) {
  if (old->ending != TC_HUNG || judge->sides->trial->patience == TC_BY_THE_CLOCK)
    return could_be_followed(judge, TC_OLD);
  tc_count_call(judge, TC_DROPPED_CALLS);
  tc_note_slow_call(judge->sides);
  return false;
}

/* In `twincall fuzz` no old side shows which inputs are valid, so these are blamed on the input: a
 * null argument, variable arguments, allocator hooks that were changed midway, and a single huge
 * allocation. */
static bool may_be_callers_fault(const struct tc_caller *caller, const struct tc_outcome *outcome) {
  if (caller->sides->harness || (!tc_has_failed(outcome) && !outcome->undefined))
    return false;
  if (outcome->ending == TC_HUNG)
    return outcome->value == TC_MEMORY_LIMIT &&
           caller->sides->state[TC_NEW].ticks < TICKS_OF_ONE_REQUEST;
  return caller->decoded->is_doubtful ||
         (outcome->ending == TC_FAULTED && strcmp(outcome->what, TC_WRONG_ALLOCATOR) == 0);
}

static void judge_if_due(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  const struct tc_trial *trial = sides->trial;
  if (!trial->is_observed && (!trial->flips_answers || sides->call == trial->call))
    tc_judge_call(judge);
  if (tc_is_loose_call(&sides->requesting, sides->call))
    judge->walk.undecided = NULL;
  judge->has_diverged |= trial->control == TC_COUNTS_SPOTS && sides->call >= trial->call;
}

enum tc_counter tc_fate_of_fault(const struct tc_sides *sides) {
  return sides->failure[TC_NEW] ? TC_PREEXISTING_FAULTS : TC_FIXED_FAULTS;
}

static bool was_fair_call(const struct tc_judge *judge) {
  bool is_fair = !judge->caller->is_misused &&
                 !(tc_is_single() &&
                   may_be_callers_fault(judge->caller, &judge->sides->state[TC_NEW].outcome));
  if (!is_fair)
    tc_count_call(judge, TC_DROPPED_CALLS);
  return is_fair;
}

/* If no changed code ran, a fault of the new side is an old bug that the old side survived by
 * luck. */
static bool is_old_sides_fault(struct tc_sides *sides, enum tc_ending new_ending) {
  return tc_has_failed(&sides->state[TC_OLD].outcome) ||
         (new_ending == TC_FAULTED && !tc_is_single() && !tc_sides_may_differ());
}

static void count_judged_call(const struct tc_judge *judge, enum tc_ending new_ending) {
  struct tc_sides *sides = judge->sides;
  if (judge->walk.undecided && !sides->trial->is_counted)
    return;
  if (judge->walk.undecided)
    tc_count_unchecked(sides, judge->walk.undecided);
  else if (tc_is_masked(judge))
    tc_count_call(judge, tc_fate_of_fault(sides));
  else if (new_ending != TC_HUNG || sides->trial->patience == TC_BY_THE_CLOCK)
    tc_count_call(judge, TC_COMPARED_CALLS);
}

static bool input_goes_on(const struct tc_judge *judge, enum tc_ending new_ending) {
  bool has_landed = judge->sides->harness
                        ? new_ending == TC_JUMPED
                        : new_ending == TC_THREW && judge->caller->decoded->tail.times == 1;
  return (tc_is_single() || judge->sides->state[TC_OLD].outcome.ending == new_ending) &&
         (new_ending == TC_RETURNED || has_landed) && !judge->has_diverged &&
         judge->walk.differences.count == 0;
}

/* The input goes on after an exception, since only later calls show what state it left objects
 * in. */
static void catch_exception(struct tc_caller *caller) {
  struct tc_sides *sides = caller->sides;
  caller->stock.turns[sides->call].is_caught = true;
  for (int side = tc_first_side(); side < TC_SIDES; side++)
    tc_add_root(sides, side, sides->state[side].outcome.goal[0]);
}

bool tc_settle_call(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  const enum tc_ending new_ending = sides->state[TC_NEW].outcome.ending;
  if (!could_be_followed(judge, TC_NEW) || !was_fair_call(judge))
    return false;
  tc_read_trails(sides);
  if (is_old_sides_fault(sides, new_ending)) {
    tc_count_call(judge, tc_fate_of_fault(sides));
    return false;
  }
  tc_weigh_undefined(judge);
  if (new_ending == TC_HUNG && judge->old_is_undefined) {
    sides->was_slow = true;
    tc_count_call(judge, TC_PREEXISTING_FAULTS);
    return false;
  }
  if (new_ending == TC_HUNG)
    tc_note_slow_call(sides);
  judge_if_due(judge);
  count_judged_call(judge, new_ending);
  tc_note_masking(judge);
  if (!input_goes_on(judge, new_ending))
    return false;
  if (new_ending == TC_THREW)
    catch_exception(judge->caller);
  tc_note_loans(judge);
  return true;
}
