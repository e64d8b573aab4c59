/* `twincall bisect ID`: the commit of a range at which a stored witness first differs. */
#include "bisect/bisect.h"
#include "commands/command.h"
#include "commands/origin.h"
#include "formats/output.h"
#include "formats/text.h"
#include "store/workspace.h"
#include "support/error.h"
#include "support/git.h"
#include "support/interrupt.h"
#include "support/terminal.h"

#include <string.h>

enum { MOST_LISTED = 20 };

static const char summary[] =
    "Name the commit at which the witness of a stored finding first differs. The range and the\n"
    "options are those of the check that found it. Commits that do not build are skipped, and\n"
    "nothing is checked out.";

static const char examples[] =
    "Exit status: 0 one commit is named, 2 error, 3 it is one of several, or none differs.\n"
    "\n"
    "Examples:\n"
    "  twincall check --base v1.2 || twincall bisect 3fa91c2e\n"
    "  twincall bisect 3fa9 --base v1.0 --head v1.3 --json -\n";

typedef struct {
  char *base;
  char *head;
  int variant;
  char *target;
  char *json_path;
} Request;

static void request_clear(Request *request) {
  g_free(request->base);
  g_free(request->head);
  g_free(request->target);
  g_free(request->json_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static Options *options_for(const StoredFinding *stored, const Request *request,
                            const char *project, GError **error) {
  if (origin_can_replay(stored) && !stored->base) {
    (void)FAIL(error,
               "%s was not found between revisions of git, so it has no range of commits; find it "
               "with 'twincall check --base REV'",
               stored->finding->id);
    return NULL;
  }
  StoredFinding origin = *stored;
  if (request->base && stored->base && !git_has_commit(project, stored->base))
    origin.base = request->base;
  Options *options = origin_restore(&origin, project, !request->head, error);
  if (options && request->base)
    text_set(&options->base, request->base);
  if (options && request->head)
    text_set(&options->head, request->head);
  return options;
}

static Bisection *run(const char *id, const Request *request, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) found = database_read_findings(project, id, error);
  const StoredFinding *stored = found ? found->pdata[0] : NULL;
  g_autoptr(Finding) sighting =
      stored ? origin_sighting(stored, request->variant, request->target, error) : NULL;
  g_autoptr(Options) options = sighting ? options_for(stored, request, project, error) : NULL;
  if (!options)
    return NULL;
  interrupt_catch();
  return bisect(options, project, sighting, error);
}

static void print_steps(const GPtrArray *steps) {
  enum { MOST_LINES = 3 };
  for (guint i = 0; i < MIN(steps->len, MOST_LISTED); i++) {
    const Step *step = steps->pdata[i];
    terminal_print(STYLE_BOLD, "  %.12s%s%s\n", text_or_empty(step->commit),
                   step->commit ? " " : "", step->title);
    g_auto(GStrv) lines = g_strsplit(text_or_empty(step->reason), "\n", MOST_LINES + 1);
    for (guint j = 0; j < MOST_LINES && lines[j]; j++)
      terminal_print(STYLE_PLAIN, "    %s%s\n", j ? "  " : "skipped: ", lines[j]);
  }
  if (steps->len > MOST_LISTED)
    terminal_print(STYLE_PLAIN, "  and %u more\n", steps->len - MOST_LISTED);
}

static void print_bisection(const Bisection *bisection) {
  const char *id = bisection->id;
  if (bisection->finding) {
    text_print_finding(bisection->finding, false);
    terminal_print(STYLE_PLAIN, "\n");
  }
  if (bisection->outcome == BISECTION_FOUND)
    terminal_print(STYLE_RED, "%s first differs with\n", id);
  else if (bisection->outcome == BISECTION_RANGE)
    terminal_print(STYLE_YELLOW, "%s first differs with one of these %u, as some were skipped\n",
                   id, bisection->suspects->len);
  else if (bisection->outcome == BISECTION_UNDECIDED)
    terminal_print(STYLE_YELLOW, "%s was not seen to differ, but these were skipped\n", id);
  else
    terminal_print(STYLE_YELLOW,
                   "%s does not differ between %.7s and %.*s; give another range with --base and "
                   "--head\n",
                   id, bisection->base, bisection->head ? 7 : G_MAXINT,
                   bisection->head ? bisection->head : "the working tree");
  print_steps(bisection->suspects);
}

ExitStatus bisect_command(int argc, char **argv) {
  g_auto(Request) request = {0};
  const GOptionEntry entries[] = {
      {"base", 0, 0, G_OPTION_ARG_FILENAME, &request.base,
       "Start after this revision (default: the finding's old side)", "REV"},
      {"head", 0, 0, G_OPTION_ARG_FILENAME, &request.head,
       "End at this revision (default: the check's --head, or the working tree)", "REV"},
      {"variant", 0, 0, G_OPTION_ARG_INT, &request.variant, "Use the witness of this variant", "N"},
      {"target", 0, 0, G_OPTION_ARG_FILENAME, &request.target,
       "Use the witness in this one of the finding's targets", "NAME"},
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &request.json_path,
       "Write the result as JSON; - is stdout", "FILE"},
      {0},
  };
  const char *id = command_parse_id(&(Usage){"ID", summary, examples, entries}, argc, argv);
  if (!id)
    return STATUS_ERROR;
  /* Make the path absolute, since origin_restore changes to the folder in which the check ran. */
  g_autofree char *json_path = request.json_path && strcmp(request.json_path, "-") != 0
                                   ? g_canonicalize_filename(request.json_path, NULL)
                                   : g_strdup(request.json_path);
  g_autoptr(GError) error = NULL;
  g_autoptr(Bisection) bisection =
      output_prepare(json_path, &error) ? run(id, &request, &error) : NULL;
  if (!bisection)
    return command_failure(error);
  print_bisection(bisection);
  g_autoptr(json_t) json = item_to_json(bisection);
  if (!output_write_json(json, json_path, &error))
    return command_failure(error);
  return bisection->outcome == BISECTION_FOUND ? STATUS_OK : STATUS_INCONCLUSIVE;
}
