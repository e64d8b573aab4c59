/* One page that needs no other file and runs no script. */
#include "formats/html.h"

#include "build_info.h"
#include "formats/formats.h"
#include "formats/open_points.h"
#include "formats/readable.h"
#include "formats/wording.h"

#include <stdarg.h>

static const unsigned char style[] = {
#include "page_style.inc"
};

typedef void AppendItem(GString *out, const Report *report, const void *item);

void html_printf(GString *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(out, markup);
}

static void append_head(GString *out, const Report *report) {
  html_printf(out,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" "
              "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
              "<title>twincall: %s</title>\n<style>\n",
              verdict_words[report->verdict]);
  g_string_append_len(out, (const char *)style, sizeof style);
  html_printf(out, "</style>\n</head>\n");
}

static void append_figure(GString *out, const char *anchor, size_t count, const char *label) {
  if (count > 0)
    html_printf(out, "<a href=\"#%s\">%s <b>%zu</b></a>\n", anchor, label, count);
}

static void append_header(GString *out, const Report *report, const GPtrArray *targets,
                          const GPtrArray *notes) {
  const char *verdict = verdict_words[report->verdict];
  const Settings *configuration = report->settings;
  g_autofree char *conclusion = wording_conclusion(report);
  html_printf(out, "<header class=\"%s\">\n<p class=\"quiet\"><b>twincall %s</b>", verdict,
              report->command);
  if (configuration)
    html_printf(out, " · %s", configuration->new);
  if (configuration && !report_is_single(report))
    html_printf(out, " against %s", text_or_empty(configuration->old));
  html_printf(out, "</p>\n<h1>%s</h1>\n<p class=\"conclusion\">%s.</p>\n", verdict, conclusion);
  g_autofree char *lines = accounts_summary(report);
  if (lines)
    html_printf(out, "<p class=\"quiet\">%s.</p>\n", lines);
  html_printf(out, "<nav>\n");
  append_figure(out, "findings", report->findings->len, "Findings");
  append_figure(out, "accepted", report->accepted->len, "Accepted");
  append_figure(out, "diff", report->diff->len, "Changed files");
  append_figure(out, "targets", targets->len, "Targets");
  append_figure(out, "notes", notes->len, "Notes");
  html_printf(out, "</nav>\n</header>\n");
}

/* `remark` may be NULL. */
static void append_source_line(GString *out, const char *file, long long line, const char *source,
                               const char *remark) {
  g_autofree char *text = g_strstrip(g_strdup(source));
  html_printf(out, "<div class=\"row\"><p class=\"quiet\"><code>%s:%lld</code>", file, line);
  if (remark)
    html_printf(out, " · %s", remark);
  html_printf(out, "</p><code>%s</code></div>\n", text);
}

static void append_idle_line(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const SourceLine *line = item;
  append_source_line(out, text_or_empty(line->file), line->line, line->text, NULL);
}

static void append_line_not_run(GString *out, const Report *report G_GNUC_UNUSED,
                                const void *item) {
  const Account *line = item;
  g_autofree char *remark = g_strconcat(account_status_words[line->status],
                                        line->is_old ? ", on the old side" : "", NULL);
  append_source_line(out, line->file, line->line, line->text, remark);
}

static void append_open_point(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const OpenPoint *point = item;
  html_printf(out, "<div class=\"row inconclusive\"><p><span class=\"badge\">%s</span> %s</p>",
              point->cause ? cause_words[point->cause] : "unchecked", point->reason);
  g_autoptr(GString) lines = g_string_new(NULL);
  FOR_EACH (const Account *, line, point->lines) {
    g_autofree char *label = account_label(line);
    g_autofree char *text = g_strstrip(g_strdup(line->text));
    g_string_append_printf(lines, "%s%s  %s", line_index ? "\n" : "", label, text);
  }
  if (lines->len > 0)
    html_printf(out, "<pre>%s</pre>", lines->str);
  if (point->advice)
    html_printf(out, "<p class=\"quiet\">%s.</p>", point->advice);
  html_printf(out, "</div>\n");
}

static void append_waiver(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const Waiver *waiver = item;
  append_source_line(out, waiver->file, waiver->line, waiver->text, waiver_description(waiver));
}

static void append_fix(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const FixResult *fix = item;
  g_autofree char *text = wording_fix(fix);
  html_printf(out, "<div class=\"row\">%s</div>\n", text);
}

static void append_proposal(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const ProposalResult *proposal = item;
  g_autofree char *text = proposal_description(proposal);
  html_printf(out, "<div class=\"row\">%s</div>\n", text);
}

static void append_target(GString *out, const Report *report, const void *item) {
  const Row *target = item;
  const char *verdict = verdict_words[target->verdict];
  g_autofree char *counts = wording_counts(report, target);
  html_printf(out,
              "<div class=\"row target %s\"><span class=\"badge\">%s</span><code>%s</code>"
              "<div><p class=\"quiet\">%s</p><p>%s</p></div></div>\n",
              verdict, verdict, target->name, counts, text_or_empty(target->reason));
}

static void append_note(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const Note *note = item;
  g_autofree char *witness = readable_witness(note->prelude, note->witness);
  html_printf(out, "<div class=\"row\">%s", note->text);
  if (*witness)
    html_printf(out, "<pre>%s</pre>", witness);
  html_printf(out, "</div>\n");
}

static void append_section(GString *out, const Report *report, const GPtrArray *items,
                           const char *key, const char *title, AppendItem *append) {
  if (items->len == 0)
    return;
  html_printf(out, "<section id=\"%s\">\n<h2>%s</h2>\n<div class=\"%s\">\n", key, title,
              append == html_finding ? "cards" : "card");
  FOR_EACH (const void *, item, items)
    append(out, report, item);
  html_printf(out, "</div>\n</section>\n");
}

static void append_footer(GString *out, const Report *report) {
  if (report->settings) {
    g_autofree char *configuration = wording_configuration(report);
    html_printf(out, "<section>\n<h2>Configuration</h2>\n<pre>%s</pre>\n</section>\n",
                configuration);
  }
  html_printf(out, "<footer class=\"quiet\">twincall %s</footer>\n", BUILD_VERSION);
}

char *format_html(const Report *raw_report) {
  g_autoptr(Report) report = readable_copy(raw_report);
  g_autoptr(GPtrArray) targets = targets_by_urgency(report);
  g_autoptr(GPtrArray) points = open_points(report);
  g_autoptr(GPtrArray) not_run = accounts_not_run(report);
  g_autoptr(GPtrArray) notes = notes_worth_listing(report);
  GString *out = g_string_new(NULL);
  append_head(out, report);
  html_printf(out, "<body>\n<main>\n");
  append_header(out, report, targets, notes);
  append_section(out, report, report->waivers, "waivers", "The patch narrows its own check",
                 append_waiver);
  append_section(out, report, report->findings, "findings", "Findings", html_finding);
  append_section(out, report, points, "open", "Not accounted for", append_open_point);
  append_section(out, report, report->accepted, "accepted", "Accepted findings", html_finding);
  append_section(out, report, report->fixes, "fixes", "Inputs that the patch must fix", append_fix);
  append_section(out, report, report->proposals, "proposals", "Proposals", append_proposal);
  html_diff(out, report);
  append_section(out, report, not_run, "not_run", "Changed lines that need not run",
                 append_line_not_run);
  if (report->diff->len == 0 && !report->accounts)
    append_section(out, report, report->lines_not_run, "lines_not_run", "Lines that never ran",
                   append_idle_line);
  html_plot(out, report);
  append_section(out, report, targets, "targets", "Targets", append_target);
  append_section(out, report, notes, "notes", "Notes", append_note);
  append_footer(out, report);
  html_printf(out, "</main>\n</body>\n</html>\n");
  return g_string_free(out, FALSE);
}
