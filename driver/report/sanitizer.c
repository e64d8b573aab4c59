#include "report/sanitizer.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool starts_report(const char *line) {
  return strstr(line, "ERROR: ") || strstr(line, ": runtime error: ") ||
         strstr(line, ": Assertion ");
}

static bool is_frame(const char *line) {
  return g_str_has_prefix(line, "    #");
}

/* The thunk through which the worker calls a target. It and its callers are not the user's. */
static bool is_first_worker_frame(const char *line) {
  return is_frame(line) && strstr(line, " in twincall.run.");
}

/* "==1234==" would differ from run to run. */
static const char *after_process_id(const char *line) {
  return line + (g_str_has_prefix(line, "==") ? strspn(line, "=0123456789") : 0);
}

char *sanitizer_report_in(const char *output) {
  g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
  char **line = lines;
  while (*line && !starts_report(*line))
    line++;
  GString *report = g_string_new(NULL);
  for (bool is_in_worker = false; *line; line++) {
    is_in_worker = is_frame(*line) && (is_in_worker || is_first_worker_frame(*line));
    if (!is_in_worker)
      g_string_append_printf(report, "%s\n", after_process_id(*line));
    if (g_str_has_prefix(*line, "SUMMARY: ")) /* a dump of shadow memory follows */
      break;
  }
  g_string_replace(report, "twincall.new.", "", 0);
  return g_string_free(report, report->len == 0);
}
