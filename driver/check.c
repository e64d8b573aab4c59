/* `twincall check`: from a patch to a verdict. */
#include "command.h"
#include "report/report.h"
#include "report/text.h"
#include "revisions/open.h"
#include "search/inputs.h"
#include "search/search.h"
#include "store/database.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/strings.h"

/* Stored first, so that whatever the user has seen survives a kill. */
static bool store_and_print(const json_t *finding, void *database, GError **error) {
  bool is_stored = database_add_finding(database, finding, error);
  text_print_finding(finding);
  return is_stored;
}

static json_t *stored_witnesses(Database *database, GError **error) {
  enum { MOST_WITNESSES = 100 };
  g_autoptr(GPtrArray) stored = database_findings(database, error);
  if (!stored)
    return NULL;
  json_t *witnesses = json_array();
  FOR_EACH (const StoredFinding *, item, stored)
    if (item_index < MOST_WITNESSES)
      json_array_append(witnesses, item->finding);
  return witnesses;
}

static bool begin_run(Database *database, const Subject *subject, GError **error) {
  g_autofree char *here = path_resolve(".", NULL);
  const char *folder = path_below(subject->workspace->project, here);
  return database_begin_run(database, folder ? folder : ".", subject->options->arguments,
                            subject->revisions[OLD]->commit, error);
}

static json_t *check(const Options *options, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  g_autoptr(Database) database = workspace ? database_open(project, error) : NULL;
  g_autoptr(json_t) witnesses = database ? stored_witnesses(database, error) : NULL;
  g_autoptr(Subject) subject = witnesses ? subject_build(options, workspace, error) : NULL;
  if (!subject || !begin_run(database, subject, error))
    return NULL;
  g_autoptr(Evidence) evidence =
      search_run(subject, witnesses, (Listener){store_and_print, database}, error);
  if (!evidence)
    return NULL;
  g_autoptr(json_t) report = report_new(subject, evidence);
  text_print_summary(report);
  return report_write_json(report, options->json_path, error) &&
                 database_end_run(database, report, error)
             ? g_steal_pointer(&report)
             : NULL;
}

ExitStatus check_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) arguments = strings_of((const char *const *)argv + 1);
  g_autoptr(Options) options = options_parse(arguments, &error);
  if (!options)
    return command_bad_usage("%s", error->message);
  if (!revisions_verify(options, &error) || !inputs_verify(options, &error) ||
      !report_prepare_output(options->json_path, &error))
    return command_failure(error);
  interrupt_catch();
  g_autoptr(json_t) report = check(options, &error);
  return report ? report_exit_status(report, options->allows_inconclusive) : command_failure(error);
}
