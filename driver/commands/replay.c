/* `twincall replay [ID]`: stored witnesses, on the tree as it is now. */
#include "commands/command.h"
#include "commands/origin.h"
#include "formats/output.h"
#include "formats/text.h"
#include "model/remarks.h"
#include "prepare/prepare.h"
#include "report/join.h"
#include "report/report.h"
#include "report/verdict.h"
#include "search/search.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/explain.h"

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

/* A witness says nothing of the other targets. A target that is no target any more has either
 * stopped reaching a change, which is a cure, or is gone, which leaves nothing to run. */
static void keep_replayed_targets(json_t *report, const Subject *subject, const json_t *witnesses) {
  json_t *rows = json_object_get(report, "targets");
  for (size_t i = json_array_size(rows); i-- > 0;) {
    const json_t *row = json_array_get(rows, i);
    const char *name = json_get_text(row, "name");
    bool is_gap = json_find(subject->gaps, "name", name);
    FOR_EACH (const Subject *, further, subject->further)
      is_gap |= json_find(further->gaps, "name", name) != NULL;
    if (!json_find(witnesses, "target", name) && !is_gap &&
        !g_str_equal(json_get_text(row, "verdict"), "diverged"))
      json_array_remove(rows, i);
  }
  g_autoptr(json_t) gaps = json_array();
  JSON_FOR_EACH (witness, witnesses) {
    const char *name = json_get_text(witness, "target");
    if (json_has_text(json_object_get(subject->analysis, "removed"), name))
      gap_add(gaps, CAUSE_CANNOT_CALL, name, "%s was removed, so its witness cannot run", name);
  }
  JSON_FOR_EACH (gap, gaps)
    json_array_append_new(rows, verdict_of_gap(gap));
}

static void note_cures(json_t *report, const json_t *witnesses) {
  JSON_FOR_EACH (witness, witnesses) {
    const char *id = json_get_text(witness, "id");
    const char *target = json_get_text(witness, "target");
    const json_t *row = json_find(json_object_get(report, "targets"), "name", target);
    if (!json_find(json_object_get(report, "findings"), "id", id) &&
        !json_find(json_object_get(report, "accepted"), "id", id) &&
        !g_str_equal(json_get_text(row, "verdict"), "inconclusive"))
      note_add(json_object_get(report, "notes"), "gone", "%s in %s no longer reproduces", id,
               target);
  }
}

static json_t *replay_together(const StoredFinding *origin, const json_t *findings,
                               const Workspace *workspace, GError **error) {
  g_autoptr(Options) options = origin_restore(origin, workspace->project, false, error);
  g_autoptr(Subject) subject = options ? subject_build(options, workspace, error) : NULL;
  if (!subject)
    return NULL;
  g_autoptr(Search) search = search_new(subject, NULL, text_print_finding);
  search_offer_stored(search, findings);
  search_conclude(search);
  json_t *report = report_of_search(search);
  g_autoptr(json_t) witnesses = findings_sightings(findings);
  keep_replayed_targets(report, subject, witnesses);
  note_cures(report, findings);
  return report;
}

static json_t *leave_unreplayed(const StoredFinding *origin, const json_t *findings) {
  json_t *report = report_new_empty("replay");
  g_autoptr(json_t) gaps = json_array();
  JSON_FOR_EACH (finding, findings)
    gap_add(gaps, CAUSE_CANNOT_CALL, json_get_text(finding, "target"),
            "%s was met by 'twincall %s', which keeps no input; run that again",
            json_get_text(finding, "id"), origin->command);
  JSON_FOR_EACH (gap, gaps)
    json_array_append_new(json_object_get(report, "targets"), verdict_of_gap(gap));
  return report;
}

static void merge_report(json_t *sum, const json_t *part) {
  for (const char *const *key = WORDS("targets", "findings", "accepted", "notes", "changed"); *key;
       key++)
    json_array_extend(json_object_get(sum, *key), json_object_get(part, *key));
  json_int_t inputs = json_get_number(sum, "runs") + json_get_number(part, "runs");
  json_object_set_new(sum, "runs", json_integer(inputs));
  json_object_set_new(sum, "verdict",
                      json_string(verdict_overall(json_object_get(sum, "targets"))));
  for (const char *const *key = WORDS("diff", "waivers"); *key; key++)
    if (json_array_size(json_object_get(sum, *key)) == 0)
      json_object_set(sum, *key, json_object_get(part, *key));
  json_object_update_missing(sum, (json_t *)part);
}

/* Findings of like checks share one build. */
static bool replay_all(const GPtrArray *stored, const char *project, json_t *report,
                       GError **error) {
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  if (!workspace)
    return false;
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  FOR_EACH (const StoredFinding *, first, stored) {
    if (g_hash_table_contains(done, first))
      continue;
    g_autoptr(json_t) witnesses = json_array();
    FOR_EACH (StoredFinding *, other, stored)
      if (origins_are_equal(first, other) && g_hash_table_add(done, other))
        json_array_append(witnesses, other->finding);
    g_autoptr(json_t) part = origin_can_replay(first)
                                 ? replay_together(first, witnesses, workspace, error)
                                 : leave_unreplayed(first, witnesses);
    if (!part)
      return false;
    merge_report(report, part);
  }
  return true;
}

static json_t *replay(const char *id, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(GPtrArray) stored = database_read_findings(project, id, error);
  if (!stored)
    return NULL;
  g_autoptr(json_t) report = report_new_empty("replay");
  if (stored->len == 0) {
    terminal_print(STYLE_PLAIN, "No findings are stored, so there is nothing to replay.\n");
    return g_steal_pointer(&report);
  }
  interrupt_catch();
  if (!replay_all(stored, project, report, error))
    return NULL;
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
  g_autoptr(json_t) report = replay(options->words ? options->words[0] : NULL, &error);
  if (!report || !outputs_write(options, report, &error))
    return command_failure(error);
  return report_exit_status(report, options->allows_inconclusive);
}
