/* Takes a difference from first sight through control runs and shrinking to its announcement. */
#include "findings.h"
#include "worker/executables.h"

enum { MOST_AT_ONCE = 16, INPUTS_TO_FORGET = 4096, MOST_BULK_OF_A_NOTE = 4096 };

/* Control runs that end in noise, and shrinking, may each use this many runs plus a third of
 * all. */
enum { FREE_RUNS_OF_CONTROL = 2000, FREE_RUNS_OF_SHRINKING = 40000 };

enum { BULK_OF_A_RUN = 256 }; /* this much bulk costs as much as one run of a small input */

struct shrinking {
  struct tc_runner *runner;
  struct tc_trial trial;
  enum tc_rigour rigour;
  uint64_t deadline; /* in processor time; 0 for none */
};

struct suspect {
  struct tc_variant variant;
  uint64_t functions;
  bool is_ignored;
  bool is_private;
  uint64_t slow_steps; /* 0 unless the new side is only slow */
};

static bool has_announced_note;
static uint64_t runs_on_noise;
static uint64_t runs_on_shrinking;
static uint64_t time_on_shrinking;

static bool can_afford(const struct tc_runner *runner, uint64_t spent, uint64_t free_runs) {
  return runner->is_replay || spent < free_runs + runner->runs / 3;
}

static const struct tc_difference *found(const struct tc_judge *judge) {
  return judge->walk.differences.items;
}

static bool still_differs(void *context, struct tc_input input) {
  const struct shrinking *shrinking = context;
  struct tc_runner *runner = shrinking->runner;
  return !runner->sides->is_stopping &&
         (!shrinking->deadline || tc_processor_time() < shrinking->deadline) &&
         tc_passes_control(runner, input, shrinking->trial, shrinking->rigour);
}

/* The time allowed for shrinking one witness; 0 for no limit. In a large project a run takes a
 * millisecond, and shrinking could use up the whole search. */
static uint64_t time_to_shrink(const struct tc_examiner *examiner, bool is_new_cause) {
  enum { ONE_WITNESS = 4, ALL_WITNESSES = 3, A_LATE_WITNESS = 100, LEAST_BUDGET = 2000000000 };
  const uint64_t budget = examiner->budget ? tc_max(examiner->budget, LEAST_BUDGET) : 0;
  return budget / (is_new_cause || time_on_shrinking < budget / ALL_WITNESSES ? ONE_WITNESS
                                                                              : A_LATE_WITNESS);
}

/* The first witness of a family may turn into any variant as it shrinks, and so gets as simple as
 * possible. Later ones must keep their variant. */
static struct tc_input shrink(struct tc_runner *runner, struct tc_input input,
                              struct tc_trial *trial, enum tc_patience patience, uint64_t time) {
  const uint64_t before = runner->runs;
  const uint64_t start = tc_processor_time();
  const uint64_t effort = runner->sides->effort;
  struct shrinking shrinking = {runner, *trial,
                                tc_has_anything_moved() ? TC_IN_FULL : TC_AT_A_GLANCE,
                                time ? start + time : 0};
  shrinking.trial.patience = patience;
  shrinking.trial.sought_way = tc_has_known_variant(trial->sought) ? trial->sought_way : 0;
  struct tc_input small =
      runner->feeder->shrink(input, (struct tc_test){still_differs, &shrinking});
  runs_on_shrinking += runner->runs - before;
  runner->sides->effort = effort; /* not charged, or large inputs would be barred for long */
  time_on_shrinking += tc_processor_time() - start;
  shrinking.trial.patience = trial->patience;
  if (!tc_passes_control(runner, small, shrinking.trial, TC_IN_FULL)) {
    tc_passes_control(runner, input, *trial, TC_IN_FULL);
    return input;
  }
  *trial = shrinking.trial;
  return small;
}

/* In `twincall fuzz`, a fault that goes away with larger buffers is blamed on our guessed sizes. */
static bool is_for_want_of_room(struct tc_runner *runner, struct tc_input input,
                                struct tc_trial trial) {
  trial.widens_guesses = true;
  trial.control = TC_NO_CONTROL;
  return tc_is_single() && runner->feeder->has_calls && !tc_execute(runner, input, &trial);
}

static struct tc_place place_of(struct tc_runner *runner, struct tc_input input,
                                struct tc_trial trial) {
  struct tc_sides *sides = runner->sides;
  const struct tc_difference *difference = found(runner->judge);
  size_t in_result = difference->address[TC_NEW] - (uintptr_t)sides->state[TC_NEW].result;
  if (difference->kind != TC_KIND_CRASH && difference->kind != TC_KIND_HANG) {
    trial.call = sides->call;
    trial.watched_site = difference->site[TC_NEW];
    trial.watched_address = in_result < TC_RESULT_BYTES ? 0 : difference->address[TC_NEW];
    tc_execute(runner, input, &trial);
  }
  return tc_place_in_project(&sides->thread->trace);
}

static void announce(const struct tc_examiner *examiner, struct tc_input input,
                     struct tc_trial trial) {
  struct tc_runner *runner = examiner->runner;
  struct tc_judge *judge = examiner->judge;
  if (!tc_execute(runner, input, &trial))
    return;
  const struct tc_variant variant = tc_variant_in(judge, found(judge));
  tc_explain_variant(variant, tc_functions_run());
  if (!tc_is_first_announcement(variant, tc_id_of(judge, found(judge))))
    return;
  /* Symbolizing is slow, and the driver takes the place from its replay. */
  struct tc_place place = runner->is_replay ? place_of(runner, input, trial) : (struct tc_place){0};
  if (judge->walk.differences.count > 0)
    tc_announce_finding(examiner, found(judge), input, &place);
}

/* Appends each function with state to the witness in turn, in case one reveals the private
 * difference. */
static void look_for_getter(const struct tc_examiner *examiner, struct tc_input witness) {
  const struct tc_plan *plan = &__twincall_plan;
  struct tc_sequence longer;
  tc_load(&longer, witness);
  for (size_t i = 0, size = longer.size; i < plan->callable_count && !examiner->sides->is_stopping;
       i++, longer.size = size)
    if (plan->callables[i].flags & TC_HAS_STATE && tc_add_call(&longer, size, &plan->callables[i]))
      tc_examine(examiner, tc_view(&longer), TC_QUICK);
}

/* A shrunk text tends to end at the byte that matters. Flipping that byte's top bit, which is the
 * sign of a char, may show another variant. */
static void try_other_sign(const struct tc_examiner *examiner, struct tc_input witness) {
  static bool is_trying;
  static struct tc_sequence other;
  if (is_trying || witness.size > TC_INPUT_BYTES || tc_executable_of(tc_harness_of(witness)))
    return;
  tc_load(&other, witness);
  const struct tc_input text =
      tc_choose_feeder(examiner->runner, witness)->main_text(tc_view(&other));
  if (text.size == 0)
    return;
  other.bytes[text.bytes - other.bytes + text.size - 1] ^= 0x80;
  is_trying = true;
  tc_examine(examiner, tc_view(&other), TC_QUICK);
  is_trying = false;
}

/* Confirms, shrinks and announces one difference. Returns true if that settles it, so that a rerun
 * of the input gets past it. */
static bool pursue(const struct tc_examiner *examiner, struct tc_input input,
                   const struct suspect *suspect, enum tc_patience patience) {
  struct tc_runner *runner = examiner->runner;
  const struct tc_variant variant = suspect->variant;
  struct tc_trial trial = {.patience = patience == TC_QUICK ? TC_PATIENT : patience,
                           .sought = variant.family,
                           .sought_way = variant.way};
  if (suspect->is_ignored) {
    tc_ignore_family(variant.family);
    return true;
  }
  if (tc_is_explained(variant, suspect->functions))
    return false;
  const uint64_t before = runner->runs;
  if (!tc_passes_control(runner, input, trial, TC_IN_FULL)) {
    if (suspect->slow_steps) {
      runner->judge->harmless_steps = 2 * suspect->slow_steps;
      return !runner->sides->is_stopping;
    }
    runs_on_noise += (runner->runs - before) * (1 + runner->sides->bulk / BULK_OF_A_RUN);
    return !runner->sides->is_stopping && tc_has_anything_moved() && tc_dismiss_variant(variant);
  }
  bool is_searching = !runner->is_replay && !examiner->crashes_on_finding;
  const bool is_dear_note = suspect->is_private && runner->sides->bulk > MOST_BULK_OF_A_NOTE;
  if (is_searching && patience != TC_BY_THE_CLOCK && !is_dear_note &&
      (can_afford(runner, runs_on_shrinking, FREE_RUNS_OF_SHRINKING) ||
       tc_is_new_cause(suspect->functions)))
    input = shrink(runner, input, &trial, patience,
                   time_to_shrink(examiner, tc_is_new_cause(suspect->functions)));
  trial.control = TC_KEEPS_STEADY_SPOTS;
  const bool was_first = !trial.sought_way;
  if (!is_for_want_of_room(runner, input, trial))
    announce(examiner, input, trial);
  has_announced_note |= suspect->is_private;
  if (!was_first || suspect->is_private || !tc_has_known_variant(variant.family))
    tc_explain_variant(variant, suspect->functions);
  if (suspect->is_private && is_searching && runner->feeder->has_calls)
    look_for_getter(examiner, input);
  else if (!suspect->is_private && is_searching && !runner->sides->is_stopping && !tc_is_single())
    try_other_sign(examiner, input);
  return true;
}

/* A large private heap may differ in hundreds of places, and one note says as much as all. So notes
 * get a share of the time, after which further ones are marked as known without being announced. */
static bool pursue_note(const struct tc_examiner *examiner, struct tc_input input,
                        const struct suspect *suspect, enum tc_patience patience) {
  enum { SHARE = 8, LEAST_TIME = 500000000 };
  static uint64_t spent;
  static uint64_t started; /* or 0. One note may lead to the next, through a getter */
  const uint64_t now = tc_processor_time();
  const bool is_late =
      examiner->sides->is_stopping ||
      spent + (started ? now - started : 0) > tc_max(examiner->budget / SHARE, LEAST_TIME);
  if (examiner->budget && !examiner->runner->is_replay && is_late && has_announced_note &&
      !tc_is_explained(suspect->variant, suspect->functions)) {
    tc_explain_variant(suspect->variant, suspect->functions);
    return true;
  }
  if (started)
    return pursue(examiner, input, suspect, patience);
  started = now;
  const bool is_known = pursue(examiner, input, suspect, patience);
  spent += tc_processor_time() - started;
  started = 0;
  return is_known;
}

/* A hang is not shrunk: a smaller input might exceed the limit on steps and still end within the
 * timeout. Waiting on suspected hangs that do end may take at most a quarter of the search. */
static void pursue_hang(const struct tc_examiner *examiner, struct tc_input input,
                        enum tc_patience patience) {
  struct tc_judge *judge = examiner->judge;
  static uint64_t wasted;
  const struct tc_variant variant = tc_variant_in(judge, found(judge));
  uint64_t start = tc_processor_time();
  if (patience == TC_BY_THE_CLOCK ||
      (examiner->sides->is_stopping && tc_is_worth_waiting(judge, variant))) {
    tc_explain_variant(variant, 0);
    tc_announce_finding(examiner, found(judge), input, &(struct tc_place){0});
  } else if (examiner->sides->is_stopping ||
             (examiner->sides->bulk > 0 && !tc_is_worth_waiting(judge, variant)) ||
             tc_old_side_strays(examiner->runner, input)) {
    return;
  } else if (patience == TC_QUICK && examiner->sides->bulk > 0) {
    tc_climb_to_hang(examiner, input, variant);
  } else if (patience == TC_QUICK) {
    tc_examine(examiner, input, TC_PATIENT);
  } else if (wasted <= start / 4) {
    tc_examine(examiner, input, TC_BY_THE_CLOCK);
    wasted += tc_is_explained(variant, 0) ? 0 : tc_processor_time() - start;
  } else if (!tc_is_single()) {
    tc_count_unchecked(examiner->sides,
                       "the new side is far slower than the old on some inputs, and there was no "
                       "time to see whether it ends");
  }
}

/* A caller sees the result first, so that is what the user is shown first. */
static size_t index_of_result(const struct tc_judge *judge) {
  for (size_t i = 0; i < judge->walk.differences.count; i++)
    if (found(judge)[i].kind == TC_KIND_RETURN)
      return i;
  return 0;
}

void tc_examine(const struct tc_examiner *examiner, struct tc_input input,
                enum tc_patience patience) {
  struct tc_judge *judge = examiner->judge;
  struct tc_trial trial = {.is_counted = true,
                           .puts_off_leaks = patience != TC_BY_THE_CLOCK,
                           .patience = patience,
                           .looks_at_restless =
                               can_afford(examiner->runner, runs_on_noise, FREE_RUNS_OF_CONTROL)};
  const bool had_suspect = examiner->sides->has_suspect;
  /* A search that is stopping announces a hang unchecked, so the replay makes the check: if the old
   * side faults with its blocks spread out, the input is judged in that placement. */
  trial.spreads_blocks = examiner->runner->is_replay && tc_old_side_strays(examiner->runner, input);
  tc_begin_examining();
  judge->harmless_steps -= judge->harmless_steps / INPUTS_TO_FORGET;
  /* The input stops at its first difference. Once that is settled, as a finding, a note, an ignored
   * path or noise, the input runs again to look past it. */
  for (bool again = true; again; trial.is_counted = trial.puts_off_leaks = false) {
    if (!tc_execute(examiner->runner, input, &trial)) {
      again = examiner->runner->may_leak;
      continue;
    }
    examiner->sides->has_suspect = true;
    if (found(judge)->kind == TC_KIND_HANG) {
      pursue_hang(examiner, input, patience);
      break;
    }
    struct suspect suspects[MOST_AT_ONCE];
    const size_t total = judge->walk.differences.count;
    const size_t first = index_of_result(judge);
    const size_t count = tc_min(total, MOST_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
      const struct tc_difference *difference = found(judge) + (i + first) % total;
      bool is_private = tc_is_note(judge, difference->is_private) && !judge->old_is_undefined;
      suspects[i] =
          (struct suspect){tc_variant_in(judge, difference), is_private ? 0 : tc_functions_run(),
                           tc_is_ignored(examiner, difference), is_private,
                           difference->kind == TC_KIND_SLOW ? tc_steps_of(judge->sides).new : 0};
    }
    again = false;
    for (size_t i = 0; i < count; i++)
      again |=
          (suspects[i].is_private ? pursue_note : pursue)(examiner, input, &suspects[i], patience);
    trial.looks_at_restless = can_afford(examiner->runner, runs_on_noise, FREE_RUNS_OF_CONTROL);
  }
  examiner->sides->has_suspect = had_suspect;
}

void tc_demand_fix(const struct tc_examiner *examiner, struct tc_input input) {
  const char **failure = examiner->sides->failure;
  failure[TC_OLD] = failure[TC_OLD] ? failure[TC_OLD] : examiner->judge->undefined;
  if (failure[TC_OLD] && !failure[TC_NEW])
    return;
  const struct tc_difference difference = {
      .kind = TC_KIND_CRASH,
      .identity = tc_mix_text(0, failure[TC_OLD] ? "not fixed" : "nothing to fix"),
      .path = __twincall_plan.callables->name,
      .value = {failure[TC_OLD] ? failure[TC_OLD] : "runs clean, so this input shows no fix",
                failure[TC_NEW] ? failure[TC_NEW] : "runs clean"}};
  struct tc_place place =
      failure[TC_NEW] ? tc_place_in_project(&examiner->sides->thread->trace) : (struct tc_place){0};
  examiner->judge->old_is_undefined = false;
  tc_announce_finding(examiner, &difference, input, &place);
}
