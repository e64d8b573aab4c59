#include "report/verdict.h"

#include "report/remarks.h"
#include "support/files.h"
#include "support/terminal.h"

/* A variable has no probes; it is in play as soon as a target that reaches it runs. */
static bool never_ran(const Subject *subject, const Evidence *evidence, const char *function) {
  bool has_probes = false;
  JSON_FOR_EACH (probe, json_object_get(subject->analysis, "probes")) {
    if (!g_str_equal(json_get_text(probe, "function"), function))
      continue;
    if (evidence_has_probe(evidence, probe_index))
      return false;
    has_probes = true;
  }
  return has_probes;
}

static char *why_nothing_was_compared(const char *name, const json_t *counts) {
  json_int_t faults = json_get_number(counts, "fixed") + json_get_number(counts, "preexisting");
  if (faults > 0)
    return g_strdup_printf("no call of %s was compared: the old side faulted on every input", name);
  if (json_get_number(counts, "dropped") > 0)
    return g_strdup_printf("no call of %s was compared: twincall_assume dropped every input", name);
  return g_strdup_printf("no call of %s was compared", name);
}

static char *why_search_fell_short(const Subject *subject, const Evidence *evidence,
                                   const json_t *target, const json_t *counts) {
  const char *name = json_get_text(target, "name");
  if (evidence->shortfall)
    return g_strdup(evidence->shortfall);
  if (json_get_number(counts, "runs") == 0)
    return why_nothing_was_compared(name, counts);
  JSON_FOR_EACH (change, json_object_get(target, "reaches"))
    if (!evidence->only_replayed && never_ran(subject, evidence, json_string_value(change)))
      return g_strdup_printf("%s changed, but never ran", json_string_value(change));
  return NULL;
}

static char *why_inconclusive(const Subject *subject, const Evidence *evidence,
                              const json_t *target, const json_t *counts) {
  const char *name = json_get_text(target, "name");
  const json_t *doubt = json_find(evidence->doubts, "name", name);
  json_int_t unchecked = json_get_number(counts, "inconclusive");
  if (*json_get_text(target, "obstacle"))
    return g_strdup_printf("%s cannot be checked: %s", name, json_get_text(target, "obstacle"));
  if (doubt)
    return g_strdup(json_get_text(doubt, "reason"));
  if (unchecked > 0)
    return g_strdup_printf("%lld call%s of %s could not be compared: %s", unchecked,
                           plural(unchecked), name, json_get_text(counts, "reason"));
  if (json_array_size(json_object_get(target, "reaches")) == 0)
    return NULL;
  return why_search_fell_short(subject, evidence, target, counts);
}

static json_t *new_row(const char *name, const char *verdict, const char *reason,
                       const json_t *counts) {
  json_t *row = json_pack("{ss ss}", "name", name, "verdict", verdict);
  for (const char *const *count = target_counts; *count; count++)
    json_object_set_new(row, *count, json_integer(json_get_number(counts, *count)));
  json_object_set_new(row, "reason", json_text(reason));
  return row;
}

static json_t *judge_target(const Subject *subject, const Evidence *evidence,
                            const json_t *target) {
  const char *name = json_get_text(target, "name");
  const json_t *counts = json_find(evidence->targets, "name", name);
  bool has_finding = json_find(evidence->findings, "target", name) != NULL;
  g_autofree char *reason =
      has_finding ? NULL : why_inconclusive(subject, evidence, target, counts);
  const char *verdict = has_finding ? "diverged" : reason ? "inconclusive" : "plausible";
  json_t *row = new_row(name, verdict, reason, counts);
  json_object_set(row, "reaches", json_object_get(target, "reaches"));
  return row;
}

json_t *verdict_of_gap(const json_t *gap) {
  return new_row(json_get_text(gap, "name"), "inconclusive", json_get_text(gap, "reason"), NULL);
}

static void add_unreached_changes(const Subject *subject, json_t *gaps) {
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "unreached")) {
    const json_t *change =
        json_find(json_object_get(subject->analysis, "changed"), "name", json_string_value(name));
    g_autofree char *file = path_tidy(json_get_text(change, "file"));
    gap_add(gaps, json_string_value(name),
            "%s (%s:%lld) changed, but no public function reaches it; choose targets with "
            "--function, or list the sources",
            json_string_value(name), file, json_get_number(change, "line"));
  }
}

json_t *verdict_judge_targets(const Subject *subject, const Evidence *evidence) {
  json_t *rows = json_array();
  JSON_FOR_EACH (target, json_object_get(subject->analysis, "targets"))
    json_array_append_new(rows, judge_target(subject, evidence, target));
  /* A finding counts even if it is blamed on a function that was called only as set-up. */
  JSON_FOR_EACH (finding, evidence->findings) {
    const char *name = json_get_text(finding, "target");
    if (!json_find(rows, "name", name))
      json_array_append_new(
          rows, new_row(name, "diverged", NULL, json_find(evidence->targets, "name", name)));
  }
  g_autoptr(json_t) gaps = json_copy(subject->gaps);
  if (!subject->has_chosen_targets)
    add_unreached_changes(subject, gaps);
  JSON_FOR_EACH (doubt, evidence->doubts)
    if (!json_find(rows, "name", json_get_text(doubt, "name")))
      json_array_append(gaps, doubt);
  JSON_FOR_EACH (gap, gaps)
    json_array_append_new(rows, verdict_of_gap(gap));
  return rows;
}

const char *verdict_overall(const json_t *targets) {
  if (json_find(targets, "verdict", "diverged"))
    return "diverged";
  return json_find(targets, "verdict", "inconclusive") ? "inconclusive" : "plausible";
}
