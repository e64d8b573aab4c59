#include "run/judge.h"

#include "model/remarks.h"
#include "run/uncompiled.h"
#include "support/strings.h"

static const char damaged_log[] =
    "some of what the tests logged is damaged or lost; is the disk full?";

static void list_probes(const Ledger *ledger, Analysis *analysis, Evidence *evidence) {
  FOR_EACH (const Probe *, probe, ledger->probes) {
    if (ledger_targets_of_probe(ledger, probe->key)->len > 0)
      evidence_add_probe(evidence, probe_index);
    items_add_copy(analysis->probes, probe);
  }
}

static void list_changes(const Ledger *ledger, Analysis *analysis) {
  FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols) {
    if (symbol->state != SYMBOL_CHANGED)
      continue;
    ChangedSymbol *change = items_add_new(analysis->changed, &changed_symbol_type);
    text_set(&change->name, symbol->name);
    text_set(&change->file, symbol->file);
    text_set(&change->symbol, symbol->symbol);
    change->line = symbol->line;
  }
}

/* A target reaches the changed functions that ran in it, and the changed constants that they name.
 */
static void add_reaches(const Ledger *ledger, const LoggedSymbol *symbol, Analysis *analysis) {
  const GPtrArray *callers = ledger_callers_of(ledger, symbol);
  FOR_EACH (const char *, name, callers) {
    Target *target = ITEMS_FIND(Target, analysis->targets, name, name);
    if (symbol->state == SYMBOL_CHANGED)
      strings_add_once(target->reaches, symbol->name);
    FOR_EACH (const char *, constant, symbol->constants)
      strings_add_once(target->reaches, constant);
  }
}

static void list_targets(const Ledger *ledger, Analysis *analysis) {
  g_autoptr(GPtrArray) names = strings_new();
  FOR_EACH (const Tally *, tally, ledger->tallies)
    strings_add(names, tally->name);
  strings_sort_unique(names);
  FOR_EACH (const char *, name, names) {
    Target *target = items_add_new(analysis->targets, &target_type);
    text_set(&target->name, name);
    strings_add(target->reaches, name);
  }
  FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols)
    add_reaches(ledger, symbol, analysis);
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
    if (g_hash_table_contains(ledger->compared, tally->name) && tally->counts.fixed == 0)
      tally->counts.runs = MAX(tally->counts.runs, 1);
    evidence->inputs += tally->counts.runs;
  }
}

/* The changed constants that a compared function names, directly or through other such constants.
 */
static GHashTable *constants_in_use(const Ledger *ledger) {
  GHashTable *used = string_set_new();
  for (guint known = G_MAXUINT; known != g_hash_table_size(used);) {
    known = g_hash_table_size(used);
    FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols)
      if (ledger_callers_of(ledger, symbol)->len > 0 ||
          (symbol_is(symbol, SYMBOL_CHANGED, SYMBOL_CONSTANT) &&
           g_hash_table_contains(used, symbol->symbol)))
        FOR_EACH (const char *, constant, symbol->constants)
          string_set_add(used, constant);
  }
  return used;
}

static const char *why_unchecked(const Ledger *ledger, const LoggedSymbol *symbol,
                                 GHashTable *used) {
  if (symbol_is(symbol, SYMBOL_CHANGED, SYMBOL_VARIABLE))
    return "has another initial value or layout. Both sides share the new variable, so only "
           "`twincall check` can compare that";
  if (symbol_is(symbol, SYMBOL_CHANGED, SYMBOL_CONSTANT))
    return g_hash_table_contains(used, symbol->symbol)
               ? NULL
               : "changed, but no code that names it ran in a comparison";
  if (ledger_callers_of(ledger, symbol)->len > 0)
    return NULL;
  return g_str_equal(symbol->symbol, "main") ? "changed, and a program's main is not compared"
                                             : "changed, but never ran in a comparison";
}

static void note_nesting(Subject *subject, const Ledger *ledger, const LoggedSymbol *symbol) {
  const char *name = symbol->name;
  const GPtrArray *callers = ledger_callers_of(ledger, symbol);
  if (callers->len > 0 && !strings_contain(callers, name))
    note_add(subject->notes, NOTE_NESTED, "%s was compared as part of %s", name,
             (const char *)callers->pdata[0]);
}

/* If no call of a target could be compared, its own row of the report already says why. */
static bool has_own_reason(const Evidence *evidence, const char *name) {
  const Tally *tally = ITEMS_FIND(Tally, evidence->tallies, name, name);
  return tally && tally->counts.runs == 0;
}

static void name_unchecked(Subject *subject, const Ledger *ledger, const Evidence *evidence) {
  g_autoptr(GHashTable) used = constants_in_use(ledger);
  FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols) {
    if (symbol->state != SYMBOL_CHANGED)
      continue;
    const char *name = symbol->name;
    const char *why = why_unchecked(ledger, symbol, used);
    if (!why)
      note_nesting(subject, ledger, symbol);
    else if (!has_own_reason(evidence, name))
      gap_add(subject->gaps, CAUSE_UNREACHED, name, "%s (%s:%lld) %s", name, symbol->file,
              symbol->line, why);
  }
  FOR_EACH (const char *, file, ledger->effects)
    gap_add(subject->gaps, CAUSE_CANNOT_CALL, file,
            "the constructors, destructors, aliases, attributes or assembly of %s changed, which "
            "no call in a "
            "test shows; use `twincall check`",
            file);
  for (char **name = subject->options->functions; name && *name; name++)
    if (!g_hash_table_contains(ledger->named, *name))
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
