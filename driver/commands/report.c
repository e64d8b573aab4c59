/* `twincall report`: another form of a report that was written as JSON. */
#include "commands/command.h"

#include "formats/output.h"
#include "formats/text.h"
#include "support/error.h"

static const Syntax syntax = {
    .name = "report",
    .use = FOR_REPORT,
    .operand = "FILE",
    .parameters = "FILE",
    .summary = "Print a report that --json wrote, and write it in other forms.",
    .examples = "Examples:\n"
                "  twincall report report.json --html report.html\n"
                "  twincall report report.json --markdown - | gh pr comment --body-file -\n"};

static bool is_known_report(const json_t *json, GError **error) {
  long long schema = json_get_number(json, "schema");
  if (schema > REPORT_SCHEMA)
    return FAIL(error, "its schema is %lld, from a later release of twincall", schema);
  return (schema > 0 && *json_get_text(json, "verdict")) ||
         FAIL(error, "it has no \"schema\" or no \"verdict\"; write one with --json");
}

static Report *read_report(const char *path, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &text, &size, error))
    return NULL;
  g_autoptr(json_t) json = json_parse(text, size, error);
  Report *report =
      json && is_known_report(json, error) ? item_from_json(&report_type, json, error) : NULL;
  if (!report)
    g_prefix_error(error, "cannot read the report %s: ", path);
  return report;
}

ExitStatus report_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&syntax, argv);
  if (!options)
    return STATUS_ERROR;
  if (options->words)
    return command_bad_usage("unexpected argument '%s'", options->words[0]);
  g_autoptr(GError) error = NULL;
  g_autoptr(Report) report = read_report(options->operand, &error);
  if (!report)
    return command_failure(error);
  FOR_EACH (const Finding *, finding, report->findings)
    text_print_finding(finding, report_is_single(report));
  text_print_summary(report);
  return outputs_write(options, report, &error) ? STATUS_OK : command_failure(error);
}
