/* `twincall emit-test ID`: a stored finding as a test that needs nothing of twincall. */
#include "commands/command.h"
#include "commands/origin.h"
#include "emit/emit.h"
#include "prepare/prepare.h"
#include "search/rerun.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/terminal.h"

#include <stdio.h>

static const char summary[] =
    "Print a plain C test that passes on the old revision and fails on the new. It is built and "
    "run on\n"
    "both first, and a warning says if that claim does not hold. Its head says how to build it.";

static const char examples[] =
    "Exit status: 0 printed, 2 error, 3 printed but it does not pass on the old revision.\n"
    "\n"
    "Examples:\n"
    "  twincall emit-test 3fa91c2e > test_3fa91c2e.c\n"
    "  twincall emit-test 3fa9 --target queue_peek\n";

/* An earlier release stored the place and the values only as text. A replay gives them as data. */
static PlainTest *emit_after_replay(const Subject *subject, const Finding *stored, GError **error) {
  g_autoptr(Rerun) rerun = rerun_witness(subject, stored, error);
  if (!rerun)
    return NULL;
  if (rerun->outcome != RERUN_DIFFERS) {
    (void)FAIL(
        error,
        "%s was stored by an earlier release, so its values must come from a replay, but %s. "
        "Run this on the code that showed it",
        stored->id, rerun->reason);
    return NULL;
  }
  g_autoptr(Finding) finding = item_copy(stored);
  item_assign(&sighting_type, &finding->seen, &rerun->finding->seen);
  return emit_test(subject, finding, error);
}

static PlainTest *emit(const char *id, int variant, const char *target, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) found = database_read_findings(project, id, error);
  const StoredFinding *stored = found ? found->pdata[0] : NULL;
  g_autoptr(Finding) sighting = stored ? origin_sighting(stored, variant, target, error) : NULL;
  if (!sighting)
    return NULL;
  if (sighting->kind == FINDING_INTERFACE) {
    (void)FAIL(error, "%s needs no test: any program that uses %s as before fails to build",
               stored->finding->id, sighting->seen.target);
    return NULL;
  }
  interrupt_catch();
  g_autoptr(Options) options = origin_restore(stored, project, true, error);
  g_autoptr(Workspace) workspace = options ? workspace_open(project, error) : NULL;
  g_autoptr(Subject) subject = workspace ? subject_build(options, workspace, error) : NULL;
  if (!subject)
    return NULL;
  const Subject *configured =
      subject_in_configuration(subject, text_or_empty(sighting->configuration));
  return sighting->seen.place && sighting->seen.values
             ? emit_test(configured, sighting, error)
             : emit_after_replay(configured, sighting, error);
}

ExitStatus emit_test_command(int argc, char **argv) {
  int variant = 0;
  g_autofree char *target = NULL;
  const GOptionEntry entries[] = {
      {"variant", 0, 0, G_OPTION_ARG_INT, &variant, "Use the witness of this variant", "N"},
      {"target", 0, 0, G_OPTION_ARG_FILENAME, &target,
       "Use the witness in this one of the finding's targets", "NAME"},
      {0},
  };
  g_autoptr(GError) error = NULL;
  const char *id = command_parse_id(&(Usage){"ID", summary, examples, entries}, argc, argv);
  if (!id)
    return STATUS_ERROR;
  g_autoptr(PlainTest) test = emit(id, variant, target, &error);
  if (!test)
    return command_failure(error);
  progress_clear();
  fputs(test->code, stdout);
  fflush(stdout);
  if (test->warning)
    command_warn(test->warning);
  return test->passes_on_old ? STATUS_OK : STATUS_INCONCLUSIVE;
}
