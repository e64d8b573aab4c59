#include "commands/command.h"

#include "formats/output.h"
#include "formats/text.h"
#include "revisions/defaults.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <stdarg.h>
#include <stdio.h>

Options *command_options(const Syntax *syntax, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) arguments = strings_of((const char *const *)argv + 1);
  g_autoptr(Options) options = options_parse(syntax, arguments, &error);
  if (!options)
    command_bad_usage("%s", error->message);
  else if (!defaults_apply(&options, &error) || !outputs_prepare(options, &error))
    command_failure(error);
  else if (options->is_verbose)
    text_be_verbose();
  return error ? NULL : g_steal_pointer(&options);
}

bool command_parse(const Usage *usage, int *argc, char ***argv, GError **error) {
  g_autoptr(GOptionContext) context = g_option_context_new(usage->parameters);
  g_option_context_set_summary(context, usage->summary);
  g_option_context_set_description(context, usage->examples);
  g_option_context_add_main_entries(context, usage->entries, NULL);
  return g_option_context_parse(context, argc, argv, error);
}

const char *command_parse_id(const Usage *usage, int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  if (!command_parse(usage, &argc, &argv, &error))
    command_bad_usage("%s", error->message);
  else if (argc != 2)
    command_bad_usage("give the id of one finding; 'twincall list' shows them");
  return !error && argc == 2 ? argv[1] : NULL;
}

void command_warn(const char *message) {
  g_autofree char *text = terminal_escape(message);
  progress_clear();
  fprintf(stderr, "twincall: warning: %s\n", text);
}

ExitStatus command_failure(const GError *error) {
  g_autofree char *message = terminal_escape(error->message);
  progress_clear();
  fprintf(stderr, "twincall: error: %s\n", message);
  return STATUS_ERROR;
}

ExitStatus command_bad_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *text = terminal_escape(message);
  fprintf(stderr, "twincall: error: %s\nTry '%s --help'.\n", text, g_get_prgname());
  return STATUS_ERROR;
}

ExitStatus report_exit_status(const Report *report, const Options *options) {
  if (report->verdict == VERDICT_DIVERGED)
    return STATUS_DIVERGED;
  bool is_allowed =
      options->allows_inconclusive && !(report_causes(report) & ~options->allowed_causes);
  return report->verdict == VERDICT_PLAUSIBLE || is_allowed ? STATUS_OK : STATUS_INCONCLUSIVE;
}
