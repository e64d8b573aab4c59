/* `twincall show ID`: one stored finding, as the check printed it. */
#include "commands/command.h"
#include "formats/output.h"
#include "formats/text.h"
#include "store/database.h"
#include "store/workspace.h"
#include "support/error.h"
#include "support/strings.h"
#include "support/terminal.h"

static const char summary[] = "Show a stored finding. The start of its id is enough.";

static const char examples[] = "Examples:\n"
                               "  twincall show 3fa91c2e\n"
                               "  twincall show 3fa --json -\n";

static void print_origin(const StoredFinding *stored) {
  g_autofree char *arguments = strings_join(stored->arguments, " ");
  terminal_print(STYLE_PLAIN, "\nLast seen %s UTC by: twincall %s %s\n", stored->time,
                 stored->command, arguments);
  if (stored->base)
    terminal_print(STYLE_PLAIN, "The old side was commit %s\n", stored->base);
}

static bool print_program(const Finding *finding, GError **error) {
  if (!text_is_given(finding->seen.program))
    return FAIL(error,
                "%s was stored without a program, which only a check without --harness keeps",
                finding->id);
  terminal_print(STYLE_PLAIN, "%s", text_or_empty(finding->seen.program));
  return true;
}

ExitStatus show_command(int argc, char **argv) {
  g_autofree char *json_path = NULL;
  gboolean wants_program = false;
  const GOptionEntry entries[] = {
      {"program", 0, 0, G_OPTION_ARG_NONE, &wants_program,
       "Print only its calls, to edit and give to 'twincall try'", NULL},
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write it as JSON; - is stdout", "FILE"},
      {0},
  };
  g_autoptr(GError) error = NULL;
  const char *id = command_parse_id(&(Usage){"ID", summary, examples, entries}, argc, argv);
  if (!id)
    return STATUS_ERROR;

  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) found = database_read_findings(project, id, &error);
  if (!found || !output_prepare(json_path, &error))
    return command_failure(error);
  const StoredFinding *stored = found->pdata[0];
  if (wants_program)
    return print_program(stored->finding, &error) ? STATUS_OK : command_failure(error);
  text_print_finding(stored->finding, g_str_equal(stored->command, "fuzz"));
  print_origin(stored);
  g_autoptr(json_t) json = item_to_json(stored->finding);
  return output_write_json(json, json_path, &error) ? STATUS_OK : command_failure(error);
}
