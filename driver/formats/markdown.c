/* A comment for a pull request. */
#include "formats/markdown.h"

#include "formats/formats.h"
#include "formats/markdown_text.h"
#include "formats/readable.h"
#include "formats/wording.h"

#include <string.h>

/* GitHub takes 65,536 characters. Each list has its own share, so that none crowds another out. */
enum { FINDINGS_BYTES = 28000, LIST_BYTES = 4000, MOST_OTHER_TARGETS = 3, MOST_VALUE_BYTES = 1000 };

typedef void AppendItem(GString *out, const json_t *report, const json_t *item);

static void append_taken_prose(GString *out, char *text) {
  markdown_prose(out, text);
  g_free(text);
}

static void append_place(GString *out, const json_t *located) {
  g_autofree char *place =
      g_strdup_printf("%s:%lld", json_get_text(located, "file"), json_get_number(located, "line"));
  markdown_code(out, place);
}

void markdown_evidence(GString *out, const json_t *report, const json_t *finding) {
  g_autofree char *witness = readable_witness(finding);
  markdown_block(out, "c", witness);
  g_autofree char *path = readable_clip(json_get_text(finding, "path"), MOST_VALUE_BYTES);
  g_autofree char *old = readable_clip(json_get_text(finding, "old"), MOST_VALUE_BYTES);
  g_autofree char *new = readable_clip(json_get_text(finding, "new"), MOST_VALUE_BYTES);
  g_autofree char *values = report_is_single(report)
                                ? g_strdup_printf("%s: %s", path, new)
                                : g_strdup_printf("%s\n  old: %s\n  new: %s", path, old, new);
  markdown_block(out, "text", values);
}

static void append_changed_lines(GString *out, const json_t *finding) {
  g_autoptr(GString) lines = g_string_new(NULL);
  JSON_FOR_EACH (line, json_object_get(finding, "removed"))
    g_string_append_printf(lines, "-%s\n", json_get_text(line, "text"));
  JSON_FOR_EACH (line, json_object_get(finding, "added"))
    g_string_append_printf(lines, "+%s\n", json_get_text(line, "text"));
  markdown_block(out, "diff", lines->str);
}

static void open_fold(GString *out, const char *title) {
  g_string_append_printf(out, "<details><summary>%s</summary>\n\n", title);
}

static void close_fold(GString *out) {
  g_string_append(out, "\n</details>\n\n");
}

static void append_other_targets(GString *out, const json_t *report, const json_t *others) {
  size_t count = json_array_size(others);
  if (count == 0)
    return;
  g_autofree char *title = g_strdup_printf("Other targets that show it (%zu)", count);
  open_fold(out, title);
  for (size_t i = 0; i < MIN(count, MOST_OTHER_TARGETS); i++) {
    markdown_code(out, json_get_text(json_array_get(others, i), "target"));
    g_string_append(out, "\n\n");
    markdown_evidence(out, report, json_array_get(others, i));
  }
  close_fold(out);
}

static void append_title(GString *out, const json_t *report, const json_t *finding) {
  g_autofree char *headline = wording_headline(report, finding);
  const char *target = json_get_text(finding, "target");
  markdown_code(out, target);
  g_string_append(out, " ");
  markdown_prose(out, headline + (g_str_has_prefix(headline, target) ? strlen(target) : 0));
  g_string_append(out, " (");
  markdown_code(out, json_get_text(finding, "id"));
  g_string_append(out, ")");
}

static void append_finding(GString *out, const json_t *report, const json_t *finding) {
  g_string_append(out, "### ");
  append_title(out, report, finding);
  g_string_append(out, "\n\n");
  markdown_evidence(out, report, finding);
  if (json_object_get(finding, "tolerance")) {
    g_autofree char *tolerance = wording_tolerance(json_object_get(finding, "tolerance"));
    markdown_prose(out, tolerance);
    g_string_append(out, ".\n\n");
  }
  g_string_append(out, "At ");
  append_place(out, finding);
  g_string_append(out, "\n\n");
  append_changed_lines(out, finding);
  if (*json_get_text(finding, "sanitizer_report")) {
    open_fold(out, trace_title(report));
    markdown_block(out, "text", json_get_text(finding, "sanitizer_report"));
    close_fold(out);
  }
  append_other_targets(out, report, json_object_get(finding, "also"));
}

static void append_accepted(GString *out, const json_t *report, const json_t *finding) {
  const json_t *acceptance = json_object_get(finding, "acceptance");
  g_string_append(out, "- ");
  append_title(out, report, finding);
  g_string_append(out, ", accepted as ");
  markdown_prose(out, json_get_text(acceptance, "as"));
  g_string_append(out, ": ");
  markdown_prose(out, json_get_text(acceptance, "why"));
  g_string_append(out, "\n");
}

static void append_source_line(GString *out, const json_t *report G_GNUC_UNUSED,
                               const json_t *line) {
  g_autofree char *text = g_strstrip(g_strdup(json_get_text(line, "text")));
  g_string_append(out, "- ");
  append_place(out, line);
  if (json_object_get(line, "kind"))
    g_string_append_printf(out, ", %s:", waiver_description(line));
  g_string_append(out, " ");
  markdown_code(out, text);
  g_string_append(out, "\n");
}

static void append_fix(GString *out, const json_t *report G_GNUC_UNUSED, const json_t *fix) {
  g_string_append(out, "- ");
  append_taken_prose(out, wording_fix(fix));
  g_string_append(out, "\n");
}

static void append_proposal(GString *out, const json_t *report G_GNUC_UNUSED,
                            const json_t *proposal) {
  g_string_append(out, "- ");
  append_taken_prose(out, proposal_description(proposal));
  g_string_append(out, "\n");
}

static void append_target(GString *out, const json_t *report, const json_t *target) {
  g_string_append(out, "- ");
  markdown_code(out, json_get_text(target, "name"));
  g_string_append(out, " **");
  markdown_prose(out, json_get_text(target, "verdict"));
  g_string_append(out, "**: ");
  append_taken_prose(out, wording_counts(report, target));
  if (*json_get_text(target, "reason")) {
    g_string_append(out, "; ");
    markdown_prose(out, json_get_text(target, "reason"));
  }
  g_string_append(out, "\n");
}

static void append_note(GString *out, const json_t *report G_GNUC_UNUSED, const json_t *note) {
  g_string_append(out, "- ");
  markdown_prose(out, json_get_text(note, "text"));
  if (*json_get_text(note, "witness")) {
    g_string_append(out, ", after ");
    markdown_code(out, json_get_text(note, "witness"));
  }
  g_string_append(out, "\n");
}

static void append_items(GString *out, const json_t *report, const json_t *items,
                         AppendItem *append, size_t most_bytes) {
  size_t end = out->len + most_bytes;
  JSON_FOR_EACH (item, items) {
    size_t before = out->len;
    append(out, report, item);
    if (out->len > end) {
      g_string_truncate(out, before);
      g_string_append_printf(out,
                             "\n%zu more did not fit here; the HTML and JSON reports have all.\n",
                             json_array_size(items) - item_index);
      break;
    }
  }
}

static void append_list(GString *out, const json_t *report, const char *title, const json_t *items,
                        AppendItem *append, bool is_folded) {
  if (json_array_size(items) == 0)
    return;
  g_autofree char *counted = g_strdup_printf("%s (%zu)", title, json_array_size(items));
  if (is_folded)
    open_fold(out, counted);
  else
    g_string_append_printf(out, "### %s\n\n", counted);
  append_items(out, report, items, append, LIST_BYTES);
  if (is_folded)
    close_fold(out);
  else
    g_string_append(out, "\n");
}

char *format_markdown(const json_t *raw_report) {
  g_autoptr(json_t) report = readable_copy(raw_report);
  GString *out = g_string_new("## twincall: ");
  markdown_prose(out, json_get_text(report, "verdict"));
  g_string_append(out, "\n\n");
  append_taken_prose(out, wording_conclusion(report));
  g_string_append(out, ".\n\n");

  /* What could make the verdict look better than it is never hides in a fold. */
  g_autoptr(json_t) targets = targets_by_urgency(report);
  bool is_all_checked = !json_find(targets, "verdict", "inconclusive");
  append_list(out, report, "The patch narrows its own check", json_object_get(report, "waivers"),
              append_source_line, false);
  append_items(out, report, json_object_get(report, "findings"), append_finding, FINDINGS_BYTES);
  append_list(out, report, "Accepted findings", json_object_get(report, "accepted"),
              append_accepted, false);
  append_list(out, report, "Inputs that the patch must fix", json_object_get(report, "fixes"),
              append_fix, false);
  append_list(out, report, "Proposals", json_object_get(report, "proposals"), append_proposal,
              true);
  append_list(out, report, "Targets", targets, append_target, is_all_checked);
  append_list(out, report, "Changed lines that never ran", json_object_get(report, "lines_not_run"),
              append_source_line, true);
  append_list(out, report, "Notes", json_object_get(report, "notes"), append_note, true);
  if (json_object_get(report, "configuration")) {
    g_autofree char *configuration = wording_configuration(report);
    g_autofree char *clipped = readable_clip(configuration, MOST_VALUE_BYTES);
    open_fold(out, "Configuration");
    markdown_block(out, "text", clipped);
    close_fold(out);
  }
  return g_string_free(out, FALSE);
}
