/* `twincall try FILE`: runs proposed witnesses, and says what became of each. */
#include "commands/gate.h"
#include "model/remarks.h"
#include "proposals/form.h"
#include "proposals/trial.h"

const Syntax try_syntax = {
    .name = "try",
    .use = FOR_TRY,
    .operand = "the file of proposals",
    .parameters = "PROPOSALS [FILE...] [-- CFLAGS...]",
    .summary =
        "Run the witnesses that a JSON file proposes, or a program, on both revisions, and say "
        "which are confirmed.\n"
        "Without options, the working tree is compared with HEAD.",
    .examples =
        "Exit status: 0 no difference, 1 one is confirmed, 2 error, 3 inconclusive.\n"
        "\n"
        "Examples:\n"
        "  echo '[{\"calls\": [{\"function\": \"fee\", \"arguments\": [100]}]}]' > ideas.json\n"
        "  twincall try ideas.json\n"
        "  twincall show 3fa9 --program > calls.txt && twincall try calls.txt\n"
        "  twincall try inputs.json --base main --harness fuzz/parse.c --json -\n"};

static void doubt_what_did_not_run(Evidence *evidence) {
  FOR_EACH (const ProposalResult *, row, evidence->proposals) {
    const char *result = proposal_outcome_word(row->outcome);
    g_autofree char *name = g_strdup_printf("proposal %lld", row->number);
    if (row->outcome == PROPOSAL_MALFORMED || row->outcome == PROPOSAL_INCONCLUSIVE)
      gap_add(evidence->doubts, CAUSE_CANNOT_CALL, name, "%s is %s: %s", name, result,
              text_or_empty(row->reason));
  }
}

static Report *try_file(const Options *options, GError **error) {
  g_autoptr(GPtrArray) proposals =
      proposals_read(options->operand, options->harness != NULL, error);
  if (!proposals) {
    g_prefix_error(error, "cannot use %s: ", options->operand);
    return NULL;
  }
  g_autoptr(Gate) gate = gate_open(options, error);
  if (!gate || !proposals_try(gate->search, proposals, error))
    return NULL;
  doubt_what_did_not_run(gate->search->evidence);
  /* Judge as after a search, so that a changed function that no proposal ran is inconclusive. */
  for (Search *search = gate->search; search; search = search->next)
    search->evidence->only_replayed = false;
  g_autoptr(Report) report = gate_report(gate);
  g_clear_pointer(&report->progress, item_free);
  return gate_publish(gate, report, error) ? g_steal_pointer(&report) : NULL;
}

ExitStatus try_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&try_syntax, argv);
  if (!options)
    return STATUS_ERROR;
  g_autoptr(GError) error = NULL;
  g_autoptr(Report) report = try_file(options, &error);
  return report ? report_exit_status(report, options) : command_failure(error);
}
