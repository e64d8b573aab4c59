#include "report/join.h"

#include "report/accounts.h"
#include "report/assemble.h"
#include "report/skeleton.h"
#include "support/files.h"
#include "support/strings.h"

/* From least to most grave. A longer search may cure UNMET, but not UNCHECKED. */
typedef enum { FINE, ASIDE, UNMET, UNCHECKED, DIFFERS } Gravity;

static Gravity gravity(const Row *row) {
  if (row->verdict == VERDICT_INCONCLUSIVE)
    return row->is_aside ? ASIDE : row->unmet ? UNMET : UNCHECKED;
  return row->verdict == VERDICT_DIVERGED ? DIFFERS : FINE;
}

static void add_missing_items(GPtrArray *sum, const GPtrArray *part) {
  FOR_EACH (const void *, item, part)
    if (!items_contain(sum, item))
      items_add_copy(sum, item);
}

/* Either list may be NULL. */
static void add_missing_names(GPtrArray **sum, const GPtrArray *part) {
  if (!part)
    return;
  if (!*sum)
    *sum = strings_new();
  FOR_EACH (const char *, name, part)
    strings_add_once(*sum, name);
}

static void name_configuration(char **reason, const char *configuration) {
  if (!text_is_given(*reason))
    return;
  g_autofree char *longer = g_strdup_printf("with %s, %s", configuration, *reason);
  text_set(reason, longer);
}

static void add_row(GPtrArray *rows, Row *row, const char *configuration) {
  name_configuration(&row->reason, configuration);
  Row *known = rows_find(rows, row->name);
  if (!known) {
    items_add_copy(rows, row);
    return;
  }
  counts_add(&known->counts, &row->counts);
  if (gravity(row) > gravity(known)) {
    known->verdict = row->verdict;
    known->cause = row->cause;
    known->is_aside = row->is_aside;
    text_set(&known->reason, row->reason);
    texts_set(&known->unmet, row->unmet);
  } else if (gravity(row) == gravity(known) && known->unmet) {
    add_missing_names(&known->unmet, row->unmet);
  }
  add_missing_names(&known->findings, row->findings);
  add_missing_names(&known->reaches, row->reaches);
  if (row->helper != YES)
    known->helper = NO;
}

static Answer ran_at(const DiffFile *file, guint hunk, guint line) {
  const GPtrArray *lines =
      hunk < file->hunks->len ? ((const DiffHunk *)file->hunks->pdata[hunk])->lines : NULL;
  return lines && line < lines->len ? ((const DiffLine *)lines->pdata[line])->ran : UNANSWERED;
}

/* Merges the `ran` marks of one file from two configurations, whose diffs have the same lines. */
static void add_marks(const DiffFile *sum, const DiffFile *other, GHashTable *ran) {
  FOR_EACH (const DiffHunk *, hunk, sum->hunks) {
    FOR_EACH (DiffLine *, line, hunk->lines) {
      Answer mark = ran_at(other, hunk_index, line_index);
      if (mark != UNANSWERED && line->ran != YES)
        line->ran = mark;
      if (line->ran == YES)
        g_hash_table_add(ran, path_with_line(sum->file, line->new));
    }
  }
}

static void add_coverage(Report *sum, const Report *part) {
  g_autoptr(GHashTable) ran = string_set_new();
  FOR_EACH (const DiffFile *, file, part->diff) {
    const DiffFile *known = ITEMS_FIND(DiffFile, sum->diff, file, file->file);
    if (known)
      add_marks(known, file, ran);
    else
      items_add_copy(sum->diff, file);
  }
  add_missing_items(sum->lines_not_run, part->lines_not_run);
  for (guint i = sum->lines_not_run->len; i-- > 0;) {
    const SourceLine *line = sum->lines_not_run->pdata[i];
    g_autofree char *key = path_with_line(line->file, line->line);
    if (g_hash_table_contains(ran, key))
      g_ptr_array_remove_index(sum->lines_not_run, i);
  }
  if (part->progress && (!sum->progress || sum->progress->lines == 0)) {
    item_free(sum->progress);
    sum->progress = item_copy(part->progress);
  }
}

static void add_configuration(Report *sum, const Search *search) {
  g_autoptr(Report) part = report_assemble(search->subject, search->evidence);
  FOR_EACH (Row *, row, part->targets)
    add_row(sum->targets, row, search->subject->configuration->name);
  add_missing_items(sum->findings, part->findings);
  add_missing_items(sum->accepted, part->accepted);
  add_missing_items(sum->waivers, part->waivers);
  add_missing_items(sum->notes, part->notes);
  add_missing_names(&sum->changed, part->changed);
  add_coverage(sum, part);
  for (guint i = 0; part->accounts && i < part->accounts->len; i++)
    name_configuration(&((Account *)part->accounts->pdata[i])->reason,
                       search->subject->configuration->name);
  accounts_join(&sum->accounts, part->accounts);
  sum->runs += part->runs;
}

Report *report_of_search(const Search *search) {
  const Subject *first = search->subject;
  Report *report = report_assemble(first, search->evidence);
  while ((search = search->next))
    add_configuration(report, search);
  accounts_settle(report);
  skeleton_offer(first, report);
  return report;
}
