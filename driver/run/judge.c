#include "run/judge.h"

#include "model/remarks.h"
#include "run/uncompiled.h"
#include "support/strings.h"

static const char damaged_log[] =
    "some of what the tests logged is damaged or lost; is the disk full?";

/* By target, the set of the changes that ran in it. A constant runs with the code that uses it. */
static json_t *changes_by_target(const Ledger *ledger) {
  json_t *reached = json_object();
  FOR_EACH (const Tally *, tally, ledger->tallies)
    json_object_set_new(reached, tally->name, json_pack("{sb}", tally->name, true));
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

static void list_probes(const Ledger *ledger, Analysis *analysis, Evidence *evidence) {
  JSON_FOR_EACH_MEMBER (key, logged, ledger->probes) {
    Probe *probe = item_from_json(&probe_type, logged, NULL);
    if (!probe) {
      gap_add(evidence->doubts, CAUSE_INTERRUPTED, "the log", "%s", damaged_log);
      continue;
    }
    if (json_object_get(ledger->ran, key))
      evidence_add_probe(evidence, analysis->probes->len);
    g_ptr_array_add(analysis->probes, probe);
  }
}

static void list_changes(const Ledger *ledger, Analysis *analysis) {
  JSON_FOR_EACH_MEMBER (key, symbol, ledger->symbols) {
    if (!symbol_is_changed(symbol))
      continue;
    ChangedSymbol *change = items_add_new(analysis->changed, &changed_symbol_type);
    text_set(&change->name, json_get_text(symbol, "name"));
    text_set(&change->file, json_get_text(symbol, "file"));
    text_set(&change->symbol, json_get_text(symbol, "symbol"));
    change->line = json_get_number(symbol, "line");
  }
}

static void list_targets(const Ledger *ledger, Analysis *analysis) {
  g_autoptr(json_t) reached = changes_by_target(ledger);
  g_autoptr(GPtrArray) names = strings_new();
  FOR_EACH (const Tally *, tally, ledger->tallies)
    strings_add(names, tally->name);
  strings_sort_unique(names);
  FOR_EACH (const char *, name, names) {
    Target *target = items_add_new(analysis->targets, &target_type);
    text_set(&target->name, name);
    JSON_FOR_EACH_MEMBER (change, unused, json_object_get(reached, name))
      strings_add(target->reaches, change);
  }
}

void judge_analyse(Subject *subject, const Ledger *ledger, Evidence *evidence) {
  item_free(subject->analysis);
  subject->analysis = item_new(&analysis_type);
  list_probes(ledger, subject->analysis, evidence);
  list_changes(ledger, subject->analysis);
  list_targets(ledger, subject->analysis);
}

/* A process that was killed has logged that something happened, but not how often. That counts as
 * once. */
static void add_counts(const Ledger *ledger, Evidence *evidence) {
  FOR_EACH (const Tally *, logged, ledger->tallies) {
    Tally *tally = items_add_copy(evidence->tallies, logged);
    if (g_hash_table_contains(ledger->unfinished, tally->name))
      gap_add(evidence->doubts, CAUSE_INTERRUPTED, tally->name,
              "a call of %s had not ended when its program did", tally->name);
    if (tally->reason)
      tally->counts.inconclusive = MAX(tally->counts.inconclusive, 1);
    if (g_hash_table_contains(ledger->compared, tally->name))
      tally->counts.runs = MAX(tally->counts.runs, 1);
    evidence->inputs += tally->counts.runs;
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
    note_add(subject->notes, NOTE_NESTED, "%s was compared as part of %s", name,
             json_object_iter_key(json_object_iter(callers)));
}

/* A target whose calls all failed has a row that says why. */
static bool has_own_reason(const Evidence *evidence, const char *name) {
  const Tally *tally = ITEMS_FIND(Tally, evidence->tallies, name, name);
  return tally && tally->counts.runs == 0;
}

static void name_unchecked(Subject *subject, const Ledger *ledger, const Evidence *evidence) {
  g_autoptr(json_t) used = constants_in_use(ledger);
  JSON_FOR_EACH_MEMBER (key, symbol, ledger->symbols) {
    if (!symbol_is_changed(symbol))
      continue;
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
    gap_add(subject->gaps, CAUSE_INTERRUPTED, "the log", "%s", damaged_log);
  name_unchecked(subject, ledger, evidence);
  find_uncompiled_functions(subject, ledger);
}
