#include "formats/text.h"

#include "formats/open_points.h"
#include "formats/values.h"
#include "formats/variants.h"
#include "formats/wording.h"
#include "support/terminal.h"

#include <string.h>

enum { MOST_LISTED = 20, MOST_NAME_WIDTH = 40, MOST_LINES_OF_A_POINT = 8 };

static bool is_verbose;

void text_be_verbose(void) {
  is_verbose = true;
}

static void print_diff_lines(const GPtrArray *lines, Style style, char sign) {
  FOR_EACH (const SourceLine *, line, lines)
    terminal_print(style, "    %5lld %c %s\n", line->line, sign, line->text);
}

static void print_values(const Sighting *sighting, bool is_single) {
  terminal_print_indented(STYLE_PLAIN, "  ", sighting->path);
  g_autofree char *values = is_single ? values_new(sighting) : values_lines(sighting, "");
  terminal_print_indented(STYLE_PLAIN, "    ", values);
  terminal_print(STYLE_PLAIN, "\n");
}

static void print_sighting(const Sighting *sighting, bool is_single) {
  if (*sighting->prelude) {
    terminal_print_indented(STYLE_PLAIN, "    ", sighting->prelude);
    terminal_print(STYLE_PLAIN, "\n");
  }
  terminal_print_indented(STYLE_BOLD, "    ", sighting->witness);
  terminal_print(STYLE_PLAIN, "\n");
  print_values(sighting, is_single);
  g_autofree char *remark = variant_remark(sighting);
  if (remark)
    terminal_print(STYLE_PLAIN, "  %s\n\n", remark);
}

static void print_variant(const Finding *finding, guint index, bool is_single) {
  const Finding *variant = finding->variants->pdata[index];
  g_autofree char *title = variant_title(finding, index, is_single);
  terminal_print(STYLE_YELLOW, "  %s\n\n", title);
  if (variant_with_same_witness(finding, index))
    print_values(&variant->seen, is_single);
  else
    print_sighting(&variant->seen, is_single);
  terminal_print_indented(STYLE_PLAIN, "  ", text_or_empty(variant->sanitizer_report));
}

/* A finding is printed as soon as its first variant is confirmed. This prints the other variants,
 * after the search. */
static void print_later_variants(const Report *report) {
  FOR_EACH (const Finding *, finding, report->findings) {
    if (!finding->was_printed || variants_count(finding) < 2)
      continue;
    terminal_print(STYLE_RED, "\n%s has %u variants\n\n", finding->id, variants_count(finding));
    FOR_EACH (const Finding *, variant, finding->variants) {
      if (variant->was_printed)
        terminal_print(STYLE_YELLOW, "  Variant %u is shown above\n\n", variant_index + 1);
      else
        print_variant(finding, variant_index, report_is_single(report));
    }
  }
}

void text_print_finding(const Finding *finding, bool is_single) {
  g_autofree char *headline = wording_headline(finding, is_single);
  terminal_print(STYLE_RED, "\nfinding %s [%s]: %s\n\n", finding->id, finding_kind_word(finding),
                 headline);
  print_sighting(&finding->seen, is_single);
  if (finding->tolerance) {
    g_autofree char *advice = wording_tolerance(finding->tolerance);
    terminal_print(STYLE_PLAIN, "  %s\n\n", advice);
  }
  terminal_print(STYLE_PLAIN, "  %s:%lld\n", finding->file, finding->line);
  print_diff_lines(finding->removed, STYLE_RED, '-');
  print_diff_lines(finding->added, STYLE_GREEN, '+');
  if (text_is_given(finding->sanitizer_report)) {
    terminal_print(STYLE_PLAIN, "\n");
    terminal_print_indented(STYLE_PLAIN, "  ", text_or_empty(finding->sanitizer_report));
  }
  for (guint i = 1; i < variants_count(finding); i++) {
    terminal_print(STYLE_PLAIN, i == 1 ? "\n" : "");
    print_variant(finding, i, is_single);
  }
  FOR_EACH (const Sighting *, other, finding->also) {
    if (variants_show(finding, other))
      continue;
    terminal_print(STYLE_PLAIN, "\n  Also in %s:\n\n", other->target);
    print_sighting(other, is_single);
  }
}

static Style style_of(Verdict verdict) {
  if (verdict == VERDICT_DIVERGED)
    return STYLE_RED;
  return verdict == VERDICT_PLAUSIBLE ? STYLE_GREEN : STYLE_YELLOW;
}

static bool is_quiet_helper(const Row *target) {
  return target->helper == YES && target->verdict == VERDICT_PLAUSIBLE && !is_verbose;
}

static void print_helpers(const GPtrArray *targets) {
  long long count = 0;
  long long calls = 0;
  FOR_EACH (const Row *, target, targets) {
    if (is_quiet_helper(target)) {
      count += target->counts.runs > 0;
      calls += target->counts.runs;
    }
  }
  if (count > 0)
    terminal_print(STYLE_PLAIN,
                   "  and %lld unchanged function%s to build and read state, in %lld call%s\n",
                   count, plural(count), calls, plural(calls));
}

static void print_targets(const Report *report) {
  g_autoptr(GPtrArray) shown = g_ptr_array_new();
  unsigned aside = 0;
  size_t width = 0;
  FOR_EACH (Row *, target, report->targets) {
    aside += target->is_aside && !is_verbose && target->reaches;
    if (is_verbose || (row_is_worth_listing(target) && !is_quiet_helper(target))) {
      g_ptr_array_add(shown, target);
      width = MAX(width, strlen(target->name));
    }
  }
  if (shown->len > 0)
    terminal_print(STYLE_BOLD, "\nTargets\n");
  FOR_EACH (const Row *, target, shown) {
    terminal_print(STYLE_PLAIN, "  %-*s  ", (int)MIN(width, MOST_NAME_WIDTH), target->name);
    terminal_print(style_of(target->verdict), "%-12s  ", verdict_words[target->verdict]);
    g_autofree char *counts = wording_counts(report, target);
    terminal_print(STYLE_PLAIN, "%s\n", counts);
    if (is_verbose)
      terminal_print_indented(STYLE_PLAIN, "      ", text_or_empty(target->reason));
  }
  if (shown->len == 0)
    return;
  print_helpers(report->targets);
  if (aside > 0)
    terminal_print(STYLE_PLAIN, "  and %u more, which --verbose lists\n", aside);
}

static void print_account(const char *indent, const Account *line) {
  g_autofree char *label = account_label(line);
  g_autofree char *unindented = g_strchug(g_strdup(line->text));
  terminal_print(STYLE_PLAIN, "%s%s  %s\n", indent, label, unindented);
}

static void print_open_point(const OpenPoint *point, const OpenPoint *next) {
  const guint most = is_verbose ? G_MAXUINT : MOST_LINES_OF_A_POINT;
  for (guint i = 0; i < MIN(point->lines->len, most); i++)
    print_account("  ", point->lines->pdata[i]);
  if (point->lines->len > most)
    terminal_print(STYLE_PLAIN, "  and %u more\n", point->lines->len - most);
  g_autofree char *text = open_point_text(point);
  terminal_print_indented(STYLE_YELLOW, point->lines->len > 0 ? "      " : "  ", text);
  if (point->advice && !(next && next->advice == point->advice))
    terminal_print(STYLE_PLAIN, "  What to do: %s\n", point->advice);
}

static void print_open_points(const Report *report) {
  g_autoptr(GPtrArray) points = open_points(report);
  const guint count = is_verbose ? points->len : MIN(points->len, MOST_LISTED);
  if (count > 0)
    terminal_print(STYLE_BOLD, "\nNot accounted for\n");
  for (guint i = 0; i < count; i++)
    print_open_point(points->pdata[i], i + 1 < count ? points->pdata[i + 1] : NULL);
  if (points->len > count)
    terminal_print(STYLE_PLAIN, "  and %u more, which --verbose lists\n", points->len - count);
}

static void print_line_not_run(const void *item) {
  const Account *line = item;
  g_autofree char *status = g_strdup_printf("  %-13s", account_status_words[line->status]);
  print_account(status, line);
}

static void print_source_line(const char *file, long long line, const char *text) {
  g_autofree char *unindented = g_strchug(g_strdup(text));
  terminal_print(STYLE_PLAIN, "  %s:%lld  %s\n", file, line, unindented);
}

static void print_idle_line(const void *item) {
  const SourceLine *line = item;
  print_source_line(text_or_empty(line->file), line->line, line->text);
}

/* One call may leave many places different, each with a note. Only the first of them is printed. */
static GPtrArray *one_note_for_each_witness(const GPtrArray *notes) {
  GPtrArray *shown = g_ptr_array_new();
  FOR_EACH (Note *, note, notes)
    if (!text_is_given(note->witness) || !ITEMS_FIND(Note, shown, witness, note->witness))
      g_ptr_array_add(shown, note);
  return shown;
}

static void print_note(const void *item) {
  const Note *note = item;
  terminal_print_indented(STYLE_PLAIN, "  ", note->text);
  terminal_print_indented(STYLE_PLAIN, "      ", text_or_empty(note->witness));
}

static void print_accepted(const void *item) {
  const Finding *finding = item;
  terminal_print(STYLE_PLAIN, "  %s [%s] in %s", finding->id, finding_kind_word(finding),
                 finding->seen.target);
  FOR_EACH (const Sighting *, other, finding->also)
    terminal_print(STYLE_PLAIN, ", %s", other->target);
  const Approval *approval = finding->acceptance;
  terminal_print(STYLE_PLAIN, ", as %s: %s\n", approval ? approval->as : "",
                 approval ? approval->why : "");
}

static void print_waiver(const void *item) {
  const Waiver *waiver = item;
  terminal_print(STYLE_YELLOW, "  %-11s", waiver_kind_word(waiver));
  print_source_line(waiver->file, waiver->line, waiver->text);
}

static void print_fix(const void *item) {
  const FixResult *fix = item;
  g_autofree char *text = wording_fix(fix);
  terminal_print(fix->is_fixed ? STYLE_PLAIN : STYLE_RED, "  %s\n", text);
}

static void print_proposal(const ProposalResult *proposal) {
  const char *result = proposal_outcome_word(proposal->outcome);
  const char *name = proposal->name;
  const char *reason = text_or_empty(proposal->reason);
  terminal_print(STYLE_PLAIN, "  %lld%s%s%s: ", proposal->number, *name ? " (" : "", name,
                 *name ? ")" : "");
  terminal_print(proposal->outcome == PROPOSAL_CONFIRMED ? STYLE_RED : STYLE_PLAIN, "%s", result);
  FOR_EACH (const char *, id, proposal->findings)
    terminal_print(STYLE_PLAIN, "%s %s", id_index ? "," : " as", id);
  terminal_print(STYLE_PLAIN, "%s%s\n", *reason ? ": " : "", reason);
}

static void print_proposals(const GPtrArray *proposals) {
  if (proposals->len > 0)
    terminal_print(STYLE_BOLD, "\nProposals\n");
  FOR_EACH (const ProposalResult *, proposal, proposals)
    print_proposal(proposal);
}

static void print_list(const char *title, const GPtrArray *items, void (*print)(const void *)) {
  size_t count = items->len;
  if (count > 0)
    terminal_print(STYLE_BOLD, "\n%s\n", title);
  for (size_t i = 0; i < (is_verbose ? count : MIN(count, MOST_LISTED)); i++)
    print(items->pdata[i]);
  if (count > MOST_LISTED && !is_verbose)
    terminal_print(STYLE_PLAIN, "  and %zu more, which --json lists\n", count - MOST_LISTED);
}

static void print_configuration(const Report *report) {
  g_autofree char *lines = wording_configuration(report);
  terminal_print(STYLE_BOLD, "\nConfiguration\n");
  terminal_print_indented(STYLE_PLAIN, "  ", lines);
}

static void print_verdict(const Report *report) {
  g_autofree char *conclusion = wording_conclusion(report);
  g_autofree char *lines = accounts_summary(report);
  if (lines)
    terminal_print(STYLE_PLAIN, "\n%s", lines);
  terminal_print(style_of(report->verdict), "\n%s", verdict_words[report->verdict]);
  terminal_print(STYLE_PLAIN, ": %s\n", conclusion);
}

void text_print_summary(const Report *report) {
  print_later_variants(report);
  print_open_points(report);
  print_targets(report);
  print_proposals(report->proposals);
  print_list("Inputs that the patch must fix", report->fixes, print_fix);
  print_list("Accepted findings", report->accepted, print_accepted);
  print_list("The patch narrows its own check", report->waivers, print_waiver);
  g_autoptr(GPtrArray) not_run = accounts_not_run(report);
  print_list("Changed lines that need not run", not_run, print_line_not_run);
  if (!report->accounts)
    print_list("Changed lines that never ran", report->lines_not_run, print_idle_line);
  g_autoptr(GPtrArray) bearing = notes_worth_listing(report);
  g_autoptr(GPtrArray) notes = one_note_for_each_witness(is_verbose ? report->notes : bearing);
  print_list("Notes", notes, print_note);
  if (report->settings)
    print_configuration(report);
  print_verdict(report);
}
