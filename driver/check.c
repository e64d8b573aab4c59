/* `twincall check`: from a patch to a verdict. */
#include "command.h"
#include "report/output.h"
#include "report/report.h"
#include "report/text.h"
#include "revisions/open.h"
#include "search/inputs.h"
#include "search/search.h"
#include "store/database.h"
#include "support/interrupt.h"
#include "support/strings.h"

const Syntax check_syntax = {
    .name = "check",
    .use = FOR_CHECK,
    .parameters = "[FILE...] [-- CFLAGS...]",
    .summary = "Build two revisions, call what changed with generated inputs, and report how they "
               "differ.\n"
               "Without options, the working tree is compared with HEAD.",
    .examples = "Exit status: 0 plausible, 1 diverged, 2 error, 3 inconclusive.\n"
                "\n"
                "Examples:\n"
                "  twincall check\n"
                "  twincall check --base main --time 120 --json report.json\n"
                "  twincall check --function parse_size src/size.c -- -Iinclude -DNDEBUG\n"
                "  twincall check --build 'cmake -B build && cmake --build build'\n"
                "  twincall check --harness fuzz/parse.c --corpus fuzz/corpus --fixes crash-1f3a\n"
                "  twincall check --old v1/crc.c --new v2/crc.c\n"};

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

static json_t *check(const Options *options, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  g_autoptr(Database) database = workspace ? database_open(project, error) : NULL;
  g_autoptr(json_t) witnesses = database ? stored_witnesses(database, error) : NULL;
  g_autoptr(Subject) subject = witnesses ? subject_build(options, workspace, error) : NULL;
  if (!subject || !database_begin_run(database, options, subject->revisions[OLD]->commit, error))
    return NULL;
  g_autoptr(Evidence) evidence =
      search_run(subject, witnesses, (Listener){store_and_print, database}, error);
  if (!evidence)
    return NULL;
  g_autoptr(json_t) report = report_new(subject, evidence);
  text_print_summary(report);
  return database_end_run(database, report, error) && outputs_write(options, report, error)
             ? g_steal_pointer(&report)
             : NULL;
}

ExitStatus check_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Options) options = command_options(&check_syntax, argv);
  if (!options)
    return STATUS_ERROR;
  if (!revisions_verify(options, &error) || !inputs_verify(options, &error))
    return command_failure(error);
  interrupt_catch();
  g_autoptr(json_t) report = check(options, &error);
  return report ? report_exit_status(report, options->allows_inconclusive) : command_failure(error);
}
