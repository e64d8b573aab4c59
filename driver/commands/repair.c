/* `twincall repair --agent CMD`: hands the findings to a command that edits the tree, and checks
 * again. */
#include "commands/gate.h"
#include "formats/output.h"
#include "formats/text.h"
#include "model/remarks.h"
#include "repair/brief.h"
#include "repair/terms.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/terminal.h"
#include "support/user_command.h"

#include <math.h>
#include <string.h>

const Syntax repair_syntax = {
    .name = "repair",
    .use = FOR_REPAIR,
    .parameters = "--agent CMD [FILE...] [-- CFLAGS...]",
    .summary = "Check a patch, hand its findings to a command that edits the tree, and check "
               "again, for a\n"
               "few rounds. An edit that weakens the check is rejected.",
    .examples =
        "Exit status: that of the last check; 2 if the agent hangs or fails.\n"
        "\n"
        "Examples:\n"
        "  twincall repair --agent ./ask-a-model.sh\n"
        "  twincall repair --base main --rounds 5 --agent 'my-agent --task \"$TWINCALL_BRIEF\"'\n"};

typedef struct {
  Options *options;
  Terms *terms;
  GPtrArray *findings; /* of all rounds */
  Report *report;      /* of the last check whose edit was not rejected */
  char *brief;         /* on that report's findings; NULL if it has none */
  char *objection;     /* why the latest edit was rejected, or NULL */
} Repair;

static void repair_clear(Repair *repair) {
  g_clear_pointer(&repair->terms, terms_free);
  g_ptr_array_unref(repair->findings);
  item_free(repair->report);
  g_free(repair->brief);
  g_free(repair->objection);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repair, repair_clear)

static void take_report(Repair *repair, Gate *gate) {
  item_free(repair->report);
  repair->report = gate_report(gate);
  gate_store(gate->database, repair->report);
  GPtrArray *findings = repair->report->findings;
  items_extend(repair->findings, findings);
  g_free(repair->brief);
  repair->brief = findings->len > 0 ? brief_compose(gate->subject, repair->report) : NULL;
}

/* Runs the first check, then pins the old side to its commit, so that it stays the same even if the
 * agent commits. */
static bool check_first(Repair *repair, GError **error) {
  Options *options = repair->options;
  g_autoptr(Gate) gate = gate_open(options, error);
  if (!gate)
    return false;
  gate_search(gate);
  take_report(repair, gate);
  repair->terms = terms_of(gate->subject);
  g_free(options->base);
  options->base = g_strdup(gate->subject->revisions[OLD]->commit);
  options->no_merge_base = true;
  options->runs = options->clean_runs;
  options->seconds = INFINITY;
  options->may_stop_early = false;
  return true;
}

static bool run_agent(const Repair *repair, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  if (!workspace)
    return false;
  g_autofree char *path = workspace_scratch_path(workspace, "brief.md");
  g_autofree char *brief = repair->objection
                               ? brief_with_objection(repair->brief, repair->objection)
                               : g_strdup(repair->brief);
  return file_write(path, brief, strlen(brief), error) &&
         user_command_run(&(UserCommand){"the agent", repair->options->agent, path, NULL,
                                         repair->options->command_timeout},
                          error);
}

/* Replays the earlier witnesses first, and searches for new differences only if they all pass. */
static void check_again(Repair *repair) {
  g_autoptr(GError) objection = NULL;
  repair->options->seed++;
  g_autoptr(Gate) gate = gate_open(repair->options, &objection);
  g_clear_pointer(&repair->objection, g_free);
  if (!gate || !terms_are_kept(repair->terms, repair->findings, gate->subject, &objection)) {
    repair->objection = g_strdup(objection->message);
    terminal_print(STYLE_YELLOW, "\nRejected: %s\n", repair->objection);
    return;
  }
  search_offer_stored(gate->search, repair->findings);
  search_settle(gate->search);
  if (search_count_findings(gate->search) == 0)
    gate_search(gate);
  take_report(repair, gate);
}

static bool run_rounds(Repair *repair, GError **error) {
  gint64 rounds = 0;
  bool ok = true;
  while (ok && repair->brief && rounds < repair->options->rounds && interrupt_count() == 0) {
    terminal_print(STYLE_BOLD, "\nRound %ld of at most %ld\n", ++rounds, repair->options->rounds);
    ok = run_agent(repair, error);
    if (ok)
      check_again(repair);
  }
  GPtrArray *notes = repair->report->notes;
  if (repair->objection)
    note_add(notes, NOTE_REPAIR,
             "the agent's last edit is still in the tree, but was rejected, and this report is "
             "from before it: %s",
             repair->objection);
  else if (rounds > 0)
    note_add(notes, NOTE_REPAIR, "the agent ran %ld time%s, and %s", rounds, plural(rounds),
             repair->brief ? "findings remain" : "no finding remains");
  return ok;
}

ExitStatus repair_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&repair_syntax, argv);
  if (!options)
    return STATUS_ERROR;
  g_autoptr(GError) error = NULL;
  g_auto(Repair) repair = {.options = options, .findings = items_new()};
  if (!check_first(&repair, &error))
    return command_failure(error);
  bool ok = run_rounds(&repair, &error);
  text_print_summary(repair.report);
  ok = outputs_write(options, repair.report, ok ? &error : NULL) && ok;
  return ok ? report_exit_status(repair.report, options) : command_failure(error);
}
