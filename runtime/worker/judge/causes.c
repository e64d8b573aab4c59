/* Identifies a difference by what led to it: the changed functions that ran, and the branches that
 * they took. */
#include "compare/values.h"
#include "core/registry.h"
#include "judge.h"
#include "launches.h"

#include <string.h>

enum { MOST_CHANGES_TOLD_APART = 64 };
/* Whether a changed function ran, or returned different values on the two sides, in the latest call
 * (NOW) or in an earlier call of the input (BEFORE). */
enum trace { RAN_BEFORE = 1, DIFFERED_BEFORE = 2, RAN_NOW = 4, DIFFERED_NOW = 8, NOW_SHIFT = 2 };

static uint8_t *traces; /* enum trace bits, for each changed function */
static unsigned any_trace;
static uint64_t latest_course;
static uint8_t *probes_in_cause;
static bool result_differs; /* in the running call */

static uint64_t result_identity(void) {
  return tc_path_root("result", TC_KIND_RETURN).identity;
}

/* Extra coverage counters. libFuzzer keeps an input that is the first to set one, and so goes on
 * searching from states in which the sides differ. */
static uint8_t leads[4096] __attribute__((section("__libfuzzer_extra_counters"), used));

void tc_follow_lead(const struct tc_sides *sides, uint64_t key) {
  leads[tc_mix_text(key, sides->callable->name) % sizeof leads] = 1;
  tc_note_lead(sides, key);
}

void tc_clear_trails(void) {
  result_differs = false;
  *__twincall_plan.course = (struct tc_course){0};
  for (size_t i = 0; i < __twincall_plan.change_count; i++)
    __twincall_plan.changes[i].trail[TC_OLD] = __twincall_plan.changes[i].trail[TC_NEW] = 0;
}

void tc_forget_causes(void) {
  traces = traces ? traces : tc_keep(__twincall_plan.change_count + 1);
  memset(traces, 0, __twincall_plan.change_count);
  any_trace = 0;
  latest_course = 0;
  tc_clear_trails();
}

/* Records the path that the latest call took through changed code. The probes are copied only when
 * a finding is pursued or replayed, since copying would slow the search. */
static void read_course(const struct tc_sides *sides) {
  const struct tc_plan *plan = &__twincall_plan;
  const bool ran_change = plan->course->block != 0;
  if (sides->trial->sought || sides->trial->patience == TC_BY_THE_CLOCK) {
    probes_in_cause = probes_in_cause ? probes_in_cause : tc_keep(plan->probe_count + 1);
    for (size_t i = 0; (ran_change || !latest_course) && i < plan->probe_count; i++)
      probes_in_cause[i] =
          plan->probes[i] || (latest_course && probes_in_cause[i] && !(any_trace & DIFFERED_NOW));
  }
  if (ran_change)
    latest_course =
        tc_mix(tc_mix(plan->course->block, plan->course->decision), plan->course->edited_decision);
}

bool tc_probe_is_in_cause(size_t probe) {
  return probes_in_cause && probes_in_cause[probe];
}

void tc_read_trails(struct tc_sides *sides) {
  any_trace = 0;
  for (size_t i = 0; i < __twincall_plan.change_count; i++) {
    const uint64_t *trail = __twincall_plan.changes[i].trail;
    traces[i] = (traces[i] | traces[i] >> NOW_SHIFT) & (RAN_BEFORE | DIFFERED_BEFORE);
    traces[i] |=
        (trail[TC_OLD] || trail[TC_NEW] ? RAN_NOW : 0) |
        (trail[TC_OLD] && trail[TC_NEW] && trail[TC_OLD] != trail[TC_NEW] ? DIFFERED_NOW : 0);
    any_trace |= traces[i];
    if (traces[i] & DIFFERED_NOW && !tc_has_failed(&sides->state[TC_OLD].outcome))
      tc_follow_lead(sides, i);
  }
  read_course(sides);
}

/* A constructor that the patch adds is not among the changed functions, so any constructor
 * counts. */
bool tc_sides_may_differ(void) {
  return any_trace || __twincall_plan.flags & TC_STARTS_DIFFERENT ||
         tc_needs_constructing(TC_OLD) || tc_needs_constructing(TC_NEW);
}

bool tc_call_ran_change(void) {
  return any_trace & RAN_NOW;
}

static unsigned period(void) {
  return any_trace & RAN_NOW ? RAN_NOW | DIFFERED_NOW : RAN_BEFORE | DIFFERED_BEFORE;
}

uint64_t tc_functions_run(void) {
  uint64_t functions = 0;
  for (size_t i = 0; i < __twincall_plan.change_count; i++)
    functions |= (uint64_t)((traces[i] & period()) != 0) << i % MOST_CHANGES_TOLD_APART;
  return functions;
}

/* The cause is the changed functions that ran in the latest call or, if none did, before it. If
 * some of them returned different values on the two sides, it is only those. */
bool tc_is_in_cause(size_t change) {
  unsigned differed = any_trace & period() & (DIFFERED_NOW | DIFFERED_BEFORE);
  return traces[change] & (differed ? differed : period());
}

bool tc_is_note(const struct tc_judge *judge, bool is_private) {
  bool is_strict = judge->is_strict || judge->sides->callable->flags & TC_IS_STRICT;
  return judge->old_is_undefined || (is_private && !is_strict);
}

/* A private difference persists through later calls, so its note is not tied to any one target. */
bool tc_is_lasting_note(const struct tc_judge *judge, bool is_private) {
  return tc_is_note(judge, is_private) && !judge->old_is_undefined;
}

static uint32_t family_of(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity,
                          bool is_private) {
  const char *target = tc_is_lasting_note(judge, is_private) ? "" : judge->sides->callable->name;
  return (uint32_t)tc_key_of_finding(target, kind, identity) ^ tc_is_note(judge, is_private);
}

/* If the call ran changed code, the id leaves out the target, so that targets with a common changed
 * helper share one finding. A target that only reads what an earlier call left gets its own id,
 * since two getters may show two mistakes. */
uint32_t tc_id_of(const struct tc_judge *judge, const struct tc_difference *difference) {
  struct tc_sides *sides = judge->sides;
  if (tc_is_note(judge, difference->is_private))
    return family_of(judge, difference->kind, difference->identity, difference->is_private);
  bool is_shared = (any_trace & RAN_NOW || (tc_is_single() && difference->kind == TC_KIND_CRASH)) &&
                   !(sides->callable->flags & TC_IS_STRICT);
  /* One wrong link in a list or tree makes many pointers differ, so all pointers in state share an
   * id. If the result differs too, they share the result's id. */
  bool is_link = difference->is_link && difference->kind == TC_KIND_STATE &&
                 !(sides->callable->flags & TC_IS_STRICT);
  enum tc_kind kind = is_link && result_differs ? TC_KIND_RETURN : difference->kind;
  uint64_t identity = is_link ? result_identity() : difference->identity;
  uint64_t cause = 0;
  for (size_t i = 0; i < __twincall_plan.change_count; i++)
    cause += tc_is_in_cause(i) ? tc_mix_text(0, __twincall_plan.changes[i].name) : 0;
  return (uint32_t)tc_mix(tc_key_of_finding(is_shared ? "" : sides->callable->name, kind, identity),
                          cause);
}

void tc_note_kind_of_difference(const struct tc_spot *spot) {
  result_differs |= spot->kind == TC_KIND_RETURN && spot->identity == result_identity();
}

/* 0 unless the call returned a number or a pointer, and the sides plainly disagree on it. */
static uint32_t way_of_result(const struct tc_sides *sides) {
  const struct tc_type *type[TC_SIDES];
  long double number[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    type[side] = tc_target_of(tc_signature(sides, side));
    if (sides->state[side].outcome.ending != TC_RETURNED || !type[side] ||
        (!tc_is_integer(type[side]) && type[side]->kind != TC_POINTER))
      return 0;
    number[side] = tc_number_at(sides->state[side].result, type[side], 8 * type[side]->size);
    if (type[side]->kind == TC_POINTER)
      number[side] = number[side] != 0;
  }
  return number[TC_OLD] == number[TC_NEW] ? 0 : tc_way_of_numbers(type, number) | 1u << 31;
}

/* If the results differ, they decide the way in place of this difference's own values, since the
 * other places most likely show the same mistake. */
struct tc_variant tc_variant_of(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity,
                                bool is_private, uint32_t classes) {
  uint64_t way = tc_mix(identity, kind);
  if (tc_has_ways(kind) && !tc_is_note(judge, is_private)) {
    uint32_t of_result = way_of_result(judge->sides);
    way = tc_mix(of_result ? of_result : tc_mix(way, classes), latest_course);
    return tc_variant_with_options(
        judge->sides,
        (struct tc_variant){family_of(judge, kind, identity, is_private), (uint32_t)way | 1});
  }
  return (struct tc_variant){family_of(judge, kind, identity, is_private), (uint32_t)way | 1};
}

struct tc_variant tc_variant_in(const struct tc_judge *judge,
                                const struct tc_difference *difference) {
  return (struct tc_variant){
      family_of(judge, difference->kind, difference->identity, difference->is_private),
      difference->way | 1};
}
