#include "model/report.h"

static const char *const outcome_words[] = {
    [PROPOSAL_INCONCLUSIVE] = "inconclusive",
    [PROPOSAL_CONFIRMED] = "confirmed",
    [PROPOSAL_NO_DIFFERENCE] = "no difference",
    [PROPOSAL_FAULTS_THE_OLD_SIDE] = "faults the old side",
    [PROPOSAL_MALFORMED] = "malformed",
};

static bool has_budget(const void *settings) {
  return ((const Settings *)settings)->seed != NO_NUMBER;
}

static bool has_proposals(const void *report) {
  return ((const Report *)report)->proposals->len > 0;
}

static const Field fix_result_fields[] = {
    {"file", TEXT_AT(FixResult, file), .presence = REQUIRED},
    {"old", TEXT_AT(FixResult, old), .presence = NULLABLE},
    {"new", TEXT_AT(FixResult, new), .presence = NULLABLE},
    {"is_fixed", FLAG_AT(FixResult, is_fixed), .presence = REQUIRED},
};
const ItemType fix_result_type = ITEM_TYPE(FixResult, fix_result_fields, NULL);

static const Field proposal_result_fields[] = {
    {"findings", TEXTS_AT(ProposalResult, findings), .presence = DEFAULTED},
    {"number", NUMBER_AT(ProposalResult, number), .presence = REQUIRED},
    {"name", TEXT_AT(ProposalResult, name), .presence = DEFAULTED},
    {"line", NUMBER_AT(ProposalResult, line), .presence = OPTIONAL},
    {"result", WORD_AT(ProposalResult, outcome, outcome_words), .presence = DEFAULTED},
    {"reason", TEXT_AT(ProposalResult, reason), .presence = NULLABLE},
};
const ItemType proposal_result_type = ITEM_TYPE(ProposalResult, proposal_result_fields, NULL);

static const Field compiled_file_fields[] = {
    {"file", TEXT_AT(CompiledFile, file), .presence = REQUIRED},
    {"flags", TEXTS_AT(CompiledFile, flags), .presence = DEFAULTED},
};
const ItemType compiled_file_type = ITEM_TYPE(CompiledFile, compiled_file_fields, NULL);

static const Field settings_fields[] = {
    {"old", TEXT_AT(Settings, old), .presence = NULLABLE},
    {"new", TEXT_AT(Settings, new), .presence = REQUIRED},
    {"sources", TEXT_AT(Settings, sources), .presence = DEFAULTED},
    {"files", ITEMS_AT(Settings, files, compiled_file_type), .presence = DEFAULTED},
    {"cflags", TEXTS_AT(Settings, cflags), .presence = DEFAULTED},
    {"compiler", TEXT_AT(Settings, compiler), .presence = DEFAULTED},
    {"sanitizers", TEXTS_AT(Settings, sanitizers), .presence = DEFAULTED},
    {"harness", TEXT_AT(Settings, harness), .presence = NULLABLE},
    {"found", TEXT_AT(Settings, found), .presence = NULLABLE},
    {"further", TEXTS_AT(Settings, further), .presence = DEFAULTED},
    {"executables", TEXTS_AT(Settings, executables), .presence = DEFAULTED},
    {"confined", ANSWER_AT(Settings, confined), .presence = OPTIONAL},
    {"shard", TEXT_AT(Settings, shard), .presence = NULLABLE},
    {"digest", TEXT_AT(Settings, digest), .presence = OPTIONAL},
    {"root", TEXT_AT(Settings, root), .presence = NULLABLE},
    {"seed", NUMBER_AT(Settings, seed), .presence = OPTIONAL},
    {"jobs", NUMBER_AT(Settings, jobs), .presence = OPTIONAL},
    {"time", REAL_AT(Settings, time), .presence = NULLABLE},
    {"runs", NUMBER_AT(Settings, runs), .presence = NULLABLE, .is_written = has_budget},
    {"timeout", NUMBER_AT(Settings, timeout), .presence = OPTIONAL},
    {"rss_limit_mb", NUMBER_AT(Settings, rss_limit_mb), .presence = OPTIONAL},
    {"ulps", NUMBER_AT(Settings, ulps), .presence = DEFAULTED},
    {"rel_tol", REAL_AT(Settings, rel_tol), .presence = DEFAULTED},
    {"abs_tol", REAL_AT(Settings, abs_tol), .presence = DEFAULTED},
    {"signed_zero", FLAG_AT(Settings, signed_zero), .presence = DEFAULTED},
    {"strict_state", FLAG_AT(Settings, strict_state), .presence = DEFAULTED},
    {"ignore", TEXTS_AT(Settings, ignore), .presence = DEFAULTED},
    {"build", TEXT_AT(Settings, build), .presence = OPTIONAL},
    {"tests", TEXTS_AT(Settings, tests), .presence = OPTIONAL},
};
const ItemType settings_type = ITEM_TYPE(Settings, settings_fields, NULL);

static const Field report_fields[] = {
    {"schema", NUMBER_AT(Report, schema), .presence = DEFAULTED},
    {"command", TEXT_AT(Report, command), .presence = DEFAULTED},
    {"verdict", WORD_AT(Report, verdict, verdict_words), .presence = DEFAULTED},
    {"runs", NUMBER_AT(Report, runs), .presence = DEFAULTED},
    {"targets", ITEMS_AT(Report, targets, row_type), .presence = DEFAULTED},
    {"findings", ITEMS_AT(Report, findings, finding_type), .presence = DEFAULTED},
    {"accepted", ITEMS_AT(Report, accepted, finding_type), .presence = DEFAULTED},
    {"waivers", ITEMS_AT(Report, waivers, waiver_type), .presence = DEFAULTED},
    {"fixes", ITEMS_AT(Report, fixes, fix_result_type), .presence = DEFAULTED},
    {"notes", ITEMS_AT(Report, notes, note_type), .presence = DEFAULTED},
    {"changed", TEXTS_AT(Report, changed), .presence = DEFAULTED},
    {"changed_lines", ITEMS_AT(Report, accounts, account_type), .presence = OPTIONAL},
    {"lines_not_run", ITEMS_AT(Report, lines_not_run, source_line_type), .presence = DEFAULTED},
    {"diff", ITEMS_AT(Report, diff, diff_file_type), .presence = DEFAULTED},
    {"configuration", ITEM_AT(Report, settings, settings_type), .presence = OPTIONAL},
    {"proposals", ITEMS_AT(Report, proposals, proposal_result_type), .presence = DEFAULTED,
     .is_written = has_proposals},
    {"progress", ITEM_AT(Report, progress, curve_type), .presence = OPTIONAL},
    {NULL, FLAG_AT(Report, is_partial), .presence = DEFAULTED},
};
const ItemType report_type = ITEM_TYPE(Report, report_fields, NULL);

Report *report_new(const char *command) {
  Report *report = item_new(&report_type);
  report->schema = REPORT_SCHEMA;
  text_set(&report->command, command);
  return report;
}

void report_judge(Report *report) {
  report->verdict = rows_verdict(report->targets);
  if (report->verdict == VERDICT_PLAUSIBLE && accounts_count(report->accounts, ACCOUNT_OPEN) > 0)
    report->verdict = VERDICT_INCONCLUSIVE;
}

unsigned report_causes(const Report *report) {
  unsigned causes = 0;
  FOR_EACH (const Row *, row, report->targets)
    causes |= row_is_gap(row) ? 1U << row->cause : 0;
  for (guint i = 0; report->accounts && i < report->accounts->len; i++) {
    const Account *line = report->accounts->pdata[i];
    causes |= line->status == ACCOUNT_OPEN ? 1U << line->cause : 0;
  }
  return causes;
}

bool report_is_single(const Report *report) {
  return g_str_equal(report->command, "fuzz") || (report->settings && !report->settings->old);
}

const char *proposal_outcome_word(ProposalOutcome outcome) {
  return outcome_words[outcome];
}
