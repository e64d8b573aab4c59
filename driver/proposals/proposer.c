#include "proposals/proposer.h"

#include "model/remarks.h"
#include "proposals/form.h"
#include "proposals/trial.h"
#include "report/coverage.h"
#include "revisions/diff.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "support/user_command.h"

#include <string.h>

static json_t *signatures(const Subject *subject) {
  json_t *list = json_array();
  FOR_EACH (const Target *, target, subject->analysis->targets)
    if (text_is_given(target->prototype) && !text_is_given(target->obstacle))
      json_array_append_new(list, json_text(target->prototype));
  return list;
}

static char *compose_brief(const Search *search) {
  const Subject *subject = search->subject;
  g_autoptr(Report) coverage = report_new("check");
  coverage_describe(subject, search->evidence, coverage);
  g_autofree char *diff = diff_as_text(subject->diff);
  json_t *not_run = json_array();
  FOR_EACH (const SourceLine *, line, coverage->lines_not_run)
    json_array_append_new(not_run, item_to_json(line));
  g_autoptr(json_t) brief =
      json_pack("{si ss ss so so sn}", "version", 1, "task", proposals_guide, "diff", diff,
                "signatures", signatures(subject), "lines_not_run", not_run, "harness");
  FOR_EACH (const Unit *, unit, subject->harness[NEW])
    json_object_set_new(brief, "harness",
                        json_text(revision_text(subject->revisions[NEW], unit->path)));
  return json_print(brief, JSON_INDENT(2));
}

static GPtrArray *ask(const Search *search, GError **error) {
  const Options *options = search->subject->options;
  g_autofree char *input = workspace_scratch_path(search->subject->workspace, "brief.json");
  g_autofree char *output = workspace_scratch_path(search->subject->workspace, "proposals.json");
  g_autofree char *brief = compose_brief(search);
  progress_step("asking the proposer");
  if (!file_write(input, brief, strlen(brief), error) ||
      !user_command_run(&(UserCommand){"the proposer", options->proposer, input, output,
                                       options->command_timeout},
                        error))
    return NULL;
  GPtrArray *proposals = proposals_read(output, options->harness != NULL, error);
  if (!proposals)
    g_prefix_error(error, "the proposer printed no list of proposals: ");
  return proposals;
}

void proposer_consult(Search *search) {
  const Options *options = search->subject->options;
  search_settle(search);
  if (!search->subject->worker || interrupt_count() > 0 ||
      (gint64)search_count_findings(search) >= options->max_findings)
    return;
  g_autoptr(GError) failure = NULL;
  g_autoptr(GPtrArray) proposals = ask(search, &failure);
  if (!proposals || !proposals_try(search, proposals, &failure))
    gap_add(search->evidence->doubts, CAUSE_INTERRUPTED, "--propose", "%s", failure->message);
}
