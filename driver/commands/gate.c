#include "commands/gate.h"

#include "commands/origin.h"
#include "formats/output.h"
#include "formats/text.h"
#include "prepare/prepare.h"
#include "proof/proof.h"
#include "proposals/proposer.h"
#include "report/assemble.h"
#include "report/join.h"
#include "revisions/open.h"
#include "search/breaks.h"
#include "search/inputs.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

enum { MOST_STORED_WITNESSES = 100 };

static GPtrArray *latest_findings(Database *database, GError **error) {
  g_autoptr(GPtrArray) stored = database_findings(database, error);
  if (!stored)
    return NULL;
  GPtrArray *findings = items_new();
  FOR_EACH (const StoredFinding *, item, stored)
    if (findings->len < MOST_STORED_WITNESSES && origin_can_replay(item))
      items_add_copy(findings, item->finding);
  return findings;
}

Gate *gate_open(const Options *options, GError **error) {
  if (!revisions_verify(options, error) || !inputs_verify(options, error))
    return NULL;
  interrupt_catch();
  g_autofree char *project = workspace_find_project();
  g_autoptr(Gate) gate = g_new0(Gate, 1);
  gate->workspace = workspace_open(project, error);
  gate->database = gate->workspace ? database_open(project, error) : NULL;
  gate->stored = gate->database ? latest_findings(gate->database, error) : NULL;
  gate->subject = gate->stored ? subject_build(options, gate->workspace, error) : NULL;
  if (!gate->subject ||
      !database_begin_run(gate->database, options, gate->subject->revisions[OLD]->commit, error))
    return NULL;
  g_autoptr(Settings) settings = report_settings(gate->subject);
  if (!database_describe_run(gate->database, settings, error))
    return NULL;
  gate->search = search_new(gate->subject, gate->database, text_print_finding);
  return g_steal_pointer(&gate);
}

void gate_close(Gate *gate) {
  g_clear_pointer(&gate->search, search_free);
  g_clear_pointer(&gate->subject, subject_free);
  g_clear_pointer(&gate->stored, g_ptr_array_unref);
  g_clear_pointer(&gate->database, database_close);
  g_clear_pointer(&gate->workspace, workspace_close);
  g_free(gate);
}

void gate_search(Gate *gate) {
  progress_step("built in %.1f s",
                (double)(g_get_real_time() - gate->subject->start_time) / G_USEC_PER_SEC);
  search_enter_breaks(gate->search, NULL);
  search_offer_accepted(gate->search);
  if (!gate->subject->options->is_reproducible)
    search_offer_stored(gate->search, gate->stored);
  proof_search(gate->search);
  if (gate->subject->options->proposer)
    proposer_consult(gate->search);
}

Report *gate_report(Gate *gate) {
  search_conclude(gate->search);
  proof_conclude(gate->search);
  return report_of_search(gate->search);
}

void gate_store(Database *database, const Report *report) {
  g_autoptr(GError) error = NULL;
  if (database_end_run(database, report, &error))
    return;
  g_prefix_error(&error, "the report was not stored: ");
  command_warn(error->message);
}

bool gate_publish(Gate *gate, const Report *report, GError **error) {
  gate_store(gate->database, report);
  text_print_summary(report);
  return outputs_write(gate->subject->options, report, error);
}

ExitStatus gate_command(const Syntax *syntax, char **argv) {
  g_autoptr(Options) options = command_options(syntax, argv);
  if (!options)
    return STATUS_ERROR;
  g_autoptr(GError) error = NULL;
  g_autoptr(Gate) gate = gate_open(options, &error);
  if (!gate)
    return command_failure(error);
  gate_search(gate);
  g_autoptr(Report) report = gate_report(gate);
  if (!gate_publish(gate, report, &error))
    return command_failure(error);
  return report_exit_status(report, options);
}
