#include "search/sanitizer.h"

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

/* Whether the frame is the worker's: its thunk around a target, or its own code. Such a frame and
 * all its callers are dropped from the report. */
static bool is_first_worker_frame(const char *line) {
  return strstr(line, " in twincall.run.") || strstr(line, "/runtime/worker/trial/");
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
  g_autoptr(GString) report = g_string_new(NULL);
  for (bool is_in_worker = false; *line; line++) {
    is_in_worker = is_frame(*line) && (is_in_worker || is_first_worker_frame(*line));
    if (!is_in_worker)
      g_string_append_printf(report, "%s\n", after_process_id(*line));
    if (g_str_has_prefix(*line, "SUMMARY: ")) /* a dump of shadow memory follows */
      break;
  }
  g_autoptr(GRegex) prefix = g_regex_new("twincall\\.new[0-9]*\\.", G_REGEX_RAW, 0, NULL);
  return report->len > 0 ? g_regex_replace_literal(prefix, report->str, -1, 0, "", 0, NULL) : NULL;
}
