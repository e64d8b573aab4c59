/* Runs an input of any kind: a sequence of calls, the bytes for a harness, or a launch. */
#include "trial.h"

const struct tc_feeder *tc_choose_feeder(struct tc_runner *runner, struct tc_input input) {
  runner->sides->harness = tc_harness_of(input);
  runner->feeder = runner->feeder_of(runner->sides->harness);
  return runner->feeder;
}

bool tc_begin_input(struct tc_runner *runner, const struct tc_trial *trial) {
  runner->may_leak = false;
  runner->runs++;
  tc_begin_judging(runner->judge);
  if (!tc_begin_sides(runner->sides, trial))
    return false;
  tc_read_trails(runner->sides); /* of the constructors */
  return true;
}

bool tc_execute(struct tc_runner *runner, struct tc_input input, const struct tc_trial *trial) {
  tc_choose_feeder(runner, input);
  runner->sides->requesting.failing = tc_plan_failure(runner, input, trial);
  if (tc_begin_input(runner, trial))
    runner->feeder->run(runner, input);
  tc_end_sides(runner->sides);
  return runner->judge->walk.differences.count > 0;
}

void tc_scout_for_lines(struct tc_runner *runner, struct tc_input input, uint64_t placement) {
  struct tc_trial trial = {.patience = TC_QUICK, .is_scout = true, .placement = placement};
  runner->judge->disagreement = 0;
  tc_execute(runner, input, &trial);
  trial.notes_probes = true;
  if (runner->judge->disagreement == 0 && !runner->sides->failure[TC_OLD])
    tc_execute(runner, input, &trial);
}

/* Otherwise the worker would keep the size that its heaviest input needed. */
void tc_give_back_memory(struct tc_judge *judge) {
  if (!tc_free_side_memory(judge->sides))
    return;
  tc_walk_free(&judge->walk);
}
