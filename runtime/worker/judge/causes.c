/* Tells differences apart by their causes, so that an intended change does not hide an accident
 * that shows in the same place, and one change does not fill the report.
 *
 * A family is a target, a kind and a place. Once a difference of a family has been seen while some
 * changed functions ran, those explain any other where they run too. */
#include "core/registry.h"
#include "judge.h"

#include <string.h>

enum { MOST_EXPLANATIONS = 8, MOST_CHANGES_TOLD_APART = 64 };
enum trace { RAN_BEFORE = 1, DIFFERED_BEFORE = 2, RAN_NOW = 4, DIFFERED_NOW = 8, NOW_SHIFT = 2 };

struct family {
  bool is_ignored;
  size_t count;
  uint64_t explanations[MOST_EXPLANATIONS];
};

static struct tc_table positions; /* of families, plus one */
static struct tc_vector families;
static struct tc_table announced;
static uint8_t *traces; /* for each change */
static unsigned any_trace;
static bool result_differs; /* in the running call */

static uint64_t result_identity(void) {
  return tc_path_root("result", TC_KIND_RETURN).identity;
}

/* libFuzzer keeps inputs that set a new one of these, and so goes on from states that differ. */
static uint8_t leads[4096] __attribute__((section("__libfuzzer_extra_counters"), used));

static void follow_lead(const struct tc_sides *sides, uint64_t key) {
  leads[tc_mix_text(key, sides->callable->name) % sizeof leads] = 1;
  tc_note_lead(sides, key);
}

void tc_clear_trails(void) {
  result_differs = false;
  for (size_t i = 0; i < __twincall_plan.change_count; i++)
    __twincall_plan.changes[i].trail[TC_OLD] = __twincall_plan.changes[i].trail[TC_NEW] = 0;
}

void tc_forget_causes(void) {
  traces = traces ? traces : tc_keep(__twincall_plan.change_count + 1);
  memset(traces, 0, __twincall_plan.change_count);
  any_trace = 0;
  tc_clear_trails();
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
      follow_lead(sides, i);
  }
}

/* A constructor may be new, and then it is nobody's change. */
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

/* Those whose results differed, if any did. */
bool tc_is_in_cause(size_t change) {
  unsigned differed = any_trace & period() & (DIFFERED_NOW | DIFFERED_BEFORE);
  return traces[change] & (differed ? differed : period());
}

bool tc_is_note(const struct tc_judge *judge, bool is_private) {
  bool is_strict = judge->is_strict || judge->sides->callable->flags & TC_IS_STRICT;
  return judge->old_is_undefined || (is_private && !is_strict);
}

/* A private difference stays until the input ends, so it is one note whichever call comes next. */
static bool is_lasting_note(const struct tc_judge *judge, bool is_private) {
  return tc_is_note(judge, is_private) && !judge->old_is_undefined;
}

uint32_t tc_family_of(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity,
                      bool is_private) {
  const char *target = is_lasting_note(judge, is_private) ? "" : judge->sides->callable->name;
  return (uint32_t)tc_key_of_finding(target, kind, identity) ^ tc_is_note(judge, is_private);
}

/* Targets that share a changed helper share its finding. One that only reads what an earlier call
 * left has its own: two getters may show two mistakes. */
uint32_t tc_id_of(const struct tc_judge *judge, const struct tc_difference *difference) {
  struct tc_sides *sides = judge->sides;
  if (tc_is_note(judge, difference->is_private))
    return tc_family_of(judge, difference->kind, difference->identity, difference->is_private);
  bool is_shared = (any_trace & RAN_NOW || (tc_is_single() && difference->kind == TC_KIND_CRASH)) &&
                   !(sides->callable->flags & TC_IS_STRICT);
  /* One wrong link shows in every pointer around it, and goes with a result that differs too. */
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

static struct family *find(uint32_t family) {
  uint32_t position = tc_table_get(&positions, family);
  return position ? (struct family *)families.items + position - 1 : NULL;
}

static struct family *find_or_add(uint32_t family) {
  if (!find(family)) {
    *(struct family *)tc_push(&families, sizeof(struct family)) = (struct family){0};
    tc_put(&positions, family, families.count);
  }
  return find(family);
}

void tc_ignore_family(uint32_t family) {
  find_or_add(family)->is_ignored = true;
}

bool tc_is_explained(uint32_t family, uint64_t functions) {
  const struct family *known = find(family);
  for (size_t i = 0; known && i < known->count; i++)
    if (!(known->explanations[i] & ~functions))
      return true;
  return known && (known->is_ignored || known->count == MOST_EXPLANATIONS);
}

void tc_explain_family(uint32_t family, uint64_t functions) {
  struct family *known = find_or_add(family);
  if (!tc_is_explained(family, functions))
    known->explanations[known->count++] = functions;
}

bool tc_is_first_announcement(uint32_t family, uint32_t id) {
  uint64_t key = (uint64_t)family << 32 | id;
  bool is_first = !tc_table_get(&announced, key);
  tc_put(&announced, key, 1);
  return is_first;
}

static bool is_wanted(const struct tc_sides *sides, uint32_t family) {
  if (!(sides->callable->flags & TC_IS_TARGET))
    return false;
  return sides->trial->sought ? family == sides->trial->sought
                              : !tc_is_explained(family, tc_functions_run());
}

bool tc_would_want_note(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity) {
  uint32_t family = tc_family_of(judge, kind, identity, true);
  follow_lead(judge->sides, family);
  return is_wanted(judge->sides, family);
}

bool tc_wants_difference(struct tc_walk *walk, enum tc_kind kind, uint64_t identity,
                         bool is_private) {
  struct tc_judge *judge = TC_OWNER_OF(walk, struct tc_judge, walk);
  uint32_t family = tc_family_of(judge, kind, identity, is_private);
  const struct family *known = find(family);
  result_differs |= kind == TC_KIND_RETURN && identity == result_identity();
  /* What follows a difference would only be its echo. Private state may yet become visible. */
  judge->has_diverged |= !(known && known->is_ignored) && !is_lasting_note(judge, is_private);
  return is_wanted(judge->sides, family);
}
