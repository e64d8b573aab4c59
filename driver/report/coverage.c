#include "report/coverage.h"

#include "revisions/diff.h"
#include "support/files.h"
#include "support/strings.h"

#include <math.h>

/* For each line that has code, the second at which it first ran, or infinity. */
static GHashTable *time_lines(const Subject *subject, const Evidence *evidence) {
  GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  JSON_FOR_EACH (probe, json_object_get(subject->analysis, "probes")) {
    g_autofree char *file = path_tidy(json_get_text(probe, "file"));
    double time = evidence_time_of_probe(evidence, probe_index);
    JSON_FOR_EACH (line, json_object_get(probe, "lines")) {
      g_autofree char *key = path_with_line(file, json_integer_value(line));
      const double *known = g_hash_table_lookup(times, key);
      if (!known || time < *known)
        g_hash_table_insert(times, g_steal_pointer(&key), g_memdup2(&time, sizeof time));
    }
  }
  return times;
}

static const double *time_of(GHashTable *times, const char *file, json_int_t line) {
  g_autofree char *key = path_with_line(file, line);
  return g_hash_table_lookup(times, key);
}

static json_t *marked_diff(const Subject *subject, GHashTable *times) {
  json_t *files = json_deep_copy(subject->diff);
  JSON_FOR_EACH (file, files) {
    JSON_FOR_EACH (hunk, json_object_get(file, "hunks")) {
      JSON_FOR_EACH (line, json_object_get(hunk, "lines")) {
        const double *time =
            time_of(times, json_get_text(file, "file"), json_get_number(line, "new"));
        if (time)
          json_object_set_new(line, "ran", json_boolean(isfinite(*time)));
      }
    }
  }
  return files;
}

/* Adds the time of each changed line that has code to `changed`. */
static json_t *changed_lines_not_run(const Subject *subject, GHashTable *times, GArray *changed) {
  json_t *lines = json_array();
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    FOR_EACH (const char *, text, hunk->lines[NEW]) {
      json_int_t line = hunk->first_line[NEW] + text_index;
      const double *time = time_of(times, hunk->name, line);
      if (time)
        g_array_append_vals(changed, time, 1);
      if (time && !isfinite(*time))
        json_array_append_new(lines, json_pack("{ss sI so}", "file", hunk->name, "line", line,
                                               "text", json_text(text)));
    }
  }
  return lines;
}

static int compare_times(const void *a, const void *b) {
  double first = *(const double *)a;
  double second = *(const double *)b;
  return (first > second) - (first < second);
}

static json_t *new_point(double seconds, guint lines) {
  return json_pack("{sf sI}", "seconds", round(seconds * 100) / 100, "lines", (json_int_t)lines);
}

static json_t *progress_over_time(GArray *changed, double duration) {
  g_array_sort(changed, compare_times);
  const double *times = (const double *)changed->data;
  json_t *points = json_pack("[o]", new_point(0, 0));
  guint reached = 0;
  for (; reached < changed->len && isfinite(times[reached]); reached++)
    if (reached + 1 == changed->len || times[reached + 1] > times[reached])
      json_array_append_new(points, new_point(times[reached], reached + 1));
  json_array_append_new(points, new_point(duration, reached));
  return json_pack("{sI so}", "lines", (json_int_t)changed->len, "points", points);
}

void coverage_describe(const Subject *subject, const Evidence *evidence, json_t *report) {
  g_autoptr(GHashTable) times = time_lines(subject, evidence);
  g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(double));
  json_t *not_run = changed_lines_not_run(subject, times, changed);
  if (evidence->only_replayed)
    json_array_clear(not_run);
  json_object_set_new(report, "lines_not_run", not_run);
  json_object_set_new(report, "diff", marked_diff(subject, times));
  if (options_are_single(subject->options)) {
    g_autoptr(GList) all = g_hash_table_get_values(times);
    for (const GList *time = all; time; time = time->next)
      g_array_append_vals(changed, time->data, 1);
  }
  if (!evidence->only_replayed && !subject->options->is_reproducible)
    json_object_set_new(report, "progress", progress_over_time(changed, evidence->seconds));
}
