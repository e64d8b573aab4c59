/* `twincall replay [ID]`: stored witnesses, on the tree as it is now. */
#include "commands/command.h"
#include "commands/origin.h"
#include "formats/output.h"
#include "formats/text.h"
#include "model/remarks.h"
#include "prepare/prepare.h"
#include "report/join.h"
#include "search/breaks.h"
#include "search/search.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

static const Syntax replay_syntax = {
    .name = "replay",
    .use = FOR_REPLAY,
    .parameters = "[ID]",
    .summary = "Rerun one stored finding, or all, on the tree as it is now. The old side and the "
               "options are\n"
               "those of the check that found it.",
    .examples = "Exit status: 0 gone, 1 still there, 2 error, 3 inconclusive.\n"
                "\n"
                "Examples:\n"
                "  twincall replay\n"
                "  twincall replay 3fa91c2e\n"};

static bool is_gap(const Subject *subject, const char *name) {
  FOR_EACH (const Subject *, further, subject->further)
    if (gaps_find(further->gaps, name))
      return true;
  return gaps_find(subject->gaps, name) != NULL;
}

static void add_gap_rows(Report *report, const GPtrArray *gaps) {
  FOR_EACH (const Gap *, gap, gaps)
    rows_add_gap(report->targets, gap);
}

/* Only the witnesses ran, so the rows of other targets are dropped. If a witness's function is no
 * target any more because it reaches no change, it is fixed. If it was removed, that is a gap. */
static void keep_replayed_targets(Report *report, const Subject *subject,
                                  const GPtrArray *witnesses) {
  for (guint i = report->targets->len; i-- > 0;) {
    const Row *row = report->targets->pdata[i];
    if (!ITEMS_FIND(Finding, witnesses, seen.target, row->name) && !is_gap(subject, row->name) &&
        row->verdict != VERDICT_DIVERGED)
      g_ptr_array_remove_index(report->targets, i);
  }
  g_autoptr(GPtrArray) gaps = items_new();
  FOR_EACH (const Finding *, witness, witnesses) {
    const char *name = witness->seen.target;
    if (witness->kind != FINDING_INTERFACE && strings_contain(subject->analysis->removed, name))
      gap_add(gaps, CAUSE_CANNOT_CALL, name, "%s was removed, so its witness cannot run", name);
  }
  add_gap_rows(report, gaps);
}

static void note_cures(Report *report, const GPtrArray *witnesses) {
  FOR_EACH (const Finding *, witness, witnesses) {
    const Row *row = rows_find(report->targets, witness->seen.target);
    if (!ITEMS_FIND(Finding, report->findings, id, witness->id) &&
        !ITEMS_FIND(Finding, report->accepted, id, witness->id) &&
        !(row && row->verdict == VERDICT_INCONCLUSIVE))
      note_add(report->notes, NOTE_GONE, "%s in %s no longer reproduces", witness->id,
               witness->seen.target);
  }
}

static Report *replay_together(const StoredFinding *origin, const GPtrArray *findings,
                               const Workspace *workspace, GError **error) {
  g_autoptr(Options) options = origin_restore(origin, workspace->project, false, error);
  g_autoptr(Subject) subject = options ? subject_build(options, workspace, error) : NULL;
  if (!subject)
    return NULL;
  g_autoptr(Search) search = search_new(subject, NULL, text_print_finding);
  search_enter_breaks(search, findings);
  search_offer_stored(search, findings);
  search_conclude(search);
  Report *report = report_of_search(search);
  g_autoptr(GPtrArray) witnesses = findings_split(findings);
  keep_replayed_targets(report, subject, witnesses);
  note_cures(report, findings);
  return report;
}

static Report *leave_unreplayed(const StoredFinding *origin, const GPtrArray *findings) {
  Report *report = report_new("replay");
  g_autoptr(GPtrArray) gaps = items_new();
  FOR_EACH (const Finding *, finding, findings)
    gap_add(gaps, CAUSE_CANNOT_CALL, finding->seen.target,
            "%s was met by 'twincall %s', which keeps no input; run that again", finding->id,
            origin->command);
  add_gap_rows(report, gaps);
  return report;
}

static void merge_report(Report *sum, const Report *part) {
  items_extend(sum->targets, part->targets);
  items_extend(sum->findings, part->findings);
  items_extend(sum->accepted, part->accepted);
  items_extend(sum->notes, part->notes);
  strings_extend(sum->changed, part->changed);
  sum->runs += part->runs;
  if (sum->diff->len == 0)
    items_extend(sum->diff, part->diff);
  if (sum->waivers->len == 0)
    items_extend(sum->waivers, part->waivers);
  if (!sum->settings)
    sum->settings = item_copy(part->settings);
}

/* Findings of like checks share one build. */
static bool replay_all(const GPtrArray *stored, const char *project, Report *report,
                       GError **error) {
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  if (!workspace)
    return false;
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  FOR_EACH (const StoredFinding *, first, stored) {
    if (g_hash_table_contains(done, first))
      continue;
    g_autoptr(GPtrArray) witnesses = items_new();
    FOR_EACH (StoredFinding *, other, stored)
      if (origins_are_equal(first, other) && g_hash_table_add(done, other))
        items_add_copy(witnesses, other->finding);
    g_autoptr(Report) part = origin_can_replay(first)
                                 ? replay_together(first, witnesses, workspace, error)
                                 : leave_unreplayed(first, witnesses);
    if (!part)
      return false;
    merge_report(report, part);
  }
  return true;
}

static Report *replay(const char *id, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) stored = database_read_findings(project, id, error);
  if (!stored)
    return NULL;
  g_autoptr(Report) report = report_new("replay");
  if (stored->len == 0) {
    terminal_print(STYLE_PLAIN, "No findings are stored, so there is nothing to replay.\n");
    report_judge(report);
    return g_steal_pointer(&report);
  }
  interrupt_catch();
  if (!replay_all(stored, project, report, error))
    return NULL;
  report_judge(report);
  text_print_summary(report);
  return g_steal_pointer(&report);
}

ExitStatus replay_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&replay_syntax, argv);
  if (!options)
    return STATUS_ERROR;
  if (options->words && options->words[1])
    return command_bad_usage("unexpected argument '%s'", options->words[1]);
  g_autoptr(GError) error = NULL;
  g_autoptr(Report) report = replay(options->words ? options->words[0] : NULL, &error);
  if (!report || !outputs_write(options, report, &error))
    return command_failure(error);
  return report_exit_status(report, options);
}
