#include "report/coverage.h"

#include "revisions/diff.h"
#include "support/files.h"
#include "support/strings.h"

#include <math.h>

/* For each line that has code, the second at which it first ran, or infinity. */
static GHashTable *time_lines(const Subject *subject, const Evidence *evidence) {
  GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  FOR_EACH (const Probe *, probe, subject->analysis->probes) {
    if (probe->changes->len == 0 && !options_are_single(subject->options) &&
        !evidence_has_probe(evidence, probe_index))
      continue; /* its function is new, and need not run */
    g_autofree char *file = path_tidy(probe->file);
    double time = evidence_time_of_probe(evidence, probe_index);
    for (guint i = 0; i < probe->lines->len; i++) {
      g_autofree char *key = path_with_line(file, g_array_index(probe->lines, long long, i));
      const double *known = g_hash_table_lookup(times, key);
      if (!known || time < *known)
        g_hash_table_insert(times, g_steal_pointer(&key), g_memdup2(&time, sizeof time));
    }
  }
  return times;
}

static const double *time_of(GHashTable *times, const char *file, long long line) {
  g_autofree char *key = path_with_line(file, line);
  return g_hash_table_lookup(times, key);
}

static void mark_diff(const GPtrArray *files, GHashTable *times) {
  FOR_EACH (const DiffFile *, file, files) {
    FOR_EACH (const DiffHunk *, hunk, file->hunks) {
      FOR_EACH (DiffLine *, line, hunk->lines) {
        const double *time = time_of(times, file->file, line->new);
        if (time)
          line->ran = isfinite(*time) ? YES : NO;
      }
    }
  }
}

/* Adds the changed lines that never ran to `lines`, and each changed line's time to `changed`. */
static void find_lines_not_run(const Subject *subject, GHashTable *times, GPtrArray *lines,
                               GArray *changed) {
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    FOR_EACH (const char *, text, hunk->lines[NEW]) {
      long long line = hunk->first_line[NEW] + text_index;
      const double *time = time_of(times, hunk->name, line);
      if (time)
        g_array_append_vals(changed, time, 1);
      if (time && !isfinite(*time))
        source_line_add(lines, hunk->name, line, text);
    }
  }
}

static void time_accounts(const GPtrArray *accounts, GArray *changed) {
  g_array_set_size(changed, 0);
  FOR_EACH (const Account *, line, accounts)
    if (line->status == ACCOUNT_RAN || line->status == ACCOUNT_OPEN)
      g_array_append_vals(
          changed, &(double){line->status == ACCOUNT_RAN ? line->seconds : (double)INFINITY}, 1);
}

static int compare_times(const void *a, const void *b) {
  double first = *(const double *)a;
  double second = *(const double *)b;
  return (first > second) - (first < second);
}

static void add_point(Curve *curve, double seconds, guint lines) {
  CurvePoint *point = items_add_new(curve->points, &curve_point_type);
  point->seconds = round(seconds * 100) / 100;
  point->lines = lines;
}

static Curve *progress_over_time(GArray *changed, double duration) {
  g_array_sort(changed, compare_times);
  const double *times = (const double *)changed->data;
  Curve *curve = item_new(&curve_type);
  curve->lines = changed->len;
  add_point(curve, 0, 0);
  guint reached = 0;
  for (; reached < changed->len && isfinite(times[reached]); reached++)
    if (reached + 1 == changed->len || times[reached + 1] > times[reached])
      add_point(curve, times[reached], reached + 1);
  add_point(curve, duration, reached);
  return curve;
}

void coverage_describe(const Subject *subject, const Evidence *evidence, Report *report) {
  g_autoptr(GHashTable) times = time_lines(subject, evidence);
  g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(double));
  find_lines_not_run(subject, times, report->lines_not_run, changed);
  if (evidence->only_replayed)
    g_ptr_array_set_size(report->lines_not_run, 0);
  items_extend(report->diff, subject->diff);
  mark_diff(report->diff, times);
  if (report->accounts)
    time_accounts(report->accounts, changed);
  if (options_are_single(subject->options)) {
    g_autoptr(GList) all = g_hash_table_get_values(times);
    for (const GList *time = all; time; time = time->next)
      g_array_append_vals(changed, time->data, 1);
  }
  if (!evidence->only_replayed && !subject->options->is_reproducible)
    report->progress = progress_over_time(changed, evidence->seconds);
}
