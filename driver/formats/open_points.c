#include "formats/open_points.h"

#include "support/terminal.h"

#include <string.h>

static const char *advice_for(const Report *report, Cause cause, const char *reason) {
  static const char *const advice[CAUSE_COUNT] = {
      [CAUSE_UNREACHED] =
          ("Show the search the way, with a test, a --corpus or a --harness; or give "
           "it more --time"),
      [CAUSE_OTHER_PLATFORM] = "Check it on that platform, or --exclude it",
      [CAUSE_DOES_NOT_BUILD] = "Give a --build command that compiles it",
      [CAUSE_CANNOT_CALL] = "Call it from a --harness",
      [CAUSE_OUTSIDE_EFFECT] = "Review it by hand, or stand in for that call in a --harness",
      [CAUSE_OLD_FAULTS] = "Write a --harness that calls it properly",
      [CAUSE_FLAKY] = "Look for what the code reads besides its arguments and variables",
      [CAUSE_INTERRUPTED] = "Run it again",
  };
  /* A reason that has its own advice gives it after a semicolon. */
  if (strstr(reason, "; "))
    return NULL;
  if (!g_str_equal(report->command, "run") || cause == CAUSE_OTHER_PLATFORM ||
      cause == CAUSE_INTERRUPTED || cause == CAUSE_DOES_NOT_BUILD)
    return advice[cause];
  return cause == CAUSE_UNREACHED ? "Add a test that runs it" : "Try `twincall check`";
}

static void free_point(void *point) {
  g_ptr_array_unref(((OpenPoint *)point)->lines);
  g_free(point);
}

static OpenPoint *point_for(const Report *report, GPtrArray *points, GHashTable *by_reason,
                            Cause cause, const char *reason) {
  OpenPoint *point = g_hash_table_lookup(by_reason, reason);
  if (!point) {
    point = g_new(OpenPoint, 1);
    *point = (OpenPoint){cause, reason, advice_for(report, cause, reason), g_ptr_array_new(), NULL};
    g_ptr_array_add(points, point);
    g_hash_table_insert(by_reason, (char *)reason, point);
  }
  return point;
}

/* Points with lines come first, sorted by cause so that those with the same advice are adjacent. */
static int compare_points(const void *a, const void *b) {
  const OpenPoint *first = *(OpenPoint *const *)a;
  const OpenPoint *second = *(OpenPoint *const *)b;
  if ((first->lines->len == 0) != (second->lines->len == 0))
    return first->lines->len == 0 ? 1 : -1;
  return first->lines->len == 0 ? 0 : (int)first->cause - (int)second->cause;
}

GPtrArray *open_points(const Report *report) {
  GPtrArray *points = g_ptr_array_new_with_free_func(free_point);
  g_autoptr(GHashTable) by_reason = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; report->accounts && i < report->accounts->len; i++) {
    Account *line = report->accounts->pdata[i];
    if (line->status == ACCOUNT_OPEN)
      g_ptr_array_add(
          point_for(report, points, by_reason, line->cause, text_or_empty(line->reason))->lines,
          line);
  }
  FOR_EACH (const Row *, row, report->targets) {
    OpenPoint *point = row_is_gap(row) ? point_for(report, points, by_reason, row->cause,
                                                   text_or_empty(row->reason))
                                       : NULL;
    if (point && !point->row)
      point->row = row;
  }
  g_ptr_array_sort(points, compare_points);
  return points;
}

char *open_point_text(const OpenPoint *point) {
  const char *cause = cause_words[point->cause];
  return g_strconcat(cause ? cause : "unchecked", ": ", point->reason, NULL);
}

char *account_label(const Account *account) {
  return g_strdup_printf("%s:%lld%s", account->file, account->line,
                         account->is_old ? " (old)" : "");
}

char *accounts_summary(const Report *report) {
  if (!report->accounts || report->accounts->len == 0)
    return NULL;
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%u changed line%s", report->accounts->len, plural(report->accounts->len));
  const char *separator = ": ";
  for (unsigned i = 1; i <= ACCOUNT_STATUS_COUNT; i++) {
    const AccountStatus status = i % ACCOUNT_STATUS_COUNT;
    const unsigned count = accounts_count(report->accounts, status);
    if (count == 0)
      continue;
    g_string_append_printf(text, "%s%u %s", separator, count,
                           status == ACCOUNT_OPEN ? "not accounted for"
                                                  : account_status_words[status]);
    separator = ", ";
  }
  return g_string_free(text, FALSE);
}

GPtrArray *accounts_not_run(const Report *report) {
  GPtrArray *lines = g_ptr_array_new();
  for (AccountStatus status = ACCOUNT_PROVED; report->accounts && status < ACCOUNT_STATUS_COUNT;
       status++)
    FOR_EACH (Account *, account, report->accounts)
      if (account->status == status)
        g_ptr_array_add(lines, account);
  return lines;
}

bool row_is_worth_listing(const Row *row) {
  return !row->is_aside && (row->verdict != VERDICT_INCONCLUSIVE || row->reaches);
}

GPtrArray *notes_worth_listing(const Report *report) {
  GPtrArray *notes = g_ptr_array_new();
  FOR_EACH (Note *, note, report->notes)
    if (note->kind != NOTE_SEARCH || !note->name)
      g_ptr_array_add(notes, note);
  return notes;
}
