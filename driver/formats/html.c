/* One page that needs no other file and runs no script. */
#include "formats/html.h"

#include "build_info.h"
#include "formats/formats.h"
#include "formats/readable.h"
#include "formats/wording.h"

#include <stdarg.h>

static const unsigned char style[] = {
#include "page_style.inc"
};

typedef void AppendItem(GString *out, const json_t *report, const json_t *item);

void html_printf(GString *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(out, markup);
}

static void append_head(GString *out, const json_t *report) {
  html_printf(out,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" "
              "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
              "<title>twincall: %s</title>\n<style>\n",
              json_get_text(report, "verdict"));
  g_string_append_len(out, (const char *)style, sizeof style);
  html_printf(out, "</style>\n</head>\n");
}

static void append_figure(GString *out, const char *anchor, size_t count, const char *label) {
  if (count > 0)
    html_printf(out, "<a href=\"#%s\">%s <b>%zu</b></a>\n", anchor, label, count);
}

static void append_header(GString *out, const json_t *report) {
  const char *verdict = json_get_text(report, "verdict");
  const json_t *configuration = json_object_get(report, "configuration");
  g_autofree char *conclusion = wording_conclusion(report);
  html_printf(out, "<header class=\"%s\">\n<p class=\"quiet\"><b>twincall %s</b>", verdict,
              json_get_text(report, "command"));
  if (configuration)
    html_printf(out, " · %s", json_get_text(configuration, "new"));
  if (configuration && !report_is_single(report))
    html_printf(out, " against %s", json_get_text(configuration, "old"));
  html_printf(out, "</p>\n<h1>%s</h1>\n<p class=\"conclusion\">%s.</p>\n<nav>\n", verdict,
              conclusion);
  static const char *const lists[][2] = {{"findings", "Findings"},
                                         {"accepted", "Accepted"},
                                         {"diff", "Changed files"},
                                         {"targets", "Targets"},
                                         {"notes", "Notes"}};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    append_figure(out, lists[i][0], json_array_size(json_object_get(report, lists[i][0])),
                  lists[i][1]);
  html_printf(out, "</nav>\n</header>\n");
}

static void append_source_line(GString *out, const json_t *report G_GNUC_UNUSED,
                               const json_t *line) {
  g_autofree char *text = g_strstrip(g_strdup(json_get_text(line, "text")));
  html_printf(out, "<div class=\"row\"><p class=\"quiet\"><code>%s:%lld</code>",
              json_get_text(line, "file"), json_get_number(line, "line"));
  if (json_object_get(line, "kind"))
    html_printf(out, " · %s", waiver_description(line));
  html_printf(out, "</p><code>%s</code></div>\n", text);
}

static void append_fix(GString *out, const json_t *report G_GNUC_UNUSED, const json_t *fix) {
  g_autofree char *text = wording_fix(fix);
  html_printf(out, "<div class=\"row\">%s</div>\n", text);
}

static void append_proposal(GString *out, const json_t *report G_GNUC_UNUSED,
                            const json_t *proposal) {
  g_autofree char *text = proposal_description(proposal);
  html_printf(out, "<div class=\"row\">%s</div>\n", text);
}

static void append_target(GString *out, const json_t *report, const json_t *target) {
  const char *verdict = json_get_text(target, "verdict");
  g_autofree char *counts = wording_counts(report, target);
  html_printf(out,
              "<div class=\"row target %s\"><span class=\"badge\">%s</span><code>%s</code>"
              "<div><p class=\"quiet\">%s</p><p>%s</p></div></div>\n",
              verdict, verdict, json_get_text(target, "name"), counts,
              json_get_text(target, "reason"));
}

static void append_note(GString *out, const json_t *report G_GNUC_UNUSED, const json_t *note) {
  g_autofree char *witness = readable_witness(note);
  html_printf(out, "<div class=\"row\">%s", json_get_text(note, "text"));
  if (*witness)
    html_printf(out, "<pre>%s</pre>", witness);
  html_printf(out, "</div>\n");
}

static void append_section(GString *out, const json_t *report, const char *key, const char *title,
                           AppendItem *append) {
  const json_t *items = json_object_get(report, key);
  if (json_array_size(items) == 0)
    return;
  html_printf(out, "<section id=\"%s\">\n<h2>%s</h2>\n<div class=\"%s\">\n", key, title,
              append == html_finding ? "cards" : "card");
  JSON_FOR_EACH (item, items)
    append(out, report, item);
  html_printf(out, "</div>\n</section>\n");
}

static void append_footer(GString *out, const json_t *report) {
  if (json_object_get(report, "configuration")) {
    g_autofree char *configuration = wording_configuration(report);
    html_printf(out, "<section>\n<h2>Configuration</h2>\n<pre>%s</pre>\n</section>\n",
                configuration);
  }
  html_printf(out, "<footer class=\"quiet\">twincall %s</footer>\n", BUILD_VERSION);
}

char *format_html(const json_t *raw_report) {
  g_autoptr(json_t) report = readable_copy(raw_report);
  json_object_set_new(report, "targets", targets_by_urgency(report));
  GString *out = g_string_new(NULL);
  append_head(out, report);
  html_printf(out, "<body>\n<main>\n");
  append_header(out, report);
  append_section(out, report, "waivers", "The patch narrows its own check", append_source_line);
  append_section(out, report, "findings", "Findings", html_finding);
  append_section(out, report, "accepted", "Accepted findings", html_finding);
  append_section(out, report, "fixes", "Inputs that the patch must fix", append_fix);
  append_section(out, report, "proposals", "Proposals", append_proposal);
  html_diff(out, report);
  if (json_array_size(json_object_get(report, "diff")) == 0)
    append_section(out, report, "lines_not_run", "Lines that never ran", append_source_line);
  html_plot(out, report);
  append_section(out, report, "targets", "Targets", append_target);
  append_section(out, report, "notes", "Notes", append_note);
  append_footer(out, report);
  html_printf(out, "</main>\n</body>\n</html>\n");
  return g_string_free(out, FALSE);
}
