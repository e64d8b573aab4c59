/* Chooses which request of the old side fails when the input fails one of the new side's, such as
 * its third malloc. A patch may change the number and order of requests, so the new side is right
 * if it acts as the old one does under some failure of that kind: its *counterpart*. *Scouts*, runs
 * that only measure how much the sides disagree and report nothing, look for it. */
#include "compare/values.h"
#include "core/registry.h"
#include "trial.h"

#include <string.h>

enum { MOST_COUNTERPARTS = 48, MOST_PLACES = 32, ROUNDS_THAT_FILL_UP = 300 };

#define ANY_KIND UINT32_MAX
#define NO_COUNTERPART UINT64_MAX

/* How badly a side takes a failure, from best to worst. */
enum harm { NO_HARM, LEAKS, GIVES_UP, CRASHES };

/* How the failing call went on one side. */
struct course {
  struct tc_outcome outcome;
  size_t lost_blocks;
  long double result; /* an integer's value; for a pointer, 1 unless it is null */
  uint32_t requests;
};

struct scouting {
  struct tc_runner *runner;
  struct tc_sides *sides;
  struct tc_input input;
  const struct tc_trial *trial;
  struct tc_failing failing;
  const struct tc_callable *callable;
  struct course usual[TC_SIDES]; /* while nothing fails */
  enum harm old_harm;            /* the worst so far */
};

static struct tc_failing with_numbers(const struct scouting *scouting, uint32_t old, uint32_t new) {
  struct tc_failing failing = scouting->failing;
  failing.number[TC_OLD] = old;
  failing.number[TC_NEW] = new;
  return failing;
}

static long double result_of(const struct tc_sides *sides, enum tc_side side) {
  const struct tc_type *type = tc_target_of(tc_signature(sides, side));
  if (!type || (!tc_is_integer(type) && type->kind != TC_POINTER))
    return 0;
  const long double number = tc_number_at(sides->state[side].result, type, 8 * type->size);
  return type->kind == TC_POINTER ? number != 0 : number;
}

/* Runs the calls up to the failing one, and compares nothing. */
static void watch(const struct scouting *scouting, struct tc_failing failing,
                  struct course courses[static TC_SIDES]) {
  const struct tc_trial trial = {
      .patience = scouting->trial->patience, .is_observed = true, .is_scout = true};
  struct tc_sides *sides = scouting->sides;
  struct tc_call calls[TC_MOST_CALLS];
  size_t lost[TC_SIDES];
  tc_split_input(scouting->input, calls);
  sides->requesting.failing = failing;
  if (tc_begin_input(scouting->runner, &trial))
    tc_run_sequence(scouting->runner,
                    (struct tc_input){scouting->input.bytes, tc_end_of(&calls[failing.call])});
  tc_count_lost_blocks(scouting->runner->caller, lost);
  for (int side = 0; side < TC_SIDES; side++)
    courses[side] = (struct course){sides->state[side].outcome, lost[side], result_of(sides, side),
                                    sides->requesting.of_failing_call[side].counts[failing.kind]};
  tc_end_sides(sides);
}

static bool has_failed_on(const struct scouting *scouting, enum tc_side side) {
  return scouting->sides->requesting.of_failing_call[side].has_failed;
}

/* Whether, in the latest scout, both sides made the same requests up to the one that failed. */
static bool failed_alike(const struct scouting *scouting) {
  const struct tc_requests *requests = scouting->sides->requesting.of_failing_call;
  return requests[TC_OLD].has_failed && requests[TC_NEW].has_failed &&
         requests[TC_OLD].history == requests[TC_NEW].history;
}

/* If such a request fails on the new side alone, its bytes are lost. So an old side on which
 * nothing fails is no counterpart, even if the comparison shows no difference. */
static bool loses_data(enum tc_request_kind kind) {
  return kind == TC_WRITING || kind == TC_CALLING_BACK;
}

/* Runs the whole input, and returns how much the sides differ. */
static uint64_t disagreement_under(const struct scouting *scouting, struct tc_failing failing) {
  const struct tc_trial trial = {.patience = scouting->trial->patience,
                                 .is_scout = true,
                                 .notes_probes = scouting->trial->is_counted};
  struct tc_sides *sides = scouting->sides;
  struct tc_judge *judge = scouting->runner->judge;
  sides->requesting.failing = failing;
  judge->disagreement = 0;
  if (tc_begin_input(scouting->runner, &trial))
    tc_run_sequence(scouting->runner, scouting->input);
  tc_end_sides(sides);
  if (!has_failed_on(scouting, TC_OLD) && has_failed_on(scouting, TC_NEW) &&
      loses_data(scouting->failing.kind))
    return NO_COUNTERPART;
  /* The old side faulted under its failure. That is a counterpart only if the new side fails too,
   * or survives the very same failure, which is a fix. */
  if (has_failed_on(scouting, TC_OLD) && sides->call == scouting->failing.call &&
      tc_has_failed(&sides->state[TC_OLD].outcome) &&
      sides->state[TC_OLD].outcome.ending != TC_HUNG)
    return tc_has_failed(&sides->state[TC_NEW].outcome) || failed_alike(scouting) ? 0
                                                                                  : NO_COUNTERPART;
  return judge->disagreement + (judge->walk.undecided != NULL);
}

static uint64_t disagreement(const struct scouting *scouting, uint32_t old_number) {
  return disagreement_under(scouting,
                            with_numbers(scouting, old_number, scouting->failing.number[TC_NEW]));
}

/* Whether the new side recovers from its failure, and acts as the old side does with none. Scouts
 * also count noise from addresses, so the yardstick is a run in which nothing fails. */
static bool does_without_request(const struct scouting *scouting) {
  const uint64_t amount = disagreement(scouting, 0);
  return amount == 0 || amount <= disagreement_under(scouting, with_numbers(scouting, 0, 0));
}

/* The old side's requests that are nearest to the new side's, as a range of their numbers. */
static uint32_t first_counterpart(const struct scouting *scouting) {
  const uint32_t middle =
      tc_min(scouting->failing.number[TC_NEW], scouting->usual[TC_OLD].requests);
  return 1 + middle - tc_min(middle, MOST_COUNTERPARTS / 2);
}

static uint32_t last_counterpart(const struct scouting *scouting) {
  return tc_min(first_counterpart(scouting) + MOST_COUNTERPARTS - 1,
                scouting->usual[TC_OLD].requests);
}

static bool is_deliberate(const struct tc_outcome *outcome) {
  if (outcome->ending != TC_FAULTED)
    return outcome->ending != TC_HUNG;
  return strcmp(outcome->what, TC_ABORTS) == 0 || strcmp(outcome->what, TC_FAILS_ASSERTION) == 0;
}

static enum harm harm_in(const struct course *course, const struct course *usual) {
  const struct tc_outcome *outcome = &course->outcome;
  if (outcome->ending == TC_GAVE_UP || outcome->ending == TC_DROPPED)
    return NO_HARM;
  if (outcome->ending != usual->outcome.ending && outcome->ending != TC_RETURNED)
    return is_deliberate(outcome) ? GIVES_UP : CRASHES;
  if (outcome->undefined && !usual->outcome.undefined)
    return CRASHES;
  return course->lost_blocks > usual->lost_blocks ? LEAKS : NO_HARM;
}

/* The worst that the old side has done in a function under a kind of failure, in any input. */
static uint8_t *known_harm(const struct scouting *scouting) {
  static uint8_t *harms;
  harms = harms ? harms : tc_keep(__twincall_plan.callable_count * TC_REQUEST_KINDS);
  return &harms[(scouting->callable - __twincall_plan.callables) * TC_REQUEST_KINDS +
                scouting->failing.kind];
}

static enum harm note_old_harm(struct scouting *scouting, enum harm harm) {
  scouting->old_harm = tc_max(scouting->old_harm, harm);
  return harm;
}

static bool is_listed(const struct tc_request *requests, size_t count, uint32_t place) {
  for (size_t i = 0; i < count; i++)
    if (requests[i].place == place)
      return true;
  return false;
}

/* Looks for equal harm on the old side outside this call's usual requests: its container may grow,
 * and so allocate, at other sizes. Fails each place that makes a request in an earlier call, or
 * when this call is repeated many times. */
static void survey_old_side(struct scouting *scouting) {
  struct tc_failing failing = with_numbers(scouting, 0, 0);
  struct course usual[TC_SIDES];
  struct course courses[TC_SIDES];
  struct tc_request places[MOST_PLACES];
  size_t count = 0;
  failing.rounds = ROUNDS_THAT_FILL_UP;
  watch(scouting, failing, usual);
  const struct tc_request_list *list = &scouting->sides->requesting.lists[TC_OLD];
  for (size_t i = list->count; i-- > 0 && count < MOST_PLACES;)
    if (list->items[i].kind == failing.kind && !is_listed(places, count, list->items[i].place))
      places[count++] = list->items[i];
  for (size_t i = 0; i < count; i++) {
    failing.call = places[i].call;
    failing.rounds = failing.call == scouting->failing.call ? ROUNDS_THAT_FILL_UP : 0;
    failing.number[TC_OLD] = 0;
    watch(scouting, failing, usual);
    failing.number[TC_OLD] = places[i].number;
    watch(scouting, failing, courses);
    note_old_harm(scouting, harm_in(&courses[TC_OLD], &usual[TC_OLD]));
  }
}

static bool is_new_harm(struct scouting *scouting, enum harm harm) {
  /* A wrapper such as xmalloc exits on failure from any call site. So an exit or abort is accepted
   * if the old side makes no request in this call to compare it with. */
  if (harm == GIVES_UP && scouting->usual[TC_OLD].requests == 0)
    return false;
  if (harm > scouting->old_harm)
    survey_old_side(scouting);
  return harm > scouting->old_harm;
}

/* Whether the result under the failure is a finding, given that the old side returns `old` under
 * each failure. With other requests a call gets more or less far, so a mere count of progress may
 * differ. Success in place of an error, or another error code, may not. */
static bool is_new_result(const struct scouting *scouting, long double old, long double new) {
  const enum tc_request_kind kind = scouting->failing.kind;
  const long double success = scouting->usual[TC_OLD].result;
  const struct tc_type *type = tc_target_of(scouting->callable->side[TC_NEW].signature);
  if (old == new || success != scouting->usual[TC_NEW].result)
    return false;
  if (kind == TC_INTERRUPTION || kind == TC_SHORTFALL)
    return old == success;
  /* A count of what was read depends on how much each read asks for. */
  if (kind == TC_READING && old >= 0 && type->kind != TC_ENUM)
    return false;
  return old != success && (new == success || old < 0 || new < 0 || type->kind == TC_ENUM);
}

/* With no counterpart, only two things count: worse harm than the old side ever does under a
 * failure, or else a new result. The other kinds of difference are excused. */
static struct tc_failing compare_loosely(struct scouting *scouting) {
  const uint32_t number = scouting->failing.number[TC_NEW];
  struct tc_failing failing = with_numbers(scouting, 0, number);
  struct course courses[TC_SIDES];
  uint32_t harmless = 0; /* the nearest of the old side's failures */
  long double old_result = 0;
  bool is_uniform = true;
  for (uint32_t old = first_counterpart(scouting); old <= last_counterpart(scouting); old++) {
    watch(scouting, with_numbers(scouting, old, 0), courses);
    const enum harm harm =
        note_old_harm(scouting, harm_in(&courses[TC_OLD], &scouting->usual[TC_OLD]));
    is_uniform &= harm < GIVES_UP && (!harmless || courses[TC_OLD].result == old_result);
    if (harm == NO_HARM && (old <= number || !harmless))
      harmless = old;
    old_result = courses[TC_OLD].result;
  }
  uint8_t *known = known_harm(scouting);
  *known = scouting->old_harm = tc_max(*known, scouting->old_harm);

  watch(scouting, failing, courses);
  const struct course *new = &courses[TC_NEW];
  failing.number[TC_OLD] = harmless;
  failing.excused_kinds = ANY_KIND;
  if (is_new_harm(scouting, harm_in(new, &scouting->usual[TC_NEW]))) {
    failing.excused_kinds = 1u << TC_KIND_RETURN | 1u << TC_KIND_STATE | 1u << TC_KIND_OUTPUT;
    /* If the old side makes fewer requests, the new side's number fails nothing there. Using it
     * lets an emitted test have one number for both sides. */
    failing.number[TC_OLD] = number > scouting->usual[TC_OLD].requests ? number : harmless;
  } else if (harmless && is_uniform &&
             new->outcome.ending ==
                 TC_RETURNED &&is_new_result(scouting, old_result, new->result)) {
    failing.excused_kinds = ~(1u << TC_KIND_RETURN);
  }
  return failing;
}

/* Whether the call is an initialiser that reports the failure. What it then leaves in its struct is
 * not compared: callers cannot use it, and it depends on the order of the requests. */
static bool leaves_object_unset(const struct scouting *scouting) {
  const struct tc_type *signature = scouting->callable->side[TC_NEW].signature;
  struct course courses[TC_SIDES];
  bool initialises = false;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    initialises |=
        parameter->role == TC_STORAGE || parameter->role == TC_ZEROED ||
        (parameter->uses & TC_FILLED_IN && tc_target_of(tc_type_of(parameter))->kind == TC_STRUCT);
  }
  if (!initialises)
    return false;
  watch(scouting, scouting->failing, courses);
  return courses[TC_NEW].result != scouting->usual[TC_NEW].result;
}

static struct tc_failing find_counterpart(struct scouting *scouting) {
  const uint32_t number = scouting->failing.number[TC_NEW];
  uint64_t least = disagreement(scouting, number);
  const bool is_alike = failed_alike(scouting);
  if (!has_failed_on(scouting, TC_NEW))
    return with_numbers(scouting, 0, 0);
  if (least == 0)
    return scouting->failing;
  watch(scouting, with_numbers(scouting, 0, 0), scouting->usual);
  uint32_t best = number;
  for (uint32_t old = first_counterpart(scouting); least > 0 && old <= last_counterpart(scouting);
       old++) {
    const uint64_t amount = old == number ? least : disagreement(scouting, old);
    best = amount < least ? old : best;
    least = tc_min(least, amount);
  }
  /* The failed request may be an extra one that the new side can do without, as for a cache. */
  const bool is_extra =
      !is_alike || scouting->usual[TC_OLD].requests != scouting->usual[TC_NEW].requests;
  if (least > 0 && is_extra && does_without_request(scouting))
    return with_numbers(scouting, 0, number);
  struct tc_failing failing = with_numbers(scouting, best, number);
  if (least == 0)
    return failing;
  /* No failure matches exactly. Comparing in full against a different failure would report
   * differences that only come from that choice. */
  if (!is_alike || best != number)
    return compare_loosely(scouting);
  failing.excused_kinds = leaves_object_unset(scouting) ? 1u << TC_KIND_STATE : 0;
  return failing;
}

struct tc_failing tc_plan_failure(struct tc_runner *runner, struct tc_input input,
                                  const struct tc_trial *trial) {
  static struct tc_sequence latest; /* cached, since control runs repeat one input */
  static enum tc_patience latest_patience;
  static struct tc_failing latest_plan;
  struct tc_call calls[TC_MOST_CALLS];
  size_t call = 0;
  const struct tc_circumstance failure =
      runner->sides->harness ? (struct tc_circumstance){0} : tc_failure_in(input, &call);
  struct scouting scouting = {
      runner, runner->sides, input, trial,
      .failing = {.kind = failure.kind, .call = call, .number = {failure.number, failure.number}}};
  if (!failure.number || tc_is_single() || (trial->is_observed && trial->patience == TC_QUICK))
    return scouting.failing;
  if (trial->is_counted || trial->patience != latest_patience || input.size != latest.size ||
      memcmp(input.bytes, latest.bytes, latest.size) != 0) {
    tc_split_input(input, calls);
    scouting.callable = calls[call].callable;
    latest_plan = find_counterpart(&scouting);
    latest_patience = trial->patience;
    tc_load(&latest, input);
  }
  return latest_plan;
}
