#include "report/verdict.h"

#include "model/remarks.h"
#include "report/blind_spots.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "syntax/kinds.h"

/* Changed variables have no probes, so they are never idle. */
GHashTable *verdict_idle_functions(const Subject *subject, const Evidence *evidence) {
  GHashTable *idle = string_set_new();
  const GPtrArray *probes = subject->analysis->probes;
  FOR_EACH (const Probe *, probe, probes)
    string_set_add(idle, probe->function);
  FOR_EACH (const Probe *, probe, probes)
    if (evidence->only_replayed || evidence_has_probe(evidence, probe_index))
      g_hash_table_remove(idle, probe->function);
  return idle;
}

typedef struct {
  const Subject *subject;
  const Evidence *evidence;
  GHashTable *idle;
  GPtrArray *singles; /* the findings, one for each of their targets */
} Judge;

static char *why_nothing_was_compared(const char *name, const Counts *counts) {
  if (counts->fixed + counts->preexisting > 0)
    return g_strdup_printf("no call of %s was compared: the old side faulted on every input", name);
  if (counts->dropped > 0)
    return g_strdup_printf("no call of %s was compared: every input was dropped, by "
                           "twincall_assume, as misuse or as too slow",
                           name);
  return g_strdup_printf("no call of %s was compared", name);
}

static char *why_not_compared(const Tally *tally) {
  long long unchecked = tally->counts.inconclusive;
  return g_strdup_printf("%lld call%s of %s could not be compared: %s", unchecked,
                         plural(unchecked), tally->name, text_or_empty(tally->reason));
}

/* With one revision, a call that faults is a finding, and what no input reached is a note. */
static char *why_not_fuzzed(const Judge *judge, const Tally *tally) {
  if (tally->counts.runs == 0 && tally->counts.inconclusive > 0)
    return g_strdup_printf("no call of %s could be checked: %s", tally->name,
                           text_or_empty(tally->reason));
  return g_strdup(judge->evidence->shortfall);
}

char *verdict_why_helper_matters(const Subject *subject, const Evidence *evidence,
                                 const Tally *tally) {
  if (tally->counts.inconclusive == 0 || options_are_single(subject->options))
    return NULL;
  if (strings_contain(subject->analysis->builders, tally->name))
    return g_strdup_printf("%s builds state for the changed code, and could not be followed: %s",
                           tally->name, text_or_empty(tally->reason));
  const Target *target = analysis_target(subject->analysis, tally->name);
  if (target && target->is_helper && notes_find_kind(evidence->notes, NOTE_PRIVATE))
    return g_strdup_printf("%s may show private state that differs, and could not be followed: %s",
                           tally->name, text_or_empty(tally->reason));
  return NULL;
}

static bool reaches_a_change(const Target *target) {
  return target->reaches && target->reaches->len > 0;
}

/* Returns a reason that a longer search would not remove, and sets its cause; or returns NULL. */
static char *why_unchecked(const Judge *judge, const Target *target, const Tally *tally,
                           Cause *cause) {
  const Gap *doubt = gaps_find(judge->evidence->doubts, target->name);
  if (!doubt)
    doubt = gaps_find(judge->subject->gaps, target->name);
  bool is_unfollowed = tally->counts.inconclusive > 0;
  *cause = CAUSE_CANNOT_CALL;
  if (text_is_given(target->obstacle) && !target->is_helper)
    return g_strdup_printf("%s cannot be checked: %s", target->name, target->obstacle);
  *cause = doubt ? doubt->cause : is_unfollowed ? CAUSE_OUTSIDE_EFFECT : CAUSE_INTERRUPTED;
  if (doubt)
    return g_strdup(doubt->reason);
  if (target->is_helper)
    return verdict_why_helper_matters(judge->subject, judge->evidence, tally);
  if (options_are_single(judge->subject->options))
    return why_not_fuzzed(judge, tally);
  if (is_unfollowed)
    return why_not_compared(tally);
  if (reaches_a_change(target) && judge->evidence->shortfall)
    return g_strdup(judge->evidence->shortfall);
  *cause = CAUSE_UNREACHED;
  return blind_spot_among(judge->subject, judge->evidence, target->reaches);
}

/* The row's `unmet`. NULL if the target was compared and every change that it reaches ran. */
static GPtrArray *find_unmet(const Judge *judge, const Target *target, const Counts *counts) {
  if (options_are_single(judge->subject->options) || target->is_helper || !target->reaches ||
      target->reaches->len == 0)
    return NULL;
  g_autoptr(GPtrArray) unmet = strings_new();
  FOR_EACH (const char *, change, target->reaches)
    if (g_hash_table_contains(judge->idle, change))
      strings_add(unmet, change);
  return unmet->len > 0 || counts->runs == 0 ? g_steal_pointer(&unmet) : NULL;
}

char *verdict_why_unmet(const Row *row) {
  if (row->counts.runs == 0)
    return why_nothing_was_compared(row->name, &row->counts);
  return row->unmet->len > 0
             ? g_strdup_printf("%s changed, but never ran", (const char *)row->unmet->pdata[0])
             : NULL;
}

/* The row stays inconclusive unless it has a finding, or passes both tests. */
static void decide(const Judge *judge, const Target *target, const Tally *tally, Row *row) {
  if (row->findings->len > 0) {
    row->verdict = VERDICT_DIVERGED;
    return;
  }
  row->reason = why_unchecked(judge, target, tally, &row->cause);
  if (row->reason)
    return;
  row->unmet = find_unmet(judge, target, &row->counts);
  if (row->unmet) {
    bool only_faulted = row->counts.runs == 0 && row->counts.fixed + row->counts.preexisting > 0;
    row->reason = verdict_why_unmet(row);
    row->cause = only_faulted ? CAUSE_OLD_FAULTS : CAUSE_UNREACHED;
    return;
  }
  row->cause = CAUSE_NONE;
  row->verdict = VERDICT_PLAUSIBLE;
}

static Row *judge_target(const Judge *judge, const Target *target) {
  const Tally never_called = {.name = target->name};
  const Tally *tally = ITEMS_FIND(Tally, judge->evidence->tallies, name, target->name);
  if (!tally)
    tally = &never_called;
  Row *row = item_new(&row_type);
  text_set(&row->name, target->name);
  texts_set(&row->reaches, target->reaches);
  row->counts = tally->counts;
  row->file = target->file ? path_tidy(target->file) : NULL;
  row->line = target->line;
  row->helper = target->is_helper ? YES : NO;
  row->findings = finding_ids_in(judge->singles, target->name);
  decide(judge, target, tally, row);
  return row;
}

static void add_located_gap(const Subject *subject, const Gap *gap, GPtrArray *rows) {
  Row *row = rows_add_gap(rows, gap);
  const ChangedSymbol *change = analysis_change(subject->analysis, gap->name);
  g_autofree char *file = path_tidy(change ? change->file : gap->name);
  if (change || revision_has(subject->revisions[NEW], file)) {
    text_set(&row->file, file);
    row->line = change ? change->line : 1;
  }
}

/* The plugin lists such a function as removed, yet its callers now run the macro, unchecked. */
static void add_functions_turned_macros(const Subject *subject, GPtrArray *gaps) {
  FOR_EACH (const char *, removed, subject->analysis->removed) {
    const char *name = removed;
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

static void add_unreached_changes(const Subject *subject, GPtrArray *gaps) {
  add_functions_turned_macros(subject, gaps);
  FOR_EACH (const Gap *, gap, subject->analysis->gaps)
    gap_add(gaps, CAUSE_CANNOT_CALL, gap->name, "%s", gap->reason);
  FOR_EACH (const char *, name, subject->analysis->unreached) {
    const ChangedSymbol *change = analysis_change(subject->analysis, name);
    g_autofree char *file = path_tidy(change ? change->file : "");
    gap_add(gaps, CAUSE_CANNOT_CALL, name, "%s (%s:%lld) changed, but %s", name, file,
            change ? change->line : 0,
            subject->options->harness ? "the harness does not reach it"
                                      : "no public function reaches it; choose targets with "
                                        "--function, or list the sources");
  }
}

/* With --function or marks, the unchanged functions that set up state are no targets. So if their
 * calls could not be followed, that needs a gap of its own. */
static void add_unfollowed_builders(const Subject *subject, const Evidence *evidence,
                                    GPtrArray *gaps) {
  FOR_EACH (const Tally *, tally, evidence->tallies) {
    g_autofree char *reason = verdict_why_helper_matters(subject, evidence, tally);
    if (reason)
      gap_add(gaps, CAUSE_OUTSIDE_EFFECT, tally->name, "%s", reason);
  }
}

/* `twincall fuzz` lists a function that never ran among the notes. If none ran, that is a gap. */
static void drop_idle_rows(GPtrArray *rows, GPtrArray *gaps) {
  for (guint i = rows->len; i-- > 0;) {
    const Row *row = rows->pdata[i];
    if (row->counts.runs == 0 && row->verdict == VERDICT_PLAUSIBLE)
      g_ptr_array_remove_index(rows, i);
  }
  if (rows->len == 0)
    gap_add(gaps, CAUSE_CANNOT_CALL, "(all)", "no function ran; is any of them public?");
}

static void add_target_rows(const Judge *judge, GPtrArray *rows) {
  /* A function is listed twice if a test has #include "its_source.c". One row is enough. */
  FOR_EACH (const Target *, target, judge->subject->analysis->targets) {
    g_autoptr(Row) row = judge_target(judge, target);
    if (!items_contain(rows, row))
      g_ptr_array_add(rows, g_steal_pointer(&row));
  }
  /* A finding counts even if it is blamed on a function that was called only as set-up. */
  FOR_EACH (const Finding *, single, judge->singles)
    if (!rows_find(rows, single->seen.target))
      g_ptr_array_add(
          rows, judge_target(judge, &(Target){.name = single->seen.target, .line = NO_NUMBER}));
}

void verdict_judge_targets(const Subject *subject, const Evidence *evidence, GPtrArray *rows) {
  g_autoptr(GHashTable) idle = verdict_idle_functions(subject, evidence);
  g_autoptr(GPtrArray) singles = findings_split(evidence->findings);
  add_target_rows(&(Judge){subject, evidence, idle, singles}, rows);
  g_autoptr(GPtrArray) gaps = items_new();
  items_extend(gaps, subject->gaps);
  if (options_are_single(subject->options) && !evidence->only_replayed)
    drop_idle_rows(rows, gaps);
  else if (!subject->has_chosen_targets && !options_are_single(subject->options))
    add_unreached_changes(subject, gaps);
  add_unfollowed_builders(subject, evidence, gaps);
  FOR_EACH (const Gap *, doubt, evidence->doubts)
    if (!rows_find(rows, doubt->name))
      items_add_copy(gaps, doubt);
  FOR_EACH (const Gap *, gap, gaps)
    if (!analysis_target(subject->analysis, gap->name))
      add_located_gap(subject, gap, rows);
}
