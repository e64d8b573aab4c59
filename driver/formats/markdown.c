/* A comment for a pull request. */
#include "formats/markdown.h"

#include "formats/formats.h"
#include "formats/markdown_text.h"
#include "formats/open_points.h"
#include "formats/readable.h"
#include "formats/values.h"
#include "formats/variants.h"
#include "formats/wording.h"

/* A GitHub comment holds at most 65,536 characters. Each list has its own share, so that none
 * crowds out another. */
enum { FINDINGS_BYTES = 28000, LIST_BYTES = 4000, MOST_OTHER_TARGETS = 3, MOST_VALUE_BYTES = 1000 };

enum { VARIANTS_BYTES = 6000 };

typedef void AppendItem(GString *out, const Report *report, const void *item);

static void append_taken_prose(GString *out, char *text) {
  markdown_prose(out, text);
  g_free(text);
}

static void append_place(GString *out, const char *file, long long line) {
  g_autofree char *place = g_strdup_printf("%s:%lld", file, line);
  markdown_code(out, place);
}

static void append_values(GString *out, const Report *report, const Sighting *sighting) {
  g_autofree char *path = readable_clip(sighting->path, MOST_VALUE_BYTES);
  const bool is_single = report_is_single(report);
  g_autofree char *lines = is_single ? values_new(sighting) : values_lines(sighting, "  ");
  g_autofree char *values = g_strconcat(path, is_single ? ": " : "\n", lines, NULL);
  markdown_block(out, "text", values);
}

void markdown_evidence(GString *out, const Report *report, const Sighting *sighting) {
  g_autofree char *witness = readable_witness(sighting->prelude, sighting->witness);
  g_autofree char *remark = variant_remark(sighting);
  markdown_block(out, "c", witness);
  append_values(out, report, sighting);
  if (remark) {
    markdown_prose(out, remark);
    g_string_append(out, ".\n\n");
  }
}

void markdown_variants(GString *out, const Report *report, const Finding *finding) {
  const size_t end = out->len + VARIANTS_BYTES;
  for (guint i = 1; i < variants_count(finding); i++) {
    const Finding *variant = finding->variants->pdata[i];
    const size_t before = out->len;
    append_taken_prose(out, variant_title(finding, i, report_is_single(report)));
    g_string_append(out, "\n\n");
    if (variant_with_same_witness(finding, i))
      append_values(out, report, &variant->seen);
    else
      markdown_evidence(out, report, &variant->seen);
    if (out->len > end) {
      g_string_truncate(out, before);
      g_string_append_printf(out, "%u more did not fit here; read them with `twincall show`.\n\n",
                             variants_count(finding) - i);
      return;
    }
  }
}

static void append_changed_lines(GString *out, const Finding *finding) {
  g_autoptr(GString) lines = g_string_new(NULL);
  FOR_EACH (const SourceLine *, line, finding->removed)
    g_string_append_printf(lines, "-%s\n", line->text);
  FOR_EACH (const SourceLine *, line, finding->added)
    g_string_append_printf(lines, "+%s\n", line->text);
  markdown_block(out, "diff", lines->str);
}

static void open_fold(GString *out, const char *title) {
  g_string_append_printf(out, "<details><summary>%s</summary>\n\n", title);
}

static void close_fold(GString *out) {
  g_string_append(out, "\n</details>\n\n");
}

static void append_other_targets(GString *out, const Report *report, const Finding *finding) {
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  FOR_EACH (Sighting *, other, finding->also)
    if (!variants_show(finding, other))
      g_ptr_array_add(others, other);
  size_t count = others->len;
  if (count == 0)
    return;
  g_autofree char *title = g_strdup_printf("Other targets that show it (%zu)", count);
  open_fold(out, title);
  for (size_t i = 0; i < MIN(count, MOST_OTHER_TARGETS); i++) {
    markdown_code(out, ((const Sighting *)others->pdata[i])->target);
    g_string_append(out, "\n\n");
    markdown_evidence(out, report, others->pdata[i]);
  }
  close_fold(out);
}

static void append_title(GString *out, const Report *report, const Finding *finding) {
  markdown_code(out, finding->seen.target);
  g_string_append(out, " ");
  append_taken_prose(out, wording_predicate(finding, report_is_single(report)));
  g_string_append(out, " (");
  markdown_code(out, finding->id);
  g_string_append(out, ")");
}

static void append_finding(GString *out, const Report *report, const void *item) {
  const Finding *finding = item;
  g_string_append(out, "### ");
  append_title(out, report, finding);
  g_string_append(out, "\n\n");
  markdown_evidence(out, report, &finding->seen);
  if (finding->tolerance) {
    g_autofree char *tolerance = wording_tolerance(finding->tolerance);
    markdown_prose(out, tolerance);
    g_string_append(out, ".\n\n");
  }
  g_string_append(out, "At ");
  append_place(out, finding->file, finding->line);
  g_string_append(out, "\n\n");
  append_changed_lines(out, finding);
  if (text_is_given(finding->sanitizer_report)) {
    open_fold(out, trace_title(report));
    markdown_block(out, "text", text_or_empty(finding->sanitizer_report));
    close_fold(out);
  }
  markdown_variants(out, report, finding);
  append_other_targets(out, report, finding);
}

static void append_accepted(GString *out, const Report *report, const void *item) {
  const Finding *finding = item;
  const Approval *acceptance = finding->acceptance;
  g_string_append(out, "- ");
  append_title(out, report, finding);
  g_string_append(out, ", accepted as ");
  markdown_prose(out, acceptance ? acceptance->as : "");
  g_string_append(out, ": ");
  markdown_prose(out, acceptance ? acceptance->why : "");
  g_string_append(out, "\n");
}

/* `remark` may be NULL. */
static void append_source_line(GString *out, const char *file, long long line, const char *source,
                               const char *remark) {
  g_autofree char *text = g_strstrip(g_strdup(source));
  g_string_append(out, "- ");
  append_place(out, file, line);
  if (remark)
    g_string_append_printf(out, ", %s:", remark);
  g_string_append(out, " ");
  markdown_code(out, text);
  g_string_append(out, "\n");
}

static void append_idle_line(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const SourceLine *line = item;
  append_source_line(out, text_or_empty(line->file), line->line, line->text, NULL);
}

static void append_account(GString *out, const char *indent, const Account *line) {
  g_autofree char *label = account_label(line);
  g_autofree char *text = g_strstrip(g_strdup(line->text));
  g_string_append_printf(out, "%s- ", indent);
  markdown_code(out, label);
  g_string_append(out, " ");
  markdown_code(out, text);
}

static void append_line_not_run(GString *out, const Report *report G_GNUC_UNUSED,
                                const void *item) {
  const Account *line = item;
  append_account(out, "", line);
  g_string_append_printf(out, ": %s\n", account_status_words[line->status]);
}

static void append_open_point(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  enum { MOST_LINES = 5 };
  const OpenPoint *point = item;
  g_autofree char *text = open_point_text(point);
  g_string_append(out, "- ");
  append_taken_prose(out, readable_clip(text, MOST_VALUE_BYTES));
  if (point->advice) {
    g_string_append(out, ". ");
    markdown_prose(out, point->advice);
  }
  g_string_append(out, "\n");
  for (guint i = 0; i < MIN(point->lines->len, MOST_LINES); i++) {
    append_account(out, "  ", point->lines->pdata[i]);
    g_string_append(out, "\n");
  }
  if (point->lines->len > MOST_LINES)
    g_string_append_printf(out, "  - and %u more\n", point->lines->len - MOST_LINES);
}

static void append_waiver(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const Waiver *waiver = item;
  append_source_line(out, waiver->file, waiver->line, waiver->text, waiver_description(waiver));
}

static void append_fix(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const FixResult *fix = item;
  g_string_append(out, "- ");
  append_taken_prose(out, wording_fix(fix));
  g_string_append(out, "\n");
}

static void append_proposal(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const ProposalResult *proposal = item;
  g_string_append(out, "- ");
  append_taken_prose(out, proposal_description(proposal));
  g_string_append(out, "\n");
}

static void append_target(GString *out, const Report *report, const void *item) {
  const Row *target = item;
  g_string_append(out, "- ");
  markdown_code(out, target->name);
  g_string_append(out, " **");
  markdown_prose(out, verdict_words[target->verdict]);
  g_string_append(out, "**: ");
  append_taken_prose(out, wording_counts(report, target));
  g_string_append(out, "\n");
}

static void append_note(GString *out, const Report *report G_GNUC_UNUSED, const void *item) {
  const Note *note = item;
  g_string_append(out, "- ");
  markdown_prose(out, note->text);
  if (text_is_given(note->witness)) {
    g_string_append(out, ", after ");
    markdown_code(out, text_or_empty(note->witness));
  }
  g_string_append(out, "\n");
}

static void append_items(GString *out, const Report *report, const GPtrArray *items,
                         AppendItem *append, size_t most_bytes) {
  size_t end = out->len + most_bytes;
  FOR_EACH (const void *, item, items) {
    size_t before = out->len;
    append(out, report, item);
    if (out->len > end) {
      g_string_truncate(out, before);
      g_string_append_printf(out,
                             "\n%u more did not fit here; the HTML and JSON reports have all.\n",
                             items->len - item_index);
      break;
    }
  }
}

static void append_list(GString *out, const Report *report, const char *title,
                        const GPtrArray *items, AppendItem *append, bool is_folded) {
  if (items->len == 0)
    return;
  g_autofree char *counted = g_strdup_printf("%s (%u)", title, items->len);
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

char *format_markdown(const Report *raw_report) {
  g_autoptr(Report) report = readable_copy(raw_report);
  GString *out = g_string_new("## twincall: ");
  markdown_prose(out, verdict_words[report->verdict]);
  g_string_append(out, "\n\n");
  append_taken_prose(out, wording_conclusion(report));
  g_string_append(out, ".\n\n");
  g_autofree char *lines = accounts_summary(report);
  if (lines)
    g_string_append_printf(out, "%s.\n\n", lines);

  /* Waivers, gaps and accepted findings are never folded away, since they qualify the verdict. */
  g_autoptr(GPtrArray) targets = targets_by_urgency(report);
  g_autoptr(GPtrArray) points = open_points(report);
  g_autoptr(GPtrArray) not_run = accounts_not_run(report);
  g_autoptr(GPtrArray) notes = notes_worth_listing(report);
  append_list(out, report, "The patch narrows its own check", report->waivers, append_waiver,
              false);
  append_items(out, report, report->findings, append_finding, FINDINGS_BYTES);
  append_list(out, report, "Not accounted for", points, append_open_point, false);
  append_list(out, report, "Accepted findings", report->accepted, append_accepted, false);
  append_list(out, report, "Inputs that the patch must fix", report->fixes, append_fix, false);
  append_list(out, report, "Proposals", report->proposals, append_proposal, true);
  append_list(out, report, "Targets", targets, append_target, true);
  append_list(out, report, "Changed lines that need not run", not_run, append_line_not_run, true);
  if (!report->accounts)
    append_list(out, report, "Changed lines that never ran", report->lines_not_run,
                append_idle_line, true);
  append_list(out, report, "Notes", notes, append_note, true);
  if (report->settings) {
    g_autofree char *configuration = wording_configuration(report);
    g_autofree char *clipped = readable_clip(configuration, MOST_VALUE_BYTES);
    open_fold(out, "Configuration");
    markdown_block(out, "text", clipped);
    close_fold(out);
  }
  return g_string_free(out, FALSE);
}
