#include "run/judge.h"

#include "model/remarks.h"
#include "run/uncompiled.h"
#include "support/strings.h"

static json_t *keys_of(json_t *table) {
  json_t *keys = json_array();
  JSON_FOR_EACH_MEMBER (key, value, table)
    json_array_append_new(keys, json_string(key));
  return keys;
}

/* By target, the set of the changes that ran in it. A constant runs with the code that uses it. */
static json_t *changes_by_target(const Ledger *ledger) {
  json_t *reached = json_object();
  JSON_FOR_EACH_MEMBER (name, counts, ledger->targets)
    json_object_set_new(reached, name, json_pack("{sb}", name, true));
  JSON_FOR_EACH_MEMBER (key, symbol, ledger->symbols) {
    JSON_FOR_EACH_MEMBER (name, unused, ledger_callers_of(ledger, symbol)) {
      json_t *changes = json_object_get(reached, name);
      if (symbol_is_changed(symbol))
        json_object_set_new(changes, json_get_text(symbol, "name"), json_true());
      JSON_FOR_EACH (constant, json_object_get(symbol, "constants"))
        json_object_set_new(changes, json_string_value(constant), json_true());
    }
  }
  return reached;
}

static json_t *list_probes(const Ledger *ledger, Evidence *evidence) {
  json_t *probes = json_array();
  g_autoptr(json_t) progress = json_pack("{s[]}", "probes");
  JSON_FOR_EACH_MEMBER (key, probe, ledger->probes) {
    if (json_object_get(ledger->ran, key))
      json_array_append_new(json_object_get(progress, "probes"),
                            json_integer((json_int_t)json_array_size(probes)));
    json_array_append(probes, probe);
  }
  evidence_add_probes(evidence, progress);
  return probes;
}

void judge_analyse(Subject *subject, const Ledger *ledger, Evidence *evidence) {
  json_t *changed = json_array();
  json_t *probes = list_probes(ledger, evidence);
  json_t *targets = json_array();
  JSON_FOR_EACH_MEMBER (key, symbol, ledger->symbols)
    if (symbol_is_changed(symbol))
      json_array_append(changed, symbol);
  g_autoptr(json_t) reached = changes_by_target(ledger);
  g_autoptr(GPtrArray) names = strings_new();
  JSON_FOR_EACH_MEMBER (name, changes, reached)
    strings_add(names, name);
  strings_sort_unique(names);
  FOR_EACH (const char *, name, names)
    json_array_append_new(targets, json_pack("{ss so}", "name", name, "reaches",
                                             keys_of(json_object_get(reached, name))));
  json_decref(subject->analysis);
  subject->analysis =
      json_pack("{so so so}", "changed", changed, "probes", probes, "targets", targets);
}

static void count_at_least_one(json_t *counts, const char *count) {
  if (json_get_number(counts, count) == 0)
    json_object_set_new(counts, count, json_integer(1));
}

/* A process that was killed has logged what happened, but not how often. */
static void add_counts(const Ledger *ledger, Evidence *evidence) {
  JSON_FOR_EACH_MEMBER (name, logged, ledger->targets) {
    json_t *counts = json_copy(logged);
    json_object_set_new(counts, "name", json_string(name));
    if (json_get_flag(counts, "unfinished"))
      gap_add(evidence->doubts, CAUSE_INTERRUPTED, name,
              "a call of %s had not ended when its program did", name);
    if (json_object_get(counts, "reason"))
      count_at_least_one(counts, "inconclusive");
    if (json_get_flag(counts, "has_run"))
      count_at_least_one(counts, "runs");
    evidence->inputs += json_get_number(counts, "runs");
    json_object_set_new(evidence->targets, name, counts);
  }
}

/* The constants that ran with their users, or as parts of constants that did. */
static json_t *constants_in_use(const Ledger *ledger) {
  json_t *used = json_object();
  for (size_t known = G_MAXSIZE; known != json_object_size(used);) {
    known = json_object_size(used);
    JSON_FOR_EACH_MEMBER (key, symbol, ledger->symbols)
      if (ledger_callers_of(ledger, symbol) ||
          (symbol_is(symbol, "changed", "constant") &&
           json_object_get(used, json_get_text(symbol, "symbol"))))
        JSON_FOR_EACH (constant, json_object_get(symbol, "constants"))
          json_object_set_new(used, json_string_value(constant), json_true());
  }
  return used;
}

static const char *why_unchecked(const Ledger *ledger, const json_t *symbol, const json_t *used) {
  if (symbol_is(symbol, "changed", "variable"))
    return "has another initial value or layout. Both sides share the new variable, so only "
           "`twincall check` can compare that";
  if (symbol_is(symbol, "changed", "constant"))
    return json_object_get(used, json_get_text(symbol, "symbol"))
               ? NULL
               : "changed, but no code that names it ran in a comparison";
  if (ledger_callers_of(ledger, symbol))
    return NULL;
  return g_str_equal(json_get_text(symbol, "symbol"), "main")
             ? "changed, and a program's main is not compared"
             : "changed, but never ran in a comparison";
}

static void note_nesting(Subject *subject, const Ledger *ledger, const json_t *symbol) {
  const char *name = json_get_text(symbol, "name");
  json_t *callers = ledger_callers_of(ledger, symbol);
  if (callers && !json_object_get(callers, name))
    note_add(subject->notes, "nested", "%s was compared as part of %s", name,
             json_object_iter_key(json_object_iter(callers)));
}

/* A target whose calls all failed has a row that says why. */
static bool has_own_reason(const Evidence *evidence, const char *name) {
  const json_t *counts = json_object_get(evidence->targets, name);
  return counts && json_get_number(counts, "runs") == 0;
}

static void name_unchecked(Subject *subject, const Ledger *ledger, const Evidence *evidence) {
  g_autoptr(json_t) used = constants_in_use(ledger);
  JSON_FOR_EACH (symbol, json_object_get(subject->analysis, "changed")) {
    const char *name = json_get_text(symbol, "name");
    const char *why = why_unchecked(ledger, symbol, used);
    if (!why)
      note_nesting(subject, ledger, symbol);
    else if (!has_own_reason(evidence, name))
      gap_add(subject->gaps, CAUSE_UNREACHED, name, "%s (%s:%lld) %s", name,
              json_get_text(symbol, "file"), json_get_number(symbol, "line"), why);
  }
  JSON_FOR_EACH_MEMBER (file, unused, ledger->effects)
    gap_add(subject->gaps, CAUSE_CANNOT_CALL, file,
            "the constructors, destructors, aliases or assembly of %s changed, which no call in a "
            "test shows; use `twincall check`",
            file);
  for (char **name = subject->options->functions; name && *name; name++)
    if (!json_object_get(ledger->named, *name))
      gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, *name,
              "--function %s: the build compiled no such function", *name);
}

void judge_run(Subject *subject, const Ledger *ledger, Evidence *evidence) {
  add_counts(ledger, evidence);
  if (ledger->is_damaged)
    gap_add(subject->gaps, CAUSE_INTERRUPTED, "the log",
            "some of what the tests logged is damaged or lost; is the disk full?");
  name_unchecked(subject, ledger, evidence);
  find_uncompiled_functions(subject, ledger);
}
