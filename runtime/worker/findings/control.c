/* The control run. Before a difference is believed, the input runs again several times, with both
 * sides' memory elsewhere and other bytes in what the old side leaves unset. judge/steadiness.c
 * decides which differences hold up across those runs. */
#include "findings.h"

enum {
  HITS_OF_A_FAULT = 2,  /* the usual run, and the one with blocks spread out */
  HITS_OF_A_GLANCE = 4, /* those two, and one for each other fill of unset memory */
};

/* Blocks lie far apart, so an old side that only survived by hitting another block faults. */
static void run_spread_out(struct tc_runner *runner, struct tc_input input, struct tc_trial trial) {
  trial.spreads_blocks = true;
  trial.moves_statics = false;
  tc_execute(runner, input, &trial);
  if (runner->sides->failure[TC_OLD] && !runner->judge->old_is_undefined)
    tc_drop_spots_from(runner->sides->call);
}

/* Runs with the next placement. If the old side fails, the addresses of statics are not shifted
 * again: code that stores an address as a number and reads it back as a pointer breaks on that. */
static void run_elsewhere(struct tc_runner *runner, struct tc_input input, struct tc_trial *trial) {
  trial->placement++;
  tc_execute(runner, input, trial);
  trial->moves_statics &= !tc_has_failed(&runner->sides->state[TC_OLD].outcome);
}

/* A fault that depends on the bits of an address may have spared the old side by luck. */
static bool old_side_faults_elsewhere(struct tc_runner *runner, struct tc_input input,
                                      struct tc_trial trial, bool was_undefined) {
  enum { PLACEMENTS = 16 };
  const struct tc_sides *sides = runner->sides;
  trial.moves_statics = false;
  for (trial.placement = 1; trial.placement <= PLACEMENTS; trial.placement++) {
    tc_execute(runner, input, &trial);
    const struct tc_outcome *old = &sides->state[TC_OLD].outcome;
    if (old->ending == TC_FAULTED || (old->undefined && !was_undefined))
      return true;
  }
  return false;
}

static bool is_steady(struct tc_runner *runner, struct tc_input input, struct tc_trial trial,
                      enum tc_rigour rigour) {
  struct tc_judge *judge = runner->judge;
  uint32_t calm_hits = rigour == TC_AT_A_GLANCE ? HITS_OF_A_GLANCE : 0;
  tc_forget_spots(tc_is_restless(trial.sought));
  trial.control = TC_COLLECTS_SPOTS;
  tc_execute(runner, input, &trial);
  const bool is_fault = judge->has_collected_fault;
  const bool was_undefined = runner->sides->state[TC_OLD].outcome.undefined;
  /* A fault needs the full control only if an earlier difference, taken for noise, may have led to
   * it. */
  if (is_fault && !judge->has_excused)
    calm_hits = HITS_OF_A_FAULT;
  /* One run is enough for `slow`, which tc_grows_faster confirms instead. */
  if (judge->is_slow && trial.sought == tc_variant_of(judge, TC_KIND_SLOW, 0, false, 0).family)
    calm_hits = 1;
  enum tc_steadiness steadiness = tc_end_control_run(runner->sides, calm_hits);
  trial.control = TC_COUNTS_SPOTS;
  trial.moves_statics = true;
  for (bool is_first = true; steadiness == TC_IN_DOUBT; is_first = false) {
    trial.call = tc_last_call_with_spot();
    if (is_first)
      run_spread_out(runner, input, trial);
    else
      run_elsewhere(runner, input, &trial);
    steadiness = tc_end_control_run(runner->sides, calm_hits);
  }
  if (steadiness == TC_STEADY && is_fault && rigour != TC_AT_A_GLANCE && !tc_is_single() &&
      old_side_faults_elsewhere(runner, input, trial, was_undefined)) {
    tc_drop_spots_from(0);
    steadiness = tc_end_control_run(runner->sides, calm_hits);
  }
  return steadiness == TC_STEADY;
}

bool tc_old_side_strays(struct tc_runner *runner, struct tc_input input) {
  const struct tc_trial trial = {.is_observed = true, .sought = UINT32_MAX, .spreads_blocks = true};
  tc_execute(runner, input, &trial);
  return runner->sides->failure[TC_OLD] &&
         runner->sides->state[TC_OLD].outcome.ending == TC_FAULTED;
}

bool tc_passes_control(struct tc_runner *runner, struct tc_input input, struct tc_trial trial,
                       enum tc_rigour rigour) {
  if (!is_steady(runner, input, trial, rigour))
    return false;
  trial.control = TC_KEEPS_STEADY_SPOTS;
  if (!tc_execute(runner, input, &trial))
    return false;
  if (rigour != TC_AT_A_GLANCE &&
      ((const struct tc_difference *)runner->judge->walk.differences.items)->kind == TC_KIND_SLOW)
    return tc_grows_faster(runner, input, trial.patience);
  trial.flips_answers = runner->judge->hinges_on_answer;
  trial.call = runner->sides->call;
  trial.control = TC_NO_CONTROL;
  return !trial.flips_answers || tc_execute(runner, input, &trial);
}
