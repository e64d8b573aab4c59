#include "report/verdict.h"

#include "model/remarks.h"
#include "report/blind_spots.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "syntax/kinds.h"
#include "triage/explain.h"

/* A variable has no probes; it is in play as soon as a target that reaches it runs. */
GHashTable *verdict_idle_functions(const Subject *subject, const Evidence *evidence) {
  GHashTable *idle = string_set_new();
  const json_t *probes = json_object_get(subject->analysis, "probes");
  JSON_FOR_EACH (probe, probes)
    string_set_add(idle, json_get_text(probe, "function"));
  JSON_FOR_EACH (probe, probes)
    if (evidence->only_replayed || evidence_has_probe(evidence, probe_index))
      g_hash_table_remove(idle, json_get_text(probe, "function"));
  return idle;
}

typedef struct {
  const Subject *subject;
  const Evidence *evidence;
  GHashTable *idle;
  json_t *sightings; /* of the findings */
} Judge;

static char *why_nothing_was_compared(const char *name, const json_t *counts) {
  json_int_t faults = json_get_number(counts, "fixed") + json_get_number(counts, "preexisting");
  if (faults > 0)
    return g_strdup_printf("no call of %s was compared: the old side faulted on every input", name);
  if (json_get_number(counts, "dropped") > 0)
    return g_strdup_printf("no call of %s was compared: every input was dropped, by "
                           "twincall_assume, as misuse or as too slow",
                           name);
  return g_strdup_printf("no call of %s was compared", name);
}

static char *why_not_compared(const char *name, const json_t *counts) {
  json_int_t unchecked = json_get_number(counts, "inconclusive");
  return g_strdup_printf("%lld call%s of %s could not be compared: %s", unchecked,
                         plural(unchecked), name, json_get_text(counts, "reason"));
}

/* With one revision, a call that faults is a finding, and what no input reached is a note. */
static char *why_not_fuzzed(const Judge *judge, const char *name, const json_t *counts) {
  if (json_get_number(counts, "runs") == 0 && json_get_number(counts, "inconclusive") > 0)
    return g_strdup_printf("no call of %s could be checked: %s", name,
                           json_get_text(counts, "reason"));
  return g_strdup(judge->evidence->shortfall);
}

char *verdict_why_helper_matters(const Subject *subject, const Evidence *evidence,
                                 const json_t *counts) {
  const char *name = json_get_text(counts, "name");
  if (json_get_number(counts, "inconclusive") == 0 || options_are_single(subject->options))
    return NULL;
  if (json_has_text(json_object_get(subject->analysis, "builders"), name))
    return g_strdup_printf("%s builds state for the changed code, and could not be followed: %s",
                           name, json_get_text(counts, "reason"));
  const json_t *target = json_find(json_object_get(subject->analysis, "targets"), "name", name);
  if (json_get_flag(target, "is_helper") && json_find(evidence->notes, "kind", "private"))
    return g_strdup_printf("%s may show private state that differs, and could not be followed: %s",
                           name, json_get_text(counts, "reason"));
  return NULL;
}

/* The reasons that a longer search would not remove. `cause` gets the word for the one returned. */
static char *why_unchecked(const Judge *judge, const json_t *target, const json_t *counts,
                           const char **cause) {
  const char *name = json_get_text(target, "name");
  const json_t *doubt = json_find(judge->evidence->doubts, "name", name);
  if (!doubt)
    doubt = json_find(judge->subject->gaps, "name", name);
  bool is_helper = json_get_flag(target, "is_helper");
  bool is_unfollowed = json_get_number(counts, "inconclusive") > 0;
  *cause = cause_name(CAUSE_CANNOT_CALL);
  if (*json_get_text(target, "obstacle") && !is_helper)
    return g_strdup_printf("%s cannot be checked: %s", name, json_get_text(target, "obstacle"));
  *cause = doubt ? json_get_text(doubt, "cause")
                 : cause_name(is_unfollowed ? CAUSE_OUTSIDE_EFFECT : CAUSE_INTERRUPTED);
  if (doubt)
    return g_strdup(json_get_text(doubt, "reason"));
  if (is_helper)
    return verdict_why_helper_matters(judge->subject, judge->evidence, counts);
  if (options_are_single(judge->subject->options))
    return why_not_fuzzed(judge, name, counts);
  if (is_unfollowed)
    return why_not_compared(name, counts);
  const json_t *reaches = json_object_get(target, "reaches");
  if (json_array_size(reaches) > 0 && judge->evidence->shortfall)
    return g_strdup(judge->evidence->shortfall);
  *cause = cause_name(CAUSE_UNREACHED);
  return blind_spot_among(judge->subject, judge->evidence, reaches);
}

/* What the search has yet to reach: changed functions, or NULL if it is not for want of searching.
 */
static json_t *find_unmet(const Judge *judge, const json_t *target, const json_t *counts) {
  const json_t *reaches = json_object_get(target, "reaches");
  if (options_are_single(judge->subject->options) || json_get_flag(target, "is_helper") ||
      json_array_size(reaches) == 0)
    return NULL;
  g_autoptr(json_t) unmet = json_array();
  JSON_FOR_EACH (change, reaches)
    if (g_hash_table_contains(judge->idle, json_string_value(change)))
      json_array_append(unmet, change);
  return json_array_size(unmet) > 0 || json_get_number(counts, "runs") == 0
             ? g_steal_pointer(&unmet)
             : NULL;
}

char *verdict_why_unmet(const json_t *row) {
  const char *idle = json_string_value(json_array_get(json_object_get(row, "unmet"), 0));
  if (json_get_number(row, "runs") == 0)
    return why_nothing_was_compared(json_get_text(row, "name"), row);
  return idle ? g_strdup_printf("%s changed, but never ran", idle) : NULL;
}

static json_t *new_row(const char *name, const char *verdict, const char *reason,
                       const json_t *counts) {
  json_t *row = json_pack("{ss ss}", "name", name, "verdict", verdict);
  for (const char *const *count = target_counts; *count; count++)
    json_object_set_new(row, *count, json_integer(json_get_number(counts, *count)));
  json_object_set_new(row, "reason", json_text(reason));
  return row;
}

static json_t *judge_target(const Judge *judge, const json_t *target) {
  const char *name = json_get_text(target, "name");
  const json_t *counts = json_object_get(judge->evidence->targets, name);
  json_t *ids = finding_ids_in(judge->sightings, name);
  bool has_finding = json_array_size(ids) > 0;
  const char *cause = NULL;
  g_autofree char *reason = has_finding ? NULL : why_unchecked(judge, target, counts, &cause);
  json_t *unmet = has_finding || reason ? NULL : find_unmet(judge, target, counts);
  json_t *row = new_row(name,
                        has_finding       ? "diverged"
                        : reason || unmet ? "inconclusive"
                                          : "plausible",
                        reason, counts);
  json_copy_members(row, target, WORDS("reaches", "line"));
  g_autofree char *file = path_tidy(json_get_text(target, "file"));
  if (json_object_get(target, "file"))
    json_object_set_new(row, "file", json_string(file));
  json_object_update_new(
      row, json_pack("{sb so}", "is_helper", json_get_flag(target, "is_helper"), "findings", ids));
  if (unmet) {
    json_object_set_new(row, "unmet", unmet);
    g_autofree char *why = verdict_why_unmet(row);
    json_object_set_new(row, "reason", json_text(why));
    bool only_faulted = json_get_number(row, "runs") == 0 &&
                        json_get_number(row, "fixed") + json_get_number(row, "preexisting") > 0;
    cause = cause_name(only_faulted ? CAUSE_OLD_FAULTS : CAUSE_UNREACHED);
  }
  if (reason || unmet)
    json_object_set_new(row, "cause", json_string(cause));
  return row;
}

json_t *verdict_of_gap(const json_t *gap) {
  json_t *row =
      new_row(json_get_text(gap, "name"), "inconclusive", json_get_text(gap, "reason"), NULL);
  json_copy_members(row, gap, WORDS("cause"));
  return row;
}

static json_t *located_row_of_gap(const Subject *subject, const json_t *gap) {
  json_t *row = verdict_of_gap(gap);
  const char *name = json_get_text(gap, "name");
  const json_t *change = json_find(json_object_get(subject->analysis, "changed"), "name", name);
  g_autofree char *file = path_tidy(change ? json_get_text(change, "file") : name);
  if (change || revision_has(subject->revisions[NEW], file))
    json_object_update_new(row, json_pack("{ss sI}", "file", file, "line",
                                          change ? json_get_number(change, "line") : 1));
  return row;
}

/* Its callers still compile, so it was not simply removed. */
static void add_functions_turned_macros(const Subject *subject, json_t *gaps) {
  JSON_FOR_EACH (removed, json_object_get(subject->analysis, "removed")) {
    const char *name = json_string_value(removed);
    FOR_EACH (const char *, path, subject->changed_files)
      if (is_header(path) &&
          g_hash_table_contains(revision_outline(subject->revisions[NEW], path)->macros, name) &&
          g_hash_table_contains(revision_outline(subject->revisions[OLD], path)->declarations,
                                name))
        gap_add(gaps, CAUSE_CANNOT_CALL, name,
                "%s was a function and is a macro now, so the two were not compared; name a "
                "function that uses it with --function",
                name);
  }
}

static void add_unreached_changes(const Subject *subject, json_t *gaps) {
  add_functions_turned_macros(subject, gaps);
  JSON_FOR_EACH (gap, json_object_get(subject->analysis, "gaps"))
    gap_add(gaps, CAUSE_CANNOT_CALL, json_get_text(gap, "name"), "%s",
            json_get_text(gap, "reason"));
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "unreached")) {
    const json_t *change =
        json_find(json_object_get(subject->analysis, "changed"), "name", json_string_value(name));
    g_autofree char *file = path_tidy(json_get_text(change, "file"));
    gap_add(gaps, CAUSE_CANNOT_CALL, json_string_value(name), "%s (%s:%lld) changed, but %s",
            json_string_value(name), file, json_get_number(change, "line"),
            subject->options->harness ? "the harness does not reach it"
                                      : "no public function reaches it; choose targets with "
                                        "--function, or list the sources");
  }
}

/* Beside chosen targets, the functions that set up state have no rows of their own. */
static void add_unfollowed_builders(const Subject *subject, const Evidence *evidence,
                                    json_t *gaps) {
  JSON_FOR_EACH_MEMBER (name, counts, evidence->targets) {
    g_autofree char *reason = verdict_why_helper_matters(subject, evidence, counts);
    if (reason)
      gap_add(gaps, CAUSE_OUTSIDE_EFFECT, name, "%s", reason);
  }
}

/* With one revision, a function that never ran is a note and no target; but something must run. */
static void drop_idle_rows(json_t *rows, json_t *gaps) {
  for (size_t i = json_array_size(rows); i-- > 0;) {
    const json_t *row = json_array_get(rows, i);
    if (json_get_number(row, "runs") == 0 &&
        g_str_equal(json_get_text(row, "verdict"), "plausible"))
      json_array_remove(rows, i);
  }
  if (json_array_size(rows) == 0)
    gap_add(gaps, CAUSE_CANNOT_CALL, "(all)", "no function ran; is any of them public?");
}

/* A test that includes a source has its functions a second time. The worker counts them by name. */
static void add_row(json_t *rows, json_t *by_name, json_t *row) {
  const json_t *twin = json_object_get(by_name, json_get_text(row, "name"));
  if (!json_equal(twin, row))
    json_array_append(rows, row);
  json_object_set_new(by_name, json_get_text(row, "name"), row);
}

json_t *verdict_judge_targets(const Subject *subject, const Evidence *evidence) {
  g_autoptr(GHashTable) idle = verdict_idle_functions(subject, evidence);
  g_autoptr(json_t) sightings = findings_sightings(evidence->findings);
  Judge judge = {subject, evidence, idle, sightings};
  json_t *rows = json_array();
  g_autoptr(json_t) by_name = json_object();
  JSON_FOR_EACH (target, json_object_get(subject->analysis, "targets"))
    add_row(rows, by_name, judge_target(&judge, target));
  /* A finding counts even if it is blamed on a function that was called only as set-up. */
  JSON_FOR_EACH (sighting, sightings) {
    g_autoptr(json_t) target = json_pack("{ss}", "name", json_get_text(sighting, "target"));
    if (!json_find(rows, "name", json_get_text(target, "name")))
      json_array_append_new(rows, judge_target(&judge, target));
  }
  g_autoptr(json_t) gaps = json_copy(subject->gaps);
  if (options_are_single(subject->options) && !evidence->only_replayed)
    drop_idle_rows(rows, gaps);
  else if (!subject->has_chosen_targets && !options_are_single(subject->options))
    add_unreached_changes(subject, gaps);
  add_unfollowed_builders(subject, evidence, gaps);
  JSON_FOR_EACH (doubt, evidence->doubts)
    if (!json_find(rows, "name", json_get_text(doubt, "name")))
      json_array_append(gaps, doubt);
  JSON_FOR_EACH (gap, gaps)
    if (!json_find(json_object_get(subject->analysis, "targets"), "name",
                   json_get_text(gap, "name")))
      json_array_append_new(rows, located_row_of_gap(subject, gap));
  return rows;
}

const char *verdict_overall(const json_t *targets) {
  if (json_find(targets, "verdict", "diverged"))
    return "diverged";
  return json_find(targets, "verdict", "inconclusive") ? "inconclusive" : "plausible";
}
