/* `twincall run`: the project's own tests, in a shadow build that needs no marks. */
#include "commands/command.h"
#include "commands/gate.h"
#include "compile/unseen.h"
#include "configurations/further.h"
#include "formats/output.h"
#include "formats/text.h"
#include "prepare/open.h"
#include "report/assemble.h"
#include "revisions/open.h"
#include "run/finding.h"
#include "run/judge.h"
#include "run/suite.h"
#include "search/casebook.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "triage/breaks.h"
#include "triage/waivers.h"

static const Syntax run_syntax = {
    .name = "run",
    .use = FOR_RUN,
    .parameters = "--build CMD -- TEST-COMMAND...",
    .summary = "Run the project's own tests in a shadow build, and compare the outermost changed "
               "functions.\n"
               "Without --base or --old, the working tree is compared with HEAD.",
    .examples = "Exit status: 0 plausible, 1 diverged, 2 error, 3 inconclusive.\n"
                "\n"
                "Examples:\n"
                "  twincall run --build 'make all tests' -- make check\n"
                "  twincall run --base main --build 'cmake -B out && cmake --build out' \\\n"
                "    -- ctest --test-dir out -j4\n"
                "  twincall run --old v1 --new v2 --build make -- sh -c './tool < input.txt'\n"};

typedef struct {
  Subject *subject;
  Ledger *ledger;
  Evidence *evidence;
  Casebook *casebook;
  size_t findings_taken;
} Watch;

static void take_news(void *data, double seconds) {
  Watch *watch = data;
  watch->evidence->seconds = seconds;
  if (!ledger_catch_up(watch->ledger) && watch->subject->analysis)
    return;
  judge_analyse(watch->subject, watch->ledger, watch->evidence);
  while (watch->findings_taken < watch->ledger->findings->len) {
    const LoggedFinding *event = watch->ledger->findings->pdata[watch->findings_taken++];
    g_autoptr(Finding) finding = finding_from_test(watch->subject, watch->ledger, event);
    casebook_enter(watch->casebook, finding);
  }
}

static Report *run_tests(Subject *subject, Database *database, GError **error) {
  subject->has_chosen_targets = false; /* --function adds to the changed functions */
  g_autoptr(Build) build = build_both_sides(subject, error);
  if (!build ||
      !database_begin_run(database, subject->options, subject->revisions[OLD]->commit, error))
    return NULL;
  g_autoptr(Evidence) evidence = evidence_new();
  g_autoptr(Casebook) casebook = casebook_new(subject, database, NULL, text_print_finding);
  Watch watch = {subject, build->ledger, evidence, casebook, 0};
  if (!suite_run(subject, build, take_news, &watch, error))
    return NULL;
  /* These two start children, which an interrupt would end at once. */
  if (interrupt_count() == 0) {
    if (!build_review(build, subject, error) || !further_configurations_add(subject, NULL, error))
      return NULL;
    find_unseen_changes(subject);
  }
  g_autoptr(GPtrArray) breaks = breaks_as_findings(subject);
  FOR_EACH (const Finding *, single, breaks)
    casebook_enter(casebook, single);
  waivers_find_marks(subject);
  judge_run(subject, build->ledger, evidence);
  casebook_conclude(casebook, evidence);
  return report_assemble(subject, evidence);
}

static Report *run(const Options *options, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  g_autoptr(Database) database = workspace ? database_open(project, error) : NULL;
  g_autoptr(Subject) subject = database ? subject_open(options, workspace, error) : NULL;
  g_autoptr(Report) report = subject ? run_tests(subject, database, error) : NULL;
  if (!report)
    return NULL;
  gate_store(database, report);
  text_print_summary(report);
  return outputs_write(options, report, error) ? g_steal_pointer(&report) : NULL;
}

ExitStatus run_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&run_syntax, argv);
  if (!options)
    return STATUS_ERROR;
  if (!options->build_command)
    return command_bad_usage("say how to build the project and its tests, as in --build make");
  if (options->command->len == 0)
    return command_bad_usage("say how to run the tests, as in -- make check");
  g_autoptr(GError) error = NULL;
  if (!revisions_verify(options, &error) || !suite_verify(options, &error))
    return command_failure(error);
  interrupt_catch();
  g_autoptr(Report) report = run(options, &error);
  return report ? report_exit_status(report, options) : command_failure(error);
}
