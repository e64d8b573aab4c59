/* `twincall list`: the stored findings, one on each line. */
#include "commands/command.h"
#include "formats/output.h"
#include "store/database.h"
#include "store/workspace.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/acceptances.h"
#include "triage/explain.h"

static const char summary[] = "List the findings that checks have stored, the latest first.";

static const char examples[] = "Examples:\n"
                               "  twincall list\n"
                               "  twincall list --json -\n";

static bool is_accepted(const json_t *finding, const json_t *acceptances) {
  g_autoptr(json_t) sightings = finding_sightings(finding);
  bool holds = true;
  JSON_FOR_EACH (sighting, sightings)
    if (holds)
      acceptances_find(acceptances, json_get_text(finding, "id"), sighting, &holds);
  return holds;
}

static void print_line(const StoredFinding *stored, const json_t *acceptances) {
  const json_t *finding = stored->finding;
  terminal_print(STYLE_BOLD, "%s", json_get_text(finding, "id"));
  terminal_print(STYLE_PLAIN, "  %s UTC  %-9s  %s  %s:%lld  %s%s\n", stored->time,
                 json_get_text(finding, "kind"), json_get_text(finding, "target"),
                 json_get_text(finding, "file"), json_get_number(finding, "line"),
                 json_get_text(finding, "path"),
                 is_accepted(finding, acceptances) ? "  (accepted)" : "");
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
  g_autoptr(json_t) acceptances = stored ? acceptances_read(project, &error) : NULL;
  if (!acceptances || !output_prepare(json_path, &error))
    return command_failure(error);
  if (stored->len == 0)
    progress_step("no findings are stored");
  g_autoptr(json_t) findings = json_array();
  FOR_EACH (const StoredFinding *, item, stored) {
    print_line(item, acceptances);
    json_array_append(findings, item->finding);
  }
  return output_write_json(findings, json_path, &error) ? STATUS_OK : command_failure(error);
}
