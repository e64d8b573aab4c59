#include "report/combine.h"

#include "model/grouping.h"
#include "report/accounts.h"
#include "report/verdict.h"
#include "support/files.h"
#include "support/strings.h"

static bool has_sighting(const GPtrArray *singles, const Finding *single) {
  FOR_EACH (const Finding *, other, singles)
    if (g_str_equal(finding_key(other), finding_key(single)) &&
        g_str_equal(other->seen.target, single->seen.target) &&
        g_strcmp0(other->seen.way, single->seen.way) == 0)
      return true;
  return false;
}

/* One run may have traced a difference to fewer edits than another, so all are grouped anew. */
static void combine_findings(Report *sum, const GPtrArray *reports) {
  g_autoptr(GPtrArray) accepted = items_new();
  g_autoptr(GPtrArray) found = items_new();
  FOR_EACH (const Report *, report, reports) {
    g_ptr_array_extend_and_steal(accepted, findings_split(report->accepted));
    g_ptr_array_extend_and_steal(found, findings_split(report->findings));
  }
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  FOR_EACH (Finding *, single, found) {
    bool is_covered = false;
    FOR_EACH (const Finding *, other, found)
      is_covered |= finding_explains(other, single);
    if (single->seen.key)
      text_set(&single->id, "");
    if (!is_covered)
      g_ptr_array_add(open, single);
  }
  for (guint i = accepted->len; i-- > 0;)
    if (has_sighting(open, accepted->pdata[i]))
      g_ptr_array_remove_index(accepted, i);
  g_ptr_array_extend_and_steal(sum->findings, findings_group(open));
  g_ptr_array_extend_and_steal(sum->accepted, findings_group(accepted));
}

static bool is_unchecked(const Row *row) {
  return row->verdict == VERDICT_INCONCLUSIVE && !row->unmet;
}

/* Adds one run's row to the sum. A target that one run could not check at all stays inconclusive,
 * but a change stays `unmet` only if every run left it so. */
static void add_row(Row *sum, const Row *row) {
  counts_add(&sum->counts, &row->counts);
  if (is_unchecked(sum) && !(sum->is_aside && row_is_gap(row) && is_unchecked(row)))
    return;
  if (!row->unmet) {
    sum->is_aside = row->is_aside;
    sum->verdict = row->verdict;
    sum->cause = row->cause;
    text_set(&sum->reason, row->reason);
    texts_set(&sum->unmet, NULL);
    return;
  }
  for (guint i = sum->unmet ? sum->unmet->len : 0; i-- > 0;)
    if (!strings_contain(row->unmet, sum->unmet->pdata[i]))
      g_ptr_array_remove_index(sum->unmet, i);
}

static void judge_row(Row *row, const GPtrArray *singles, const GPtrArray *accounts) {
  g_autoptr(GPtrArray) ids = finding_ids_in(singles, row->name);
  texts_set(&row->findings, ids);
  if (ids->len == 0 && is_unchecked(row))
    return;
  g_autofree char *reason = ids->len == 0 && row->unmet ? verdict_why_unmet(row, accounts) : NULL;
  row->verdict = ids->len > 0 ? VERDICT_DIVERGED
                 : reason     ? VERDICT_INCONCLUSIVE
                              : VERDICT_PLAUSIBLE;
  text_set(&row->reason, reason);
  if (!reason) {
    texts_set(&row->unmet, NULL);
    row->cause = CAUSE_NONE;
    row->is_aside = false;
  }
}

static void combine_targets(Report *sum, const GPtrArray *reports, const GPtrArray *gaps) {
  g_autoptr(GPtrArray) singles = findings_split(sum->findings);
  FOR_EACH (const Report *, report, reports) {
    FOR_EACH (const Row *, row, report->targets) {
      Row *known = rows_find(sum->targets, row->name);
      if (known)
        add_row(known, row);
      else
        items_add_copy(sum->targets, row);
    }
  }
  /* A run that did not finish has findings, but no rows. */
  FOR_EACH (const Finding *, single, singles)
    if (!rows_find(sum->targets, single->seen.target))
      text_set(&((Row *)items_add_new(sum->targets, &row_type))->name, single->seen.target);
  FOR_EACH (Row *, row, sum->targets)
    judge_row(row, singles, sum->accounts);
  FOR_EACH (const Gap *, gap, gaps)
    rows_add_gap(sum->targets, gap);
}

/* The list does not own the lines. */
static GPtrArray *lines_of_diff(const Report *report) {
  GPtrArray *lines = g_ptr_array_new();
  FOR_EACH (const DiffFile *, file, report->diff)
    FOR_EACH (const DiffHunk *, hunk, file->hunks)
      g_ptr_array_extend(lines, hunk->lines, NULL, NULL);
  return lines;
}

static void add_coverage(Report *sum, const Report *report) {
  g_autoptr(GHashTable) idle = string_set_new();
  FOR_EACH (const SourceLine *, line, report->lines_not_run)
    g_hash_table_add(idle, path_with_line(text_or_empty(line->file), line->line));
  for (guint i = sum->lines_not_run->len; i-- > 0;) {
    const SourceLine *line = sum->lines_not_run->pdata[i];
    g_autofree char *key = path_with_line(text_or_empty(line->file), line->line);
    if (!g_hash_table_contains(idle, key))
      g_ptr_array_remove_index(sum->lines_not_run, i);
  }
  g_autoptr(GPtrArray) ours = lines_of_diff(sum);
  g_autoptr(GPtrArray) theirs = lines_of_diff(report);
  FOR_EACH (DiffLine *, line, ours)
    if (line_index < theirs->len && ((const DiffLine *)theirs->pdata[line_index])->ran == YES)
      line->ran = YES;
}

/* That something never ran holds only if every finished run says so. */
static bool note_holds(const Note *note, const GPtrArray *reports) {
  FOR_EACH (const Report *, report, reports)
    if (note->kind == NOTE_UNREACHED && !report->is_partial && !items_contain(report->notes, note))
      return false;
  return true;
}

static void add_notes(GPtrArray *notes, const Report *report, const GPtrArray *reports) {
  FOR_EACH (const Note *, note, report->notes) {
    bool is_known = text_is_given(note->id) ? ITEMS_FIND(Note, notes, id, note->id) != NULL
                                            : items_contain(notes, note);
    if (!is_known && note_holds(note, reports))
      items_add_copy(notes, note);
  }
}

/* These parts are the same in every run of one check. */
static void describe_check(Report *sum, const Report *report) {
  items_set(sum->waivers, report->waivers);
  items_set(sum->fixes, report->fixes);
  items_set(sum->lines_not_run, report->lines_not_run);
  items_set(sum->diff, report->diff);
  texts_set(&sum->changed, report->changed);
  item_free(sum->settings);
  sum->settings = item_copy(report->settings);
  if (sum->settings)
    text_set(&sum->settings->shard, NULL);
}

/* A report that an earlier release stored has no accounts, only `lines_not_run`. If any of those
 * lines ran on no machine, that is a gap. */
static void require_lines(Report *sum) {
  if (sum->accounts || sum->lines_not_run->len == 0 || report_is_single(sum))
    return;
  const SourceLine *line = sum->lines_not_run->pdata[0];
  g_autofree char *place = path_with_line(text_or_empty(line->file), line->line);
  g_autofree char *reason = g_strdup_printf("%s changed, but ran on no machine", place);
  rows_add_gap(sum->targets, &(Gap){.name = place, .cause = CAUSE_UNREACHED, .reason = reason});
}

Report *reports_combine(const GPtrArray *reports, const GPtrArray *gaps) {
  Report *sum = report_new("merge");
  bool has_finished_run = false;
  FOR_EACH (const Report *, report, reports) {
    if (!has_finished_run)
      describe_check(sum, report);
    else if (!report->is_partial)
      add_coverage(sum, report);
    has_finished_run |= !report->is_partial;
    accounts_join(&sum->accounts, report->accounts);
    sum->runs += report->runs;
    add_notes(sum->notes, report, reports);
  }
  combine_findings(sum, reports);
  combine_targets(sum, reports, gaps);
  require_lines(sum);
  accounts_settle(sum);
  return sum;
}
