#include "formats/output.h"

#include "formats/formats.h"
#include "support/error.h"
#include "support/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static char *indented(const json_t *value) {
  return json_print(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
}

static char *format_json(const Report *report) {
  g_autoptr(json_t) json = item_to_json(report);
  return indented(json);
}

static char *(*const formats[FORMAT_COUNT])(const Report *report) = {
    [FORMAT_JSON] = format_json,
    [FORMAT_SARIF] = format_sarif,
    [FORMAT_MARKDOWN] = format_markdown,
    [FORMAT_HTML] = format_html,
};

static bool is_stdout(const char *path) {
  return g_str_equal(path, "-");
}

bool output_prepare(const char *path, GError **error) {
  if (!path)
    return true;
  if (is_stdout(path)) {
    terminal_move_results_to_stderr();
    return true;
  }
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return FAIL(error, "cannot write %s: %s", path, g_strerror(EISDIR));
  g_autofree char *folder = g_path_get_dirname(path);
  return access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0 ||
         FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool outputs_prepare(Options *options, GError **error) {
  char **paths = options->report_paths;
  g_autofree char *here = g_get_current_dir();
  for (Format format = 0; format < FORMAT_COUNT; format++) {
    if (!paths[format])
      continue;
    if (!output_prepare(paths[format], error))
      return false;
    g_autofree char *given = paths[format];
    bool stays = is_stdout(given) || g_path_is_absolute(given);
    paths[format] = stays ? g_strdup(given) : g_build_filename(here, given, NULL);
    for (Format earlier = 0; earlier < format; earlier++)
      if (g_strcmp0(paths[earlier], paths[format]) == 0)
        return FAIL(error, "two reports cannot both go to %s", is_stdout(given) ? "stdout" : given);
  }
  return true;
}

/* Writes directly, with no temporary file and rename, since the path may be a pipe or a device. */
static bool write_text(const char *text, const char *path, GError **error) {
  const char *end = g_str_has_suffix(text, "\n") ? "" : "\n";
  if (is_stdout(path)) {
    printf("%s%s", text, end);
    return true;
  }
  FILE *file = fopen(path, "we");
  bool is_written = file && fprintf(file, "%s%s", text, end) > 0;
  return (file && fclose(file) == 0 && is_written) ||
         FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool outputs_write(const Options *options, const Report *report, GError **error) {
  bool ok = true;
  for (Format format = 0; format < FORMAT_COUNT; format++) {
    const char *path = options->report_paths[format];
    g_autofree char *text = path ? formats[format](report) : NULL;
    if (text && !write_text(text, path, ok ? error : NULL))
      ok = false;
  }
  return ok;
}

bool output_write_json(const json_t *value, const char *path, GError **error) {
  g_autofree char *text = path ? indented(value) : NULL;
  return !text || write_text(text, path, error);
}
