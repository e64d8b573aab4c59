#include "formats/text.h"

#include "formats/wording.h"
#include "support/terminal.h"

enum { MOST_LISTED = 20, MOST_NAME_WIDTH = 40 };

static void print_diff_lines(const json_t *lines, Style style, char sign) {
  JSON_FOR_EACH (line, lines)
    terminal_print(style, "    %5lld %c %s\n", json_get_number(line, "line"), sign,
                   json_get_text(line, "text"));
}

static void print_sighting(const json_t *sighting, bool is_single) {
  if (*json_get_text(sighting, "prelude")) {
    terminal_print_indented(STYLE_PLAIN, "    ", json_get_text(sighting, "prelude"));
    terminal_print(STYLE_PLAIN, "\n");
  }
  terminal_print_indented(STYLE_BOLD, "    ", json_get_text(sighting, "witness"));
  terminal_print(STYLE_PLAIN, "\n");
  terminal_print_indented(STYLE_PLAIN, "  ", json_get_text(sighting, "path"));
  if (is_single)
    terminal_print(STYLE_PLAIN, "    %s\n\n", json_get_text(sighting, "new"));
  else
    terminal_print(STYLE_PLAIN, "    old: %s\n    new: %s\n\n", json_get_text(sighting, "old"),
                   json_get_text(sighting, "new"));
}

void text_print_finding(const json_t *finding, const char *command) {
  g_autoptr(json_t) report = json_pack("{ss}", "command", command);
  g_autofree char *headline = wording_headline(report, finding);
  bool is_single = report_is_single(report);
  terminal_print(STYLE_RED, "\nfinding %s [%s]: %s\n\n", json_get_text(finding, "id"),
                 json_get_text(finding, "kind"), headline);
  print_sighting(finding, is_single);
  if (json_object_get(finding, "tolerance")) {
    g_autofree char *advice = wording_tolerance(json_object_get(finding, "tolerance"));
    terminal_print(STYLE_PLAIN, "  %s\n\n", advice);
  }
  terminal_print(STYLE_PLAIN, "  %s:%lld\n", json_get_text(finding, "file"),
                 json_get_number(finding, "line"));
  print_diff_lines(json_object_get(finding, "removed"), STYLE_RED, '-');
  print_diff_lines(json_object_get(finding, "added"), STYLE_GREEN, '+');
  if (*json_get_text(finding, "sanitizer_report")) {
    terminal_print(STYLE_PLAIN, "\n");
    terminal_print_indented(STYLE_PLAIN, "  ", json_get_text(finding, "sanitizer_report"));
  }
  JSON_FOR_EACH (other, json_object_get(finding, "also")) {
    terminal_print(STYLE_PLAIN, "\n  Also in %s:\n\n", json_get_text(other, "target"));
    print_sighting(other, is_single);
  }
}

static Style style_of(const char *verdict) {
  if (g_str_equal(verdict, "diverged"))
    return STYLE_RED;
  return g_str_equal(verdict, "plausible") ? STYLE_GREEN : STYLE_YELLOW;
}

static bool is_quiet_helper(const json_t *target) {
  return json_get_flag(target, "is_helper") &&
         g_str_equal(json_get_text(target, "verdict"), "plausible");
}

static void print_helpers(const json_t *targets) {
  json_int_t count = 0;
  json_int_t calls = 0;
  JSON_FOR_EACH (target, targets) {
    if (is_quiet_helper(target)) {
      count += json_get_number(target, "runs") > 0;
      calls += json_get_number(target, "runs");
    }
  }
  if (count > 0)
    terminal_print(STYLE_PLAIN,
                   "  and %lld unchanged function%s to build and read state, in %lld call%s\n",
                   count, plural(count), calls, plural(calls));
}

static void print_targets(const json_t *report) {
  const json_t *targets = json_object_get(report, "targets");
  size_t width = 0;
  JSON_FOR_EACH (target, targets)
    if (!is_quiet_helper(target))
      width = MAX(width, json_string_length(json_object_get(target, "name")));
  if (json_array_size(targets) > 0)
    terminal_print(STYLE_BOLD, "\nTargets\n");
  JSON_FOR_EACH (target, targets) {
    if (is_quiet_helper(target))
      continue;
    const char *verdict = json_get_text(target, "verdict");
    terminal_print(STYLE_PLAIN, "  %-*s  ", (int)MIN(width, MOST_NAME_WIDTH),
                   json_get_text(target, "name"));
    terminal_print(style_of(verdict), "%-12s  ", verdict);
    g_autofree char *counts = wording_counts(report, target);
    terminal_print(STYLE_PLAIN, "%s\n", counts);
    terminal_print_indented(STYLE_PLAIN, "      ", json_get_text(target, "reason"));
  }
  print_helpers(targets);
}

static void print_idle_line(const json_t *line) {
  g_autofree char *text = g_strchug(g_strdup(json_get_text(line, "text")));
  terminal_print(STYLE_PLAIN, "  %s:%lld  %s\n", json_get_text(line, "file"),
                 json_get_number(line, "line"), text);
}

/* One call may leave many places different. */
static json_t *one_note_for_each_witness(const json_t *notes) {
  json_t *shown = json_array();
  JSON_FOR_EACH (note, notes)
    if (!*json_get_text(note, "witness") ||
        !json_find(shown, "witness", json_get_text(note, "witness")))
      json_array_append(shown, note);
  return shown;
}

static void print_note(const json_t *note) {
  terminal_print_indented(STYLE_PLAIN, "  ", json_get_text(note, "text"));
  terminal_print_indented(STYLE_PLAIN, "      ", json_get_text(note, "witness"));
}

static void print_accepted(const json_t *finding) {
  const json_t *acceptance = json_object_get(finding, "acceptance");
  terminal_print(STYLE_PLAIN, "  %s [%s] in %s", json_get_text(finding, "id"),
                 json_get_text(finding, "kind"), json_get_text(finding, "target"));
  JSON_FOR_EACH (other, json_object_get(finding, "also"))
    terminal_print(STYLE_PLAIN, ", %s", json_get_text(other, "target"));
  terminal_print(STYLE_PLAIN, ", as %s: %s\n", json_get_text(acceptance, "as"),
                 json_get_text(acceptance, "why"));
}

static void print_waiver(const json_t *waiver) {
  terminal_print(STYLE_YELLOW, "  %-11s", json_get_text(waiver, "kind"));
  print_idle_line(waiver);
}

static void print_fix(const json_t *fix) {
  g_autofree char *text = wording_fix(fix);
  terminal_print(json_get_flag(fix, "is_fixed") ? STYLE_PLAIN : STYLE_RED, "  %s\n", text);
}

static void print_proposal(const json_t *proposal) {
  const char *result = json_get_text(proposal, "result");
  const char *name = json_get_text(proposal, "name");
  const char *reason = json_get_text(proposal, "reason");
  terminal_print(STYLE_PLAIN, "  %lld%s%s%s: ", json_get_number(proposal, "number"),
                 *name ? " (" : "", name, *name ? ")" : "");
  terminal_print(g_str_equal(result, "confirmed") ? STYLE_RED : STYLE_PLAIN, "%s", result);
  JSON_FOR_EACH (id, json_object_get(proposal, "findings"))
    terminal_print(STYLE_PLAIN, "%s %s", id_index ? "," : " as", json_string_value(id));
  terminal_print(STYLE_PLAIN, "%s%s\n", *reason ? ": " : "", reason);
}

static void print_proposals(const json_t *proposals) {
  if (proposals)
    terminal_print(STYLE_BOLD, "\nProposals\n");
  JSON_FOR_EACH (proposal, proposals)
    print_proposal(proposal);
}

static void print_list(const char *title, const json_t *items, void (*print)(const json_t *)) {
  size_t count = json_array_size(items);
  if (count > 0)
    terminal_print(STYLE_BOLD, "\n%s\n", title);
  for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
    print(json_array_get(items, i));
  if (count > MOST_LISTED)
    terminal_print(STYLE_PLAIN, "  and %zu more, which --json lists\n", count - MOST_LISTED);
}

static void print_configuration(const json_t *report) {
  g_autofree char *lines = wording_configuration(report);
  terminal_print(STYLE_BOLD, "\nConfiguration\n");
  terminal_print_indented(STYLE_PLAIN, "  ", lines);
}

static void print_verdict(const json_t *report) {
  const char *verdict = json_get_text(report, "verdict");
  g_autofree char *conclusion = wording_conclusion(report);
  terminal_print(style_of(verdict), "\n%s", verdict);
  terminal_print(STYLE_PLAIN, ": %s\n", conclusion);
}

void text_print_summary(const json_t *report) {
  print_targets(report);
  print_proposals(json_object_get(report, "proposals"));
  print_list("Inputs that the patch must fix", json_object_get(report, "fixes"), print_fix);
  print_list("Accepted findings", json_object_get(report, "accepted"), print_accepted);
  print_list("The patch narrows its own check", json_object_get(report, "waivers"), print_waiver);
  print_list("Changed lines that never ran", json_object_get(report, "lines_not_run"),
             print_idle_line);
  g_autoptr(json_t) notes = one_note_for_each_witness(json_object_get(report, "notes"));
  print_list("Notes", notes, print_note);
  if (json_object_get(report, "configuration"))
    print_configuration(report);
  print_verdict(report);
}
