#include "report/report.h"

#include "build_info.h"
#include "report/remarks.h"
#include "report/verdict.h"
#include "revisions/diff.h"
#include "sources/unit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { REPORT_SCHEMA = 1 };

static char *line_key(const char *file, json_int_t line) {
  return g_strdup_printf("%lld %s", line, file);
}

/* The lines that have code, and whose code never ran. */
static GHashTable *find_idle_lines(const Subject *subject, const Evidence *evidence) {
  GHashTable *idle = string_set_new();
  for (int ran = 0; ran <= 1; ran++) {
    JSON_FOR_EACH (probe, json_object_get(subject->analysis, "probes")) {
      g_autofree char *file = path_tidy(json_get_text(probe, "file"));
      JSON_FOR_EACH (line, json_object_get(probe, "lines")) {
        g_autofree char *key = line_key(file, json_integer_value(line));
        if (!ran)
          string_set_add(idle, key);
        else if (evidence_has_probe(evidence, probe_index))
          g_hash_table_remove(idle, key);
      }
    }
  }
  return idle;
}

static json_t *changed_lines_not_run(const Subject *subject, const Evidence *evidence) {
  g_autoptr(GHashTable) idle = find_idle_lines(subject, evidence);
  json_t *lines = json_array();
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    FOR_EACH (const char *, text, hunk->lines[NEW]) {
      json_int_t line = hunk->first_line[NEW] + text_index;
      g_autofree char *key = line_key(hunk->name, line);
      if (g_hash_table_contains(idle, key))
        json_array_append_new(lines, json_pack("{ss sI so}", "file", hunk->name, "line", line,
                                               "text", json_text(text)));
    }
  }
  return lines;
}

static json_t *all_notes(const Subject *subject, const Evidence *evidence) {
  json_t *notes = json_array();
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "added"))
    note_add(notes, "added", "%s was added", json_string_value(name));
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "removed"))
    note_add(notes, "removed", "%s was removed", json_string_value(name));
  if (subject->has_chosen_targets)
    JSON_FOR_EACH (name, json_object_get(subject->analysis, "unreached"))
      note_add(notes, "unreached", "%s changed, but no target reaches it", json_string_value(name));
  json_array_extend(notes, subject->notes);
  json_array_extend(notes, evidence->notes);
  if (evidence->shortfall)
    note_add(notes, "search", "%s", evidence->shortfall);
  return notes;
}

static json_t *changed_names(const Subject *subject) {
  json_t *names = json_array();
  JSON_FOR_EACH (change, json_object_get(subject->analysis, "changed"))
    json_array_append(names, json_object_get(change, "name"));
  return names;
}

static const char *source_origin(const Options *options) {
  if (options->files)
    return "listed";
  if (options->database_folder)
    return "from compile_commands.json";
  return options->build_command ? "from the build" : "found in the tree";
}

static json_t *describe_build(const Subject *subject) {
  json_t *files = json_array();
  FOR_EACH (const Unit *, unit, subject->units[NEW])
    json_array_append_new(files, json_pack("{so so}", "file", json_text(unit->path), "flags",
                                           json_texts(unit->flags)));
  return json_pack("{so so ss so so ss s[ss]}", "old", json_text(subject->revisions[OLD]->label),
                   "new", json_text(subject->revisions[NEW]->label), "sources",
                   source_origin(subject->options), "files", files, "cflags",
                   json_texts(subject->options->cflags), "compiler", "clang " BUILD_LLVM_VERSION,
                   "sanitizers", "address", "undefined");
}

static json_t *configuration(const Subject *subject) {
  const Options *options = subject->options;
  g_autoptr(GPtrArray) ignores = strings_of((const char *const *)options->ignores);
  json_t *all = describe_build(subject);
  json_object_update_new(
      all,
      json_pack("{sI sI so so sI sI}", "seed", (json_int_t)options->seed, "jobs",
                (json_int_t)options->jobs, "time",
                isfinite(options->seconds) ? json_real(options->seconds) : json_null(), "runs",
                options->runs == NOT_GIVEN ? json_null() : json_integer(options->runs), "timeout",
                (json_int_t)options->timeout, "rss_limit_mb", (json_int_t)options->rss_limit_mb));
  json_object_update_new(all, json_pack("{sI sf sf sb sb so}", "ulps", (json_int_t)options->ulps,
                                        "rel_tol", options->rel_tol, "abs_tol", options->abs_tol,
                                        "signed_zero", options->signed_zero, "strict_state",
                                        options->strict_state, "ignore", json_texts(ignores)));
  return all;
}

json_t *report_new(const Subject *subject, const Evidence *evidence) {
  json_t *targets = verdict_judge_targets(subject, evidence);
  json_t *not_run =
      evidence->only_replayed ? json_array() : changed_lines_not_run(subject, evidence);
  return json_pack("{si ss sI so sO so so so so}", "schema", REPORT_SCHEMA, "verdict",
                   verdict_overall(targets), "runs", evidence->inputs, "targets", targets,
                   "findings", evidence->findings, "notes", all_notes(subject, evidence), "changed",
                   changed_names(subject), "lines_not_run", not_run, "configuration",
                   configuration(subject));
}

json_t *report_new_empty(void) {
  return json_pack("{si ss si s[] s[] s[] s[]}", "schema", REPORT_SCHEMA, "verdict", "plausible",
                   "runs", 0, "targets", "findings", "notes", "changed");
}

bool report_prepare_output(const char *json_path, GError **error) {
  if (!json_path)
    return true;
  if (g_str_equal(json_path, "-")) {
    terminal_move_results_to_stderr();
    return true;
  }
  if (g_file_test(json_path, G_FILE_TEST_IS_DIR))
    return FAIL(error, "cannot write %s: %s", json_path, g_strerror(EISDIR));
  g_autofree char *folder = g_path_get_dirname(json_path);
  return access(g_file_test(json_path, G_FILE_TEST_EXISTS) ? json_path : folder, W_OK) == 0 ||
         FAIL(error, "cannot write %s: %s", json_path, g_strerror(errno));
}

/* In place, since the file may be a pipe or a device. */
bool report_write_json(const json_t *report, const char *json_path, GError **error) {
  if (!json_path)
    return true;
  g_autofree char *text = json_print(report, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  if (g_str_equal(json_path, "-")) {
    puts(text);
    return true;
  }
  FILE *file = fopen(json_path, "we");
  bool is_written = file && fprintf(file, "%s\n", text) > 0;
  return (file && fclose(file) == 0 && is_written) ||
         FAIL(error, "cannot write %s: %s", json_path, g_strerror(errno));
}

ExitStatus report_exit_status(const json_t *report, bool allows_inconclusive) {
  const char *verdict = json_get_text(report, "verdict");
  if (g_str_equal(verdict, "diverged"))
    return STATUS_DIVERGED;
  return g_str_equal(verdict, "plausible") || allows_inconclusive ? STATUS_OK : STATUS_INCONCLUSIVE;
}
