/* Takes a difference from its first sight to its announcement. */
#include "findings.h"

enum { MOST_AT_ONCE = 16 };

struct shrinking {
  struct tc_runner *runner;
  struct tc_trial trial;
};

struct suspect {
  uint32_t family;
  uint64_t functions;
  bool is_ignored;
  bool is_private;
};

static const struct tc_difference *found(const struct tc_judge *judge) {
  return judge->walk.differences.items;
}

/* What moves with the fill was never initialised by the old side, and is no difference. */
static bool survives_other_fill(struct tc_runner *runner, struct tc_input input,
                                struct tc_trial trial) {
  trial.call = runner->sides->call;
  trial.remembers_fill = true;
  tc_execute(runner, input, &trial);
  trial.remembers_fill = false;
  trial.excuses_fill = true;
  return tc_execute(runner, input, &trial);
}

static bool depends_on_values(enum tc_kind kind) {
  return kind == TC_KIND_RETURN || kind == TC_KIND_STATE || kind == TC_KIND_EXIT ||
         kind == TC_KIND_OUTPUT;
}

/* The old side may have survived only by hitting another block instead of a red zone. */
static bool is_real(struct tc_runner *runner, struct tc_input input, struct tc_trial trial) {
  trial.spreads_blocks = true;
  if (!tc_execute(runner, input, &trial))
    return false;
  trial.flips_answers = runner->judge->hinges_on_answer;
  trial.call = runner->sides->call;
  if (trial.flips_answers && !tc_execute(runner, input, &trial))
    return false;
  return !depends_on_values(found(runner->judge)->kind) ||
         survives_other_fill(runner, input, trial);
}

static bool still_differs(void *context, struct tc_input input) {
  const struct shrinking *shrinking = context;
  struct tc_runner *runner = shrinking->runner;
  return !runner->sides->is_stopping && is_real(runner, input, shrinking->trial);
}

/* With no old side to go by, a fault that more room cures may be our own guess's doing. */
static bool is_for_want_of_room(struct tc_runner *runner, struct tc_input input,
                                struct tc_trial trial) {
  trial.widens_guesses = true;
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
  tc_explain_family(trial.sought, tc_functions_run());
  if (!tc_is_first_announcement(trial.sought, tc_id_of(judge, found(judge))))
    return;
  /* Symbolizing is slow, and the driver takes the place from its replay. */
  struct tc_place place = runner->is_replay ? place_of(runner, input, trial) : (struct tc_place){0};
  if (judge->walk.differences.count > 0)
    tc_announce_finding(examiner, found(judge), input, &place);
}

/* Some other call may show a private difference to the caller. */
static void look_for_getter(const struct tc_examiner *examiner, struct tc_input witness) {
  const struct tc_plan *plan = &__twincall_plan;
  struct tc_sequence longer;
  tc_load(&longer, witness);
  for (size_t i = 0, size = longer.size; i < plan->callable_count; i++, longer.size = size)
    if (plan->callables[i].flags & TC_HAS_STATE && tc_add_call(&longer, size, &plan->callables[i]))
      tc_examine(examiner, tc_view(&longer), TC_QUICK);
}

/* Returns whether it is now known. */
static bool pursue(const struct tc_examiner *examiner, struct tc_input input,
                   const struct suspect *suspect, enum tc_patience patience) {
  struct tc_runner *runner = examiner->runner;
  struct tc_trial trial = {.patience = patience == TC_QUICK ? TC_PATIENT : patience,
                           .sought = suspect->family};
  if (suspect->is_ignored) {
    tc_ignore_family(suspect->family);
    return true;
  }
  if (tc_is_explained(suspect->family, suspect->functions) || !is_real(runner, input, trial))
    return false;
  tc_explain_family(suspect->family, suspect->functions);
  bool is_searching = !runner->is_replay && !examiner->crashes_on_finding;
  if (is_searching && patience != TC_BY_THE_CLOCK) {
    struct shrinking shrinking = {runner, {.patience = patience, .sought = suspect->family}};
    input = runner->feeder->shrink(input, (struct tc_test){still_differs, &shrinking});
  }
  if (!is_for_want_of_room(runner, input, trial))
    announce(examiner, input, trial);
  if (suspect->is_private && is_searching && runner->feeder->has_calls)
    look_for_getter(examiner, input);
  return true;
}

/* A hang is not shrunk: a smaller value might pass the limit on steps, and not the clock's. Waiting
 * for the clock in vain may take a quarter of the search, no more. */
static void pursue_hang(const struct tc_examiner *examiner, struct tc_input input,
                        enum tc_patience patience) {
  struct tc_judge *judge = examiner->judge;
  static uint64_t wasted;
  const uint32_t family = tc_family_of(judge, TC_KIND_HANG, found(judge)->identity, false);
  uint64_t start = tc_processor_time();
  if (patience == TC_BY_THE_CLOCK) {
    tc_explain_family(family, 0);
    tc_announce_finding(examiner, found(judge), input, &(struct tc_place){0});
  } else if (patience == TC_QUICK) {
    tc_examine(examiner, input, TC_PATIENT);
  } else if (wasted <= start / 4) {
    tc_examine(examiner, input, TC_BY_THE_CLOCK);
    wasted += tc_is_explained(family, 0) ? 0 : tc_processor_time() - start;
  } else if (!tc_is_single()) {
    tc_count_unchecked(examiner->sides,
                       "the new side is far slower than the old on some inputs, and there was no "
                       "time to see whether it ends");
  }
}

void tc_examine(const struct tc_examiner *examiner, struct tc_input input,
                enum tc_patience patience) {
  struct tc_judge *judge = examiner->judge;
  struct tc_trial trial = {
      .is_counted = true, .puts_off_leaks = patience != TC_BY_THE_CLOCK, .patience = patience};
  /* A note or an ignored path stops the input only until it is known. */
  for (bool again = true; again; trial.is_counted = trial.puts_off_leaks = false) {
    if (!tc_execute(examiner->runner, input, &trial)) {
      again = examiner->runner->may_leak;
      continue;
    }
    if (found(judge)->kind == TC_KIND_HANG) {
      pursue_hang(examiner, input, patience);
      return;
    }
    struct suspect suspects[MOST_AT_ONCE];
    size_t count = tc_min(judge->walk.differences.count, MOST_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
      const struct tc_difference *difference = found(judge) + i;
      bool is_private = tc_is_note(judge, difference->is_private) && !judge->old_is_undefined;
      suspects[i] = (struct suspect){
          tc_family_of(judge, difference->kind, difference->identity, difference->is_private),
          is_private ? 0 : tc_functions_run(), tc_is_ignored(examiner, difference), is_private};
    }
    again = false;
    for (size_t i = 0; i < count; i++)
      again |= pursue(examiner, input, &suspects[i], patience);
  }
}

void tc_demand_fix(const struct tc_examiner *examiner, struct tc_input input) {
  const char *const *failure = examiner->sides->failure;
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
