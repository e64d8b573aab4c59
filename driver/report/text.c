#include "report/text.h"

#include "support/strings.h"
#include "support/terminal.h"

enum { MOST_LISTED = 20, MOST_NAME_WIDTH = 32 };

static const char *headline_of(const char *kind) {
  static const struct {
    const char *kind;
    const char *headline;
  } headlines[] = {
      {"return", "returns another result"},
      {"state", "leaves other state"},
      {"output", "gives other output"},
      {"exit", "leaves in another way"},
      {"crash", "now crashes"},
      {"hang", "now passes the time or memory limit"},
      {"leak", "now leaks"},
      {"invariant", "now breaks an invariant"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
    if (g_str_equal(kind, headlines[i].kind))
      return headlines[i].headline;
  return "differs";
}

static void print_diff_lines(const json_t *lines, Style style, char sign) {
  JSON_FOR_EACH (line, lines)
    terminal_print(style, "    %5lld %c %s\n", json_get_number(line, "line"), sign,
                   json_get_text(line, "text"));
}

void text_print_finding(const json_t *finding) {
  const char *kind = json_get_text(finding, "kind");
  terminal_print(STYLE_RED, "\nfinding %s [%s]: %s %s\n\n", json_get_text(finding, "id"), kind,
                 json_get_text(finding, "target"), headline_of(kind));
  terminal_print_indented(STYLE_BOLD, "    ", json_get_text(finding, "witness"));
  terminal_print(STYLE_PLAIN, "\n");
  terminal_print_indented(STYLE_PLAIN, "  ", json_get_text(finding, "path"));
  terminal_print(STYLE_PLAIN, "    old: %s\n    new: %s\n\n", json_get_text(finding, "old"),
                 json_get_text(finding, "new"));
  terminal_print(STYLE_PLAIN, "  %s:%lld\n", json_get_text(finding, "file"),
                 json_get_number(finding, "line"));
  print_diff_lines(json_object_get(finding, "removed"), STYLE_RED, '-');
  print_diff_lines(json_object_get(finding, "added"), STYLE_GREEN, '+');
  if (*json_get_text(finding, "sanitizer_report")) {
    terminal_print(STYLE_PLAIN, "\n");
    terminal_print_indented(STYLE_PLAIN, "  ", json_get_text(finding, "sanitizer_report"));
  }
}

static Style style_of(const char *verdict) {
  if (g_str_equal(verdict, "diverged"))
    return STYLE_RED;
  return g_str_equal(verdict, "plausible") ? STYLE_GREEN : STYLE_YELLOW;
}

static void print_counts(const json_t *target) {
  json_int_t runs = json_get_number(target, "runs");
  json_int_t fixed = json_get_number(target, "fixed");
  json_int_t preexisting = json_get_number(target, "preexisting");
  json_int_t dropped = json_get_number(target, "dropped");
  const json_t *reaches = json_object_get(target, "reaches");
  if (runs == 0 && !reaches)
    terminal_print(STYLE_PLAIN, "not checked");
  else if (runs == 0 && json_array_size(reaches) == 0)
    terminal_print(STYLE_PLAIN, "reaches no changed code");
  else
    terminal_print(STYLE_PLAIN, "%lld call%s compared", runs, plural(runs));
  if (fixed + preexisting > 0)
    terminal_print(STYLE_PLAIN, "; the old side faulted on %lld (%lld fixed, %lld preexisting)",
                   fixed + preexisting, fixed, preexisting);
  if (dropped > 0)
    terminal_print(STYLE_PLAIN, "; %lld dropped", dropped);
}

static void print_targets(const json_t *targets) {
  size_t width = 0;
  JSON_FOR_EACH (target, targets)
    width = MAX(width, json_string_length(json_object_get(target, "name")));
  if (json_array_size(targets) > 0)
    terminal_print(STYLE_BOLD, "\nTargets\n");
  JSON_FOR_EACH (target, targets) {
    const char *verdict = json_get_text(target, "verdict");
    terminal_print(STYLE_PLAIN, "  %-*s  ", (int)MIN(width, MOST_NAME_WIDTH),
                   json_get_text(target, "name"));
    terminal_print(style_of(verdict), "%-12s  ", verdict);
    print_counts(target);
    terminal_print(STYLE_PLAIN, "\n");
    terminal_print_indented(STYLE_PLAIN, "      ", json_get_text(target, "reason"));
  }
}

static void print_idle_line(const json_t *line) {
  g_autofree char *text = g_strchug(g_strdup(json_get_text(line, "text")));
  terminal_print(STYLE_PLAIN, "  %s:%lld  %s\n", json_get_text(line, "file"),
                 json_get_number(line, "line"), text);
}

static void print_note(const json_t *note) {
  terminal_print_indented(STYLE_PLAIN, "  ", json_get_text(note, "text"));
  terminal_print_indented(STYLE_PLAIN, "      ", json_get_text(note, "witness"));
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

static void print_comparison_rules(const json_t *configuration) {
  for (const char *const *key = WORDS("ulps", "rel_tol", "abs_tol"); *key; key++) {
    double tolerance = json_number_value(json_object_get(configuration, *key));
    if (tolerance > 0)
      terminal_print(STYLE_PLAIN, ", %s %g", *key, tolerance);
  }
  if (json_get_flag(configuration, "signed_zero"))
    terminal_print(STYLE_PLAIN, ", signed zero");
  if (json_get_flag(configuration, "strict_state"))
    terminal_print(STYLE_PLAIN, ", strict state");
  JSON_FOR_EACH (path, json_object_get(configuration, "ignore"))
    terminal_print(STYLE_PLAIN, ", ignoring %s", json_string_value(path));
}

static void print_configuration(const json_t *configuration) {
  json_int_t files = (json_int_t)json_array_size(json_object_get(configuration, "files"));
  json_int_t jobs = json_get_number(configuration, "jobs");
  terminal_print(STYLE_BOLD, "\nConfiguration\n");
  terminal_print(STYLE_PLAIN, "  old: %s; new: %s\n", json_get_text(configuration, "old"),
                 json_get_text(configuration, "new"));
  terminal_print(STYLE_PLAIN, "  %lld file%s %s; %s with ASan and UBSan", files, plural(files),
                 json_get_text(configuration, "sources"), json_get_text(configuration, "compiler"));
  JSON_FOR_EACH (flag, json_object_get(configuration, "cflags"))
    terminal_print(STYLE_PLAIN, "%s %s", flag_index ? "" : ";", json_string_value(flag));
  terminal_print(STYLE_PLAIN, "\n  seed %lld, %lld job%s, timeout %lld s, memory limit %lld MB",
                 json_get_number(configuration, "seed"), jobs, plural(jobs),
                 json_get_number(configuration, "timeout"),
                 json_get_number(configuration, "rss_limit_mb"));
  print_comparison_rules(configuration);
  terminal_print(STYLE_PLAIN, "\n");
}

static void print_verdict(const json_t *report) {
  const char *verdict = json_get_text(report, "verdict");
  const json_t *notes = json_object_get(report, "notes");
  json_int_t inputs = json_get_number(report, "runs");
  json_int_t findings = (json_int_t)json_array_size(json_object_get(report, "findings"));
  const json_t *unchecked =
      json_find(json_object_get(report, "targets"), "verdict", "inconclusive");
  terminal_print(style_of(verdict), "\n%s", verdict);
  if (findings > 0)
    terminal_print(STYLE_PLAIN, ": %lld finding%s in %lld input%s\n", findings, plural(findings),
                   inputs, plural(inputs));
  else if (unchecked)
    terminal_print(STYLE_PLAIN, ": %s\n", json_get_text(unchecked, "reason"));
  else if (inputs > 0)
    terminal_print(STYLE_PLAIN, ": no difference in %lld input%s. That is evidence, not proof\n",
                   inputs, plural(inputs));
  else if (json_array_size(json_object_get(report, "changed")) > 0)
    terminal_print(STYLE_PLAIN, ": no target reaches the code that changed\n");
  else if (json_find(notes, "kind", "inactive") || json_find(notes, "kind", "skipped") ||
           json_find(notes, "kind", "unreached"))
    terminal_print(STYLE_PLAIN, ": no code changed in what was compiled; see the notes\n");
  else if (json_find(notes, "kind", "added") || json_find(notes, "kind", "removed"))
    terminal_print(STYLE_PLAIN, ": no code changed, apart from what was added or removed\n");
  else
    terminal_print(STYLE_PLAIN, ": no code changed\n");
}

void text_print_summary(const json_t *report) {
  print_targets(json_object_get(report, "targets"));
  print_list("Changed lines that never ran", json_object_get(report, "lines_not_run"),
             print_idle_line);
  print_list("Notes", json_object_get(report, "notes"), print_note);
  if (json_object_get(report, "configuration"))
    print_configuration(json_object_get(report, "configuration"));
  print_verdict(report);
}
