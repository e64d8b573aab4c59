/* `twincall list`: the stored findings, one on each line. */
#include "commands/command.h"
#include "formats/output.h"
#include "store/database.h"
#include "store/workspace.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/acceptances.h"

static const char summary[] = "List the findings that checks have stored, the latest first.";

static const char examples[] = "Examples:\n"
                               "  twincall list\n"
                               "  twincall list --json -\n";

static bool is_accepted(const Finding *finding, const GPtrArray *acceptances) {
  g_autoptr(GPtrArray) sightings = finding_split(finding);
  FOR_EACH (const Finding *, sighting, sightings)
    if (!acceptances_list(acceptances, sighting))
      return false;
  return true;
}

static void print_line(const StoredFinding *stored, const GPtrArray *acceptances) {
  const Finding *finding = stored->finding;
  terminal_print(STYLE_BOLD, "%s", finding->id);
  terminal_print(STYLE_PLAIN, "  %s UTC  %-9s  %s  %s:%lld  %s%s\n", stored->time,
                 finding_kind_word(finding), finding->seen.target, finding->file, finding->line,
                 finding->seen.path, is_accepted(finding, acceptances) ? "  (accepted)" : "");
}

ExitStatus list_command(int argc, char **argv) {
  g_autofree char *json_path = NULL;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write them as JSON; - is stdout", "FILE"},
      {0},
  };
  g_autoptr(GError) error = NULL;
  if (!command_parse(&(Usage){NULL, summary, examples, entries}, &argc, &argv, &error))
    return command_bad_usage("%s", error->message);
  if (argc > 1)
    return command_bad_usage("unexpected argument '%s'", argv[1]);

  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) stored = database_read_findings(project, NULL, &error);
  g_autoptr(GPtrArray) acceptances = stored ? acceptances_read(project, &error) : NULL;
  if (!acceptances || !output_prepare(json_path, &error))
    return command_failure(error);
  if (stored->len == 0)
    progress_step("no findings are stored");
  g_autoptr(json_t) json = json_array();
  FOR_EACH (const StoredFinding *, item, stored) {
    print_line(item, acceptances);
    json_array_append_new(json, item_to_json(item->finding));
  }
  return output_write_json(json, json_path, &error) ? STATUS_OK : command_failure(error);
}
