/* An input that runs no changed code does the same on both sides, and is only of use for its
 * coverage. It is *quiet* if it also returns normally. While most inputs are quiet, each first gets
 * a *solo* run, on the new side alone. */
#include "solo.h"

#include "launches.h"
#include "search.h"

enum { FIRST_FULL_RUNS = 2048, ONE_FULL_RUN_IN = 8, LEAST_COMPARED_CALLS = 16 };

/* A moving average: of the inputs that followed a quiet one, the share that was not quiet. Those
 * need a full run anyway, and the wasted solo run costs over half as much again. */
static double eventful_share = 1;
static const double most_eventful_share = 0.3;
static const double weight_of_an_input = 1.0 / 256;
static bool was_quiet;
static bool lacks_comparisons;

/* Ends the solo run once changed code has run, or at a target with too few compared calls, which
 * the verdict needs. */
static bool may_go_on(void *context, size_t call, struct tc_decoded *decoded) {
  (void)call, (void)decoded;
  const struct tc_sides *sides = context;
  const struct tc_tally *tally = &sides->tallies[sides->callable - __twincall_plan.callables];
  lacks_comparisons = sides->callable->flags & TC_IS_TARGET &&
                      tally->counts[TC_COMPARED_CALLS] < LEAST_COMPARED_CALLS;
  return !lacks_comparisons && !tc_sides_may_differ();
}

static bool is_quiet(const struct tc_sides *sides) {
  return !tc_sides_may_differ() && !sides->failure[TC_NEW] && !sides->was_slow &&
         sides->state[TC_NEW].outcome.ending == TC_RETURNED;
}

static void note_outcome(bool is_now_quiet) {
  if (was_quiet)
    eventful_share += (!is_now_quiet - eventful_share) * weight_of_an_input;
  was_quiet = is_now_quiet;
}

/* libFuzzer mutates one input several times in a row, so a quiet input suggests that the next is
 * too. */
static bool is_worth_trying(const struct tc_runner *runner) {
  return was_quiet && eventful_share < most_eventful_share && !tc_is_single() &&
         runner->inputs > FIRST_FULL_RUNS && runner->inputs % ONE_FULL_RUN_IN != 0;
}

static bool has_failing_request(struct tc_input input) {
  return !tc_harness_of(input) && tc_failure_in(input, &(size_t){0}).number > 0;
}

bool tc_solo_run_suffices(struct tc_runner *runner, struct tc_input input) {
  if (!is_worth_trying(runner) || has_failing_request(input))
    return false;
  lacks_comparisons = false;
  tc_skips_old_side = true;
  tc_execute(
      runner, input,
      &(struct tc_trial){.is_observed = true, .before_call = may_go_on, .context = runner->sides});
  tc_skips_old_side = false;
  if (!lacks_comparisons && is_quiet(runner->sides)) {
    note_outcome(true);
    return true;
  }
  runner->sides->was_slow = false;
  tc_clear_coverage();
  tc_forget_passes();
  tc_forget_comparisons();
  return false;
}

void tc_note_full_run(const struct tc_runner *runner) {
  note_outcome(!lacks_comparisons && is_quiet(runner->sides));
  lacks_comparisons = false;
}
