/* Takes a difference from its first sight to its announcement. */
#include "worker/worker.h"

#include <string.h>

enum { MOST_AT_ONCE = 16 };

static struct tc_trial shrinking;

struct suspect {
  uint32_t family;
  uint64_t functions;
  bool is_ignored;
  bool is_private;
};

static void note_project_frame(const struct tc_place *place, void *found) {
  /* The project's paths are relative; those of the runtime and of libc are not, or climb out. */
  bool is_ours = place->line && *place->file != '/' && strncmp(place->file, "../", 3) != 0 &&
                 strncmp(place->function, "__", 2) != 0;
  if (is_ours && !((struct tc_place *)found)->line)
    *(struct tc_place *)found = *place;
}

struct tc_place tc_place_in_project(const struct tc_trace *trace) {
  struct tc_place place = {0};
  tc_trace_resolve(trace, TC_ALL_FRAMES, note_project_frame, &place);
  return place;
}

static const struct tc_difference *found(void) {
  return tc_worker.walk.differences.items;
}

/* What moves with the fill was never initialised by the old side, and is no difference. */
static bool survives_other_fill(struct tc_input input, struct tc_trial trial) {
  trial.call = tc_worker.call;
  trial.remembers_fill = true;
  tc_execute(input, &trial);
  trial.remembers_fill = false;
  trial.excuses_fill = true;
  return tc_execute(input, &trial);
}

static bool depends_on_values(enum tc_kind kind) {
  return kind == TC_KIND_RETURN || kind == TC_KIND_STATE || kind == TC_KIND_EXIT ||
         kind == TC_KIND_OUTPUT;
}

/* The old side may have survived only by hitting another block instead of a red zone. */
static bool is_real(struct tc_input input, struct tc_trial trial) {
  trial.spreads_blocks = true;
  if (!tc_execute(input, &trial))
    return false;
  trial.flips_answers = tc_worker.hinges_on_answer;
  trial.call = tc_worker.call;
  if (trial.flips_answers && !tc_execute(input, &trial))
    return false;
  return !depends_on_values(found()->kind) || survives_other_fill(input, trial);
}

static bool still_differs(struct tc_input input) {
  return !tc_worker.is_stopping && is_real(input, shrinking);
}

/* With no old side to go by, a fault that more room cures may be our own guess's doing. */
static bool is_for_want_of_room(struct tc_input input, struct tc_trial trial) {
  trial.widens_guesses = true;
  return tc_is_single() && !tc_has_harness() && !tc_execute(input, &trial);
}

static struct tc_place place_of(struct tc_input input, struct tc_trial trial) {
  const struct tc_difference *difference = found();
  size_t in_result = difference->address[TC_NEW] - (uintptr_t)tc_worker.sides[TC_NEW].result;
  if (difference->kind != TC_KIND_CRASH && difference->kind != TC_KIND_HANG) {
    trial.call = tc_worker.call;
    trial.watched_site = difference->site[TC_NEW];
    trial.watched_address = in_result < TC_RESULT_BYTES ? 0 : difference->address[TC_NEW];
    tc_execute(input, &trial);
  }
  return tc_place_in_project(&tc_worker.thread->trace);
}

static void announce(struct tc_input input, struct tc_trial trial) {
  if (!tc_execute(input, &trial))
    return;
  tc_explain_family(trial.sought, tc_functions_run());
  if (!tc_is_first_announcement(trial.sought, tc_id_of(found())))
    return;
  /* Symbolizing is slow, and the driver takes the place from its replay. */
  struct tc_place place = tc_worker.is_replay ? place_of(input, trial) : (struct tc_place){0};
  if (tc_worker.walk.differences.count > 0)
    tc_announce_finding(found(), input, &place);
}

/* Some other call may show a private difference to the caller. */
static void look_for_getter(struct tc_input witness) {
  const struct tc_plan *plan = &__twincall_plan;
  struct tc_sequence longer;
  tc_load(&longer, witness);
  for (size_t i = 0, size = longer.size; i < plan->callable_count; i++, longer.size = size)
    if (plan->callables[i].flags & TC_HAS_STATE && tc_add_call(&longer, size, &plan->callables[i]))
      tc_examine(tc_view(&longer), TC_QUICK);
}

/* Returns whether it is now known. */
static bool pursue(struct tc_input input, const struct suspect *suspect,
                   enum tc_patience patience) {
  struct tc_trial trial = {.patience = patience == TC_QUICK ? TC_PATIENT : patience,
                           .sought = suspect->family};
  if (suspect->is_ignored) {
    tc_ignore_family(suspect->family);
    return true;
  }
  if (tc_is_explained(suspect->family, suspect->functions) || !is_real(input, trial))
    return false;
  tc_explain_family(suspect->family, suspect->functions);
  bool is_searching = !tc_worker.is_replay && !tc_worker.crashes_on_finding;
  if (is_searching && patience != TC_BY_THE_CLOCK) {
    shrinking = (struct tc_trial){.patience = patience, .sought = suspect->family};
    input = tc_shrink(input, still_differs);
  }
  if (!is_for_want_of_room(input, trial))
    announce(input, trial);
  if (suspect->is_private && is_searching && !tc_has_harness())
    look_for_getter(input);
  return true;
}

/* A hang is not shrunk: a smaller value might pass the limit on steps, and not the clock's. Waiting
 * for the clock in vain may take a quarter of the search, no more. */
static void pursue_hang(struct tc_input input, enum tc_patience patience) {
  static uint64_t wasted;
  const uint32_t family = tc_family_of(TC_KIND_HANG, found()->identity, false);
  uint64_t start = tc_processor_time();
  if (patience == TC_BY_THE_CLOCK) {
    tc_explain_family(family, 0);
    tc_announce_finding(found(), input, &(struct tc_place){0});
  } else if (patience == TC_QUICK) {
    tc_examine(input, TC_PATIENT);
  } else if (wasted <= start / 4) {
    tc_examine(input, TC_BY_THE_CLOCK);
    wasted += tc_is_explained(family, 0) ? 0 : tc_processor_time() - start;
  } else if (!tc_is_single()) {
    tc_count_unchecked("the new side is far slower than the old on some inputs, and there was no "
                       "time to see whether it ends");
  }
}

void tc_examine(struct tc_input input, enum tc_patience patience) {
  struct tc_trial trial = {
      .is_counted = true, .puts_off_leaks = patience != TC_BY_THE_CLOCK, .patience = patience};
  /* A note or an ignored path stops the input only until it is known. */
  for (bool again = true; again; trial.is_counted = trial.puts_off_leaks = false) {
    if (!tc_execute(input, &trial)) {
      again = tc_worker.may_leak;
      continue;
    }
    if (found()->kind == TC_KIND_HANG) {
      pursue_hang(input, patience);
      return;
    }
    struct suspect suspects[MOST_AT_ONCE];
    size_t count = tc_min(tc_worker.walk.differences.count, MOST_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
      const struct tc_difference *difference = found() + i;
      bool is_private = tc_is_note(difference->is_private) && !tc_worker.old_is_undefined;
      suspects[i] = (struct suspect){
          tc_family_of(difference->kind, difference->identity, difference->is_private),
          is_private ? 0 : tc_functions_run(), tc_is_ignored(difference->path), is_private};
    }
    again = false;
    for (size_t i = 0; i < count; i++)
      again |= pursue(input, &suspects[i], patience);
  }
}

void tc_demand_fix(struct tc_input input) {
  const char *const *failure = tc_worker.failure;
  if (failure[TC_OLD] && !failure[TC_NEW])
    return;
  const struct tc_difference difference = {
      .kind = TC_KIND_CRASH,
      .identity = tc_mix_text(0, failure[TC_OLD] ? "not fixed" : "nothing to fix"),
      .path = __twincall_plan.callables->name,
      .value = {failure[TC_OLD] ? failure[TC_OLD] : "runs clean, so this input shows no fix",
                failure[TC_NEW] ? failure[TC_NEW] : "runs clean"}};
  struct tc_place place =
      failure[TC_NEW] ? tc_place_in_project(&tc_worker.thread->trace) : (struct tc_place){0};
  tc_worker.old_is_undefined = false;
  tc_announce_finding(&difference, input, &place);
}
