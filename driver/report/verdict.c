#include "report/verdict.h"

#include "model/remarks.h"
#include "report/accounts.h"
#include "report/obstacles.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "syntax/kinds.h"

/* A change that has no probes is never idle. */
GHashTable *verdict_idle_functions(const Subject *subject, const Evidence *evidence) {
  GHashTable *idle = string_set_new();
  const GPtrArray *probes = subject->analysis->probes;
  FOR_EACH (const Probe *, probe, probes)
    if (!probe->is_old)
      string_set_add(idle, probe->function);
  FOR_EACH (const Probe *, probe, probes)
    if (evidence->only_replayed || evidence_has_probe(evidence, probe_index))
      g_hash_table_remove(idle, probe->function);
  return idle;
}

typedef struct {
  const Subject *subject;
  const Evidence *evidence;
  const GPtrArray *accounts; /* or NULL */
  GHashTable *idle;          /* the changes that did not run, or not in full */
  GHashTable *probed;        /* the changes that have probes */
  /* The changes without probes that went unchecked; see find_unwatched. */
  GHashTable *unwatched;
  GPtrArray *singles; /* the findings, one for each of their targets */
} Judge;

/* For `twincall fuzz`, where a fault is a finding and unreached code only a note. A target is
 * inconclusive only if none of its calls could be checked, or if the search was cut short. */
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
  if (tally->counts.runs == 0 && strings_contain(subject->analysis->builders, tally->name))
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

/* A gap that the driver or the plugin found before the search. If the user chose the targets, the
 * plugin's gaps are only notes and do not count. */
static const Gap *find_known_gap(const Subject *subject, const char *name) {
  const Gap *gap = gaps_find(subject->gaps, name);
  return gap || subject->has_chosen_targets ? gap : gaps_find(subject->analysis->gaps, name);
}

/* Returns a reason that a longer search would not remove, and sets its cause; or returns NULL. */
static char *why_unchecked(const Judge *judge, const Target *target, const Tally *tally,
                           Cause *cause) {
  const Gap *doubt = gaps_find(judge->evidence->doubts, target->name);
  if (!doubt)
    doubt = find_known_gap(judge->subject, target->name);
  bool is_unfollowed = tally->counts.inconclusive > 0;
  *cause = CAUSE_CANNOT_CALL;
  if (text_is_given(target->obstacle) && !target->is_helper)
    return why_uncallable(target);
  *cause = doubt           ? doubt->cause
           : is_unfollowed ? cause_of_unchecked_calls(tally)
                           : CAUSE_INTERRUPTED;
  if (doubt)
    return g_strdup(doubt->reason);
  if (target->is_helper)
    return verdict_why_helper_matters(judge->subject, judge->evidence, tally);
  if (options_are_single(judge->subject->options))
    return why_not_fuzzed(judge, tally);
  if (is_unfollowed)
    return why_not_compared(tally);
  return reaches_a_change(target) ? g_strdup(judge->evidence->shortfall) : NULL;
}

/* Whether this target's inconclusive calls may hide a difference, even if every changed line ran in
 * other calls. Such a call is harmless only if it was abandoned on the old side, and any changed
 * code that it had run is also run by a target that can always be followed. */
static bool may_hide_change(const Judge *judge, const Tally *tally) {
  long long harmless = 0;
  FOR_EACH (const Loss *, loss, judge->evidence->losses) {
    if (!g_str_equal(loss->target, tally->name))
      continue;
    harmless += loss->calls;
    for (guint i = 0; i < loss->probes->len; i++) {
      const Probe *probe =
          analysis_probe(judge->subject->analysis, g_array_index(loss->probes, long long, i));
      if (probe && probe_is_of_patch(judge->subject, probe))
        return true;
    }
  }
  return tally->counts.inconclusive > harmless;
}

/* Whether this inconclusive target can be left out of the verdict; see Row.is_aside. */
static bool can_stand_aside(const Judge *judge, const Target *target, const Tally *tally) {
  if (!judge->accounts || target->is_helper || !target->reaches || judge->evidence->shortfall ||
      gaps_find(judge->evidence->doubts, target->name) ||
      find_known_gap(judge->subject, target->name) || may_hide_change(judge, tally))
    return false;
  FOR_EACH (const char *, change, target->reaches)
    if (g_hash_table_contains(judge->unwatched, change))
      return false;
  bool is_unfollowed = text_is_given(target->obstacle) || tally->counts.inconclusive > 0;
  return !is_unfollowed || !notes_find_kind(judge->evidence->notes, NOTE_PRIVATE);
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

char *verdict_why_unmet(const Row *row, const GPtrArray *accounts) {
  if (row->counts.runs == 0)
    return why_nothing_was_compared(row->name, &row->counts);
  if (row->unmet->len == 0)
    return NULL;
  const Account *line = accounts_find_open(accounts, row->unmet->pdata[0]);
  return line ? g_strdup(line->reason)
              : g_strdup_printf("%s changed, but never ran", (const char *)row->unmet->pdata[0]);
}

static Cause cause_of_unmet(const Row *row, const GPtrArray *accounts) {
  if (row->counts.runs == 0)
    return row->counts.fixed + row->counts.preexisting > 0 ? CAUSE_OLD_FAULTS : CAUSE_UNREACHED;
  const Account *line = accounts_find_open(accounts, row->unmet->pdata[0]);
  return line ? line->cause : CAUSE_UNREACHED;
}

/* The row stays inconclusive unless it has a finding, the patch is proved, or neither why_unchecked
 * nor find_unmet has an objection. */
static void decide(const Judge *judge, const Target *target, const Tally *tally, Row *row) {
  if (row->findings->len > 0) {
    row->verdict = VERDICT_DIVERGED;
    return;
  }
  if (judge->evidence->is_proved && !gaps_find(judge->evidence->doubts, target->name) &&
      !find_known_gap(judge->subject, target->name)) {
    row_clear(row);
    return;
  }
  row->reason = why_unchecked(judge, target, tally, &row->cause);
  row->unmet = row->reason ? NULL : find_unmet(judge, target, &row->counts);
  if (row->unmet) {
    row->reason = verdict_why_unmet(row, judge->accounts);
    row->cause = cause_of_unmet(row, judge->accounts);
  }
  if (row->reason)
    row->is_aside = can_stand_aside(judge, target, tally);
  else
    row_clear(row);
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

/* Adds the gap as a row with a file and line. A gap that only says that a function was not reached
 * is set aside, since the accounts already list its changed lines. */
static void add_located_gap(const Judge *judge, const Gap *gap, GPtrArray *rows) {
  const Subject *subject = judge->subject;
  Row *row = rows_add_gap(rows, gap);
  row->is_aside =
      judge->accounts && g_hash_table_contains(judge->probed, gap->name) &&
      (gap->cause == CAUSE_UNREACHED ||
       (strings_contain(subject->analysis->unreached, gap->name) &&
        !gaps_find(subject->gaps, gap->name) && !gaps_find(subject->analysis->gaps, gap->name)));
  const ChangedSymbol *change = analysis_change(subject->analysis, gap->name);
  g_autofree char *file = path_tidy(change ? change->file : gap->name);
  if (change || revision_has(subject->revisions[NEW], file)) {
    text_set(&row->file, file);
    row->line = change ? change->line : 1;
  }
}

/* Adds a gap for each function that became a macro. The plugin sees it only as removed, but its
 * callers now run the macro, which was never compared with it. */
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
    g_autofree char *reason = why_no_target_reaches(subject, name);
    gap_add(gaps, CAUSE_CANNOT_CALL, name, "%s", reason);
  }
}

/* With --function or marks, the unchanged functions that set up state are no targets. So if their
 * calls could not be followed, that needs a gap of its own. */
static void add_unfollowed_builders(const Subject *subject, const Evidence *evidence,
                                    GPtrArray *gaps) {
  FOR_EACH (const Tally *, tally, evidence->tallies) {
    g_autofree char *reason = verdict_why_helper_matters(subject, evidence, tally);
    if (reason)
      gap_add(gaps, cause_of_unchecked_calls(tally), tally->name, "%s", reason);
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
  g_autoptr(GHashTable) names = string_set_new();
  FOR_EACH (const Target *, target, judge->subject->analysis->targets) {
    g_autoptr(Row) row = judge_target(judge, target);
    if (g_hash_table_add(names, g_strdup(target->name)) || !items_contain(rows, row))
      g_ptr_array_add(rows, g_steal_pointer(&row));
  }
  /* A finding counts even if it is blamed on a function that was called only as set-up. */
  FOR_EACH (const Finding *, single, judge->singles)
    if (!rows_find(rows, single->seen.target))
      g_ptr_array_add(
          rows, judge_target(judge, &(Target){.name = single->seen.target, .line = NO_NUMBER}));
}

static GHashTable *changes_with_open_lines(const GPtrArray *accounts) {
  GHashTable *changes = string_set_new();
  FOR_EACH (const Account *, line, accounts)
    if (line->status == ACCOUNT_OPEN)
      FOR_EACH (const char *, change, line->changes)
        string_set_add(changes, change);
  return changes;
}

/* A change without probes cannot be seen to run. It counts as checked only if some target that
 * reaches it was called and had no inconclusive call. Returns the others. */
static GHashTable *find_unwatched(const Subject *subject, const Evidence *evidence,
                                  GHashTable *probed) {
  GHashTable *unwatched = string_set_new();
  FOR_EACH (const ChangedSymbol *, change, subject->analysis->changed)
    if (!g_hash_table_contains(probed, change->name))
      string_set_add(unwatched, change->name);
  FOR_EACH (const Tally *, tally, evidence->tallies) {
    const Target *target = analysis_target(subject->analysis, tally->name);
    if (target && tally->counts.runs > 0 && tally->counts.inconclusive == 0)
      FOR_EACH (const char *, change, target->reaches)
        g_hash_table_remove(unwatched, change);
  }
  return unwatched;
}

void verdict_judge_targets(const Subject *subject, const Evidence *evidence,
                           const GPtrArray *accounts, GPtrArray *rows) {
  g_autoptr(GHashTable) idle =
      accounts ? changes_with_open_lines(accounts) : verdict_idle_functions(subject, evidence);
  g_autoptr(GHashTable) probed = string_set_new();
  FOR_EACH (const Probe *, probe, subject->analysis->probes)
    string_set_add(probed, probe->function);
  g_autoptr(GHashTable) unwatched = find_unwatched(subject, evidence, probed);
  g_autoptr(GPtrArray) singles = findings_split(evidence->findings);
  const Judge judge = {subject, evidence, accounts, idle, probed, unwatched, singles};
  add_target_rows(&judge, rows);
  g_autoptr(GPtrArray) gaps = items_new();
  items_extend(gaps, subject->gaps);
  if (options_are_single(subject->options) && !evidence->only_replayed)
    drop_idle_rows(rows, gaps);
  else if (!subject->has_chosen_targets && !options_are_single(subject->options))
    add_unreached_changes(subject, gaps);
  if (!evidence->is_proved)
    add_unfollowed_builders(subject, evidence, gaps);
  FOR_EACH (const Gap *, doubt, evidence->doubts)
    if (!rows_find(rows, doubt->name))
      items_add_copy(gaps, doubt);
  FOR_EACH (const Gap *, gap, gaps)
    if (!analysis_target(subject->analysis, gap->name))
      add_located_gap(&judge, gap, rows);
}
