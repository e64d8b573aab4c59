/* `twincall accept ID`: records that a finding is wanted. */
#include "commands/command.h"
#include "store/database.h"
#include "store/workspace.h"
#include "support/error.h"
#include "support/git.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/acceptances.h"

static const char summary[] = "Record in .twincall/accepted.json, a file to commit, that a finding "
                              "is wanted. It then no longer\n"
                              "fails a check, until the code behind it changes on either side.";

static const char examples[] =
    "Examples:\n"
    "  twincall accept 3fa91c2e --as fix --why 'An empty queue must not move its head'\n"
    "  twincall accept 77c0 --as equivalent --why 'No caller reads the padding count'\n";

static bool record(const char *id, const char *as, const char *why, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) found = database_read_findings(project, id, error);
  if (!found)
    return false;
  const StoredFinding *stored = found->pdata[0];
  const Finding *finding = stored->finding;
  if (!text_is_given(finding->seen.code))
    return FAIL(
        error,
        "%s was stored without a digest of its code, so an acceptance could never lapse. Let "
        "'twincall check' find it, and accept that finding",
        finding->id);
  if (!acceptances_add(project, finding, as, why, error))
    return false;
  terminal_print(STYLE_PLAIN, "Accepted %s as %s, for %s", finding->id, as, finding->seen.target);
  FOR_EACH (const Sighting *, other, finding->also)
    terminal_print(STYLE_PLAIN, ", %s", other->target);
  g_autofree char *path = acceptances_path(project);
  terminal_print(STYLE_PLAIN, ".\nCommit %s with the patch.\n", path);
  if (git_ignores(project, path))
    terminal_print(STYLE_YELLOW, "A rule of yours makes git ignore that file. Drop the rule, since "
                                 ".twincall/ has its own, or use git add --force.\n");
  return true;
}

ExitStatus accept_command(int argc, char **argv) {
  g_autofree char *as = NULL;
  g_autofree char *why = NULL;
  const GOptionEntry entries[] = {
      {"as", 0, 0, G_OPTION_ARG_FILENAME, &as,
       "The old behaviour was wrong, or the two are as good", "fix|equivalent"},
      {"why", 0, 0, G_OPTION_ARG_FILENAME, &why, "The reason, for the reviewer", "TEXT"},
      {0},
  };
  g_autoptr(GError) error = NULL;
  const char *id = command_parse_id(&(Usage){"ID", summary, examples, entries}, argc, argv);
  if (!id)
    return STATUS_ERROR;
  if (!as || !g_strv_contains(WORDS("fix", "equivalent"), as))
    return command_bad_usage("give --as fix or --as equivalent");
  if (!why || !*g_strstrip(why))
    return command_bad_usage("give the reason with --why");
  return record(id, as, why, &error) ? STATUS_OK : command_failure(error);
}
