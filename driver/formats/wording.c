#include "formats/wording.h"

#include "support/strings.h"
#include "support/terminal.h"

bool report_is_single(const json_t *report) {
  return g_str_equal(json_get_text(report, "command"), "fuzz") ||
         json_is_null(json_object_get(json_object_get(report, "configuration"), "old"));
}

static const char *headline_of(const char *kind, bool is_single) {
  static const struct {
    const char *kind;
    const char *headline;
    const char *alone; /* where there is one revision */
  } headlines[] = {
      {"return", "returns another result", NULL},
      {"state", "leaves other state", NULL},
      {"output", "gives other output", NULL},
      {"exit", "leaves in another way", "does not return"},
      {"crash", "now crashes", "crashes"},
      {"hang", "now passes the time or memory limit", "passes the time or memory limit"},
      {"leak", "now leaks", "leaks"},
      {"invariant", "now breaks an invariant", "breaks an invariant"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
    if (g_str_equal(kind, headlines[i].kind))
      return is_single && headlines[i].alone ? headlines[i].alone : headlines[i].headline;
  return "differs";
}

char *wording_headline(const json_t *report, const json_t *finding) {
  const char *configuration = json_get_text(finding, "configuration");
  return g_strdup_printf("%s %s%s%s", json_get_text(finding, "target"),
                         headline_of(json_get_text(finding, "kind"), report_is_single(report)),
                         *configuration ? " with " : "", configuration);
}

char *wording_counts(const json_t *report, const json_t *target) {
  json_int_t runs = json_get_number(target, "runs");
  json_int_t fixed = json_get_number(target, "fixed");
  json_int_t preexisting = json_get_number(target, "preexisting");
  json_int_t dropped = json_get_number(target, "dropped");
  const json_t *reaches = json_object_get(target, "reaches");
  GString *text = g_string_new(NULL);
  if (runs == 0 && !reaches)
    g_string_append(text, "not checked");
  else if (report_is_single(report))
    g_string_append_printf(text, "%lld call%s", runs, plural(runs));
  else if (runs == 0 && json_array_size(reaches) == 0)
    g_string_append(text, "reaches no changed code");
  else
    g_string_append_printf(text, "%lld call%s compared", runs, plural(runs));
  if (fixed + preexisting > 0)
    g_string_append_printf(text, "; the old side faulted on %lld (%lld fixed, %lld preexisting)",
                           fixed + preexisting, fixed, preexisting);
  if (dropped > 0)
    g_string_append_printf(text, "; %lld dropped", dropped);
  JSON_FOR_EACH (id, json_object_get(target, "findings"))
    g_string_append_printf(text, "%s %s", id_index ? "," : "; see", json_string_value(id));
  return g_string_free(text, FALSE);
}

static const char *why_nothing_ran(const json_t *report) {
  const json_t *notes = json_object_get(report, "notes");
  if (json_array_size(json_object_get(report, "changed")) > 0)
    return "no target reaches the code that changed";
  if (json_find(notes, "kind", "inactive") || json_find(notes, "kind", "skipped") ||
      json_find(notes, "kind", "unreached") || json_find(notes, "kind", "excluded"))
    return "no code changed in what was compiled; see the notes";
  if (json_find(notes, "kind", "added") || json_find(notes, "kind", "removed"))
    return "no code changed, apart from what was added or removed";
  return "no code changed";
}

char *wording_conclusion(const json_t *report) {
  json_int_t runs = json_get_number(report, "runs");
  json_int_t findings = (json_int_t)json_array_size(json_object_get(report, "findings"));
  const char *unit = g_str_equal(json_get_text(report, "command"), "run") ? "call" : "input";
  const json_t *unchecked =
      json_find(json_object_get(report, "targets"), "verdict", "inconclusive");
  if (findings > 0)
    return g_strdup_printf("%lld finding%s in %lld %s%s", findings, plural(findings), runs, unit,
                           plural(runs));
  if (unchecked)
    return g_strdup(json_get_text(unchecked, "reason"));
  if (runs == 0)
    return g_strdup(why_nothing_ran(report));
  return g_strdup_printf(
      "no %s in %lld %s%s%s. That is evidence, not proof",
      report_is_single(report) ? "fault" : "difference", runs, unit, plural(runs),
      json_array_size(json_object_get(report, "accepted")) > 0 ? ", beyond what was accepted" : "");
}

static void append_words(GString *text, const char *before, const json_t *words) {
  JSON_FOR_EACH (word, words)
    g_string_append_printf(text, "%s%s", word_index ? " " : before, json_string_value(word));
}

static void append_comparison_rules(GString *text, const json_t *configuration) {
  for (const char *const *key = WORDS("ulps", "rel_tol", "abs_tol"); *key; key++) {
    double tolerance = json_number_value(json_object_get(configuration, *key));
    if (tolerance > 0)
      g_string_append_printf(text, ", %s %g", *key, tolerance);
  }
  if (json_get_flag(configuration, "signed_zero"))
    g_string_append(text, ", signed zero");
  if (json_get_flag(configuration, "strict_state"))
    g_string_append(text, ", strict state");
  JSON_FOR_EACH (path, json_object_get(configuration, "ignore"))
    g_string_append_printf(text, ", ignoring %s", json_string_value(path));
}

static void append_budget(GString *text, const json_t *configuration) {
  json_int_t jobs = json_get_number(configuration, "jobs");
  g_string_append_printf(text, "\nseed %lld, %lld job%s, timeout %lld s, memory limit %lld MB",
                         json_get_number(configuration, "seed"), jobs, plural(jobs),
                         json_get_number(configuration, "timeout"),
                         json_get_number(configuration, "rss_limit_mb"));
  if (*json_get_text(configuration, "shard"))
    g_string_append_printf(text, ", shard %s", json_get_text(configuration, "shard"));
}

char *wording_configuration(const json_t *report) {
  const json_t *configuration = json_object_get(report, "configuration");
  json_int_t files = (json_int_t)json_array_size(json_object_get(configuration, "files"));
  GString *text = g_string_new(NULL);
  if (report_is_single(report))
    g_string_append_printf(text, "code: %s", json_get_text(configuration, "new"));
  else
    g_string_append_printf(text, "old: %s; new: %s", json_get_text(configuration, "old"),
                           json_get_text(configuration, "new"));
  if (*json_get_text(configuration, "harness"))
    g_string_append_printf(text, "\nharness: %s", json_get_text(configuration, "harness"));
  g_string_append_printf(text, "\n%lld file%s %s", files, plural(files),
                         json_get_text(configuration, "sources"));
  if (*json_get_text(configuration, "found"))
    g_string_append_printf(text, " (%s)", json_get_text(configuration, "found"));
  g_string_append_printf(text, "; %s%s", json_get_text(configuration, "compiler"),
                         json_array_size(json_object_get(configuration, "sanitizers")) > 0
                             ? " with ASan and UBSan"
                             : "");
  append_words(text, "; ", json_object_get(configuration, "cflags"));
  JSON_FOR_EACH (name, json_object_get(configuration, "further"))
    g_string_append_printf(text, "%s%s", name_index ? "; with " : "\nalso with ",
                           json_is_string(name) ? json_string_value(name) : "");
  if (*json_get_text(configuration, "build"))
    g_string_append_printf(text, "\nbuild: %s", json_get_text(configuration, "build"));
  append_words(text, "\ntests: ", json_object_get(configuration, "tests"));
  if (json_object_get(configuration, "seed"))
    append_budget(text, configuration);
  append_comparison_rules(text, configuration);
  return g_string_free(text, FALSE);
}

char *wording_fix(const json_t *fix) {
  const char *old_fault = json_get_text(fix, "old");
  const char *new_fault = json_get_text(fix, "new");
  return g_strdup_printf("%s is %s. Old: %s; new: %s", json_get_text(fix, "file"),
                         json_get_flag(fix, "is_fixed") ? "fixed" : "not fixed",
                         *old_fault ? old_fault : "runs clean",
                         *new_fault ? new_fault : "runs clean");
}

char *wording_tolerance(const json_t *tolerance) {
  GString *text = g_string_new("The values are close. This witness would pass with ");
  if (json_object_get(tolerance, "ulps"))
    g_string_append_printf(text, "--ulps %lld, ", json_get_number(tolerance, "ulps"));
  if (json_object_get(tolerance, "rel_tol"))
    g_string_append_printf(text, "--rel-tol %g or ",
                           json_number_value(json_object_get(tolerance, "rel_tol")));
  g_string_append_printf(text, "--abs-tol %g",
                         json_number_value(json_object_get(tolerance, "abs_tol")));
  return g_string_free(text, FALSE);
}
