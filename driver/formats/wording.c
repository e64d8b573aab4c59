#include "formats/wording.h"

#include "formats/open_points.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <math.h>

static const char *headline_of(FindingKind kind, bool is_single) {
  static const struct {
    const char *headline;
    const char *alone; /* the headline for `twincall fuzz`, if it differs */
  } headlines[FINDING_KIND_COUNT] = {
      [FINDING_UNKNOWN] = {"differs", NULL},
      [FINDING_RETURN] = {"returns another result", NULL},
      [FINDING_STATE] = {"leaves other state", NULL},
      [FINDING_OUTPUT] = {"gives other output", NULL},
      [FINDING_EXIT] = {"leaves in another way", "does not return"},
      [FINDING_CRASH] = {"now crashes", "crashes"},
      [FINDING_HANG] = {"now passes the time or memory limit", "passes the time or memory limit"},
      [FINDING_INTERFACE] = {"can no longer be used as it was declared", NULL},
      [FINDING_LEAK] = {"now leaks", "leaks"},
      [FINDING_INVARIANT] = {"now breaks an invariant", "breaks an invariant"},
      [FINDING_SLOW] = {"now takes far more steps as its input grows", NULL},
      [FINDING_RACE] = {"is no longer safe between threads", NULL},
  };
  return is_single && headlines[kind].alone ? headlines[kind].alone : headlines[kind].headline;
}

char *wording_predicate(const Finding *finding, bool is_single) {
  const char *configuration = text_or_empty(finding->configuration);
  return g_strdup_printf("%s%s%s", headline_of(finding->kind, is_single),
                         *configuration ? " with " : "", configuration);
}

char *wording_headline(const Finding *finding, bool is_single) {
  g_autofree char *predicate = wording_predicate(finding, is_single);
  return g_strconcat(finding->seen.target, " ", predicate, NULL);
}

char *wording_counts(const Report *report, const Row *target) {
  long long runs = target->counts.runs;
  long long fixed = target->counts.fixed;
  long long preexisting = target->counts.preexisting;
  long long dropped = target->counts.dropped;
  const GPtrArray *reaches = target->reaches;
  GString *text = g_string_new(NULL);
  if (runs == 0 && !reaches)
    g_string_append(text,
                    target->verdict == VERDICT_DIVERGED ? "no call was needed" : "not checked");
  else if (report_is_single(report))
    g_string_append_printf(text, "%lld call%s", runs, plural(runs));
  else if (runs == 0 && reaches->len == 0)
    g_string_append(text, "reaches no changed code");
  else
    g_string_append_printf(text, "%lld call%s compared", runs, plural(runs));
  if (fixed + preexisting > 0)
    g_string_append_printf(text, "; the old side faulted on %lld (%lld fixed, %lld preexisting)",
                           fixed + preexisting, fixed, preexisting);
  if (dropped > 0)
    g_string_append_printf(text, "; %lld dropped", dropped);
  if (target->findings)
    FOR_EACH (const char *, id, target->findings)
      g_string_append_printf(text, "%s %s", id_index ? "," : "; see", id);
  return g_string_free(text, FALSE);
}

static const char *why_nothing_ran(const Report *report) {
  const GPtrArray *notes = report->notes;
  if (report->changed->len > 0 && report->accounts &&
      accounts_count(report->accounts, ACCOUNT_EXCLUDED) == 0)
    return "the code that changed only moved, was renamed, or cannot run";
  if (report->changed->len > 0)
    return "no target reaches the code that changed";
  if (notes_find_kind(notes, NOTE_INACTIVE) || notes_find_kind(notes, NOTE_SKIPPED) ||
      notes_find_kind(notes, NOTE_UNREACHED) || notes_find_kind(notes, NOTE_EXCLUDED))
    return "no code changed in what was compiled; see the notes";
  if (notes_find_kind(notes, NOTE_ADDED) || notes_find_kind(notes, NOTE_REMOVED))
    return "no code changed, apart from what was added or removed";
  return "no code changed";
}

static bool was_given_inputs(const Report *report) {
  return g_str_equal(report->command, "replay") || g_str_equal(report->command, "try");
}

char *wording_conclusion(const Report *report) {
  long long runs = report->runs;
  long long findings = (long long)report->findings->len;
  const char *unit = g_str_equal(report->command, "run") ? "call" : "input";
  g_autoptr(GPtrArray) points = open_points(report);
  if (findings > 0 && runs == 0)
    return g_strdup_printf("%lld finding%s", findings, plural(findings));
  if (findings > 0)
    return g_strdup_printf("%lld finding%s in %lld %s%s", findings, plural(findings), runs, unit,
                           plural(runs));
  if (points->len > 0)
    return g_strdup(((const OpenPoint *)points->pdata[0])->reason);
  if (accounts_count(report->accounts, ACCOUNT_PROVED) > 0 &&
      accounts_count(report->accounts, ACCOUNT_RAN) == 0 && report->accepted->len == 0)
    return g_strdup("the changed code is proved to behave as before");
  if (runs == 0)
    return g_strdup(why_nothing_ran(report));
  return g_strdup_printf(
      "no %s in %lld %s%s%s. %s", report_is_single(report) ? "fault" : "difference", runs, unit,
      plural(runs), report->accepted->len > 0 ? ", beyond what was accepted" : "",
      was_given_inputs(report) ? "That says nothing about other inputs"
                               : "That is evidence, not proof");
}

static void append_words(GString *text, const char *before, const GPtrArray *words) {
  FOR_EACH (const char *, word, words)
    g_string_append_printf(text, "%s%s", word_index ? " " : before, word);
}

static void append_comparison_rules(GString *text, const Settings *configuration) {
  if (configuration->ulps > 0)
    g_string_append_printf(text, ", ulps %g", (double)configuration->ulps);
  if (configuration->rel_tol > 0)
    g_string_append_printf(text, ", rel_tol %g", configuration->rel_tol);
  if (configuration->abs_tol > 0)
    g_string_append_printf(text, ", abs_tol %g", configuration->abs_tol);
  if (configuration->signed_zero)
    g_string_append(text, ", signed zero");
  if (configuration->strict_state)
    g_string_append(text, ", strict state");
  FOR_EACH (const char *, path, configuration->ignore)
    g_string_append_printf(text, ", ignoring %s", path);
}

static void append_budget(GString *text, const Settings *configuration) {
  long long jobs = configuration->jobs;
  g_string_append_printf(text, "\nseed %lld, %lld job%s, timeout %lld s, memory limit %lld MB",
                         configuration->seed, jobs, plural(jobs), configuration->timeout,
                         configuration->rss_limit_mb);
  if (text_is_given(configuration->shard))
    g_string_append_printf(text, ", shard %s", text_or_empty(configuration->shard));
}

char *wording_configuration(const Report *report) {
  const Settings *configuration = report->settings;
  long long files = (long long)configuration->files->len;
  GString *text = g_string_new(NULL);
  if (report_is_single(report))
    g_string_append_printf(text, "code: %s", configuration->new);
  else
    g_string_append_printf(text, "old: %s; new: %s", text_or_empty(configuration->old),
                           configuration->new);
  if (text_is_given(configuration->harness))
    g_string_append_printf(text, "\nharness: %s", text_or_empty(configuration->harness));
  g_string_append_printf(text, "\n%lld file%s %s", files, plural(files), configuration->sources);
  if (text_is_given(configuration->found))
    g_string_append_printf(text, " (%s)", text_or_empty(configuration->found));
  g_string_append_printf(text, "; %s%s", configuration->compiler,
                         configuration->sanitizers->len > 0 ? " with ASan and UBSan" : "");
  append_words(text, "; ", configuration->cflags);
  FOR_EACH (const char *, name, configuration->further)
    g_string_append_printf(text, "%s%s", name_index ? "; with " : "\nalso with ", name);
  append_words(text, "\nalso ran: ", configuration->executables);
  if (text_is_given(configuration->build))
    g_string_append_printf(text, "\nbuild: %s", text_or_empty(configuration->build));
  if (configuration->tests)
    append_words(text, "\ntests: ", configuration->tests);
  if (configuration->seed != NO_NUMBER)
    append_budget(text, configuration);
  append_comparison_rules(text, configuration);
  return g_string_free(text, FALSE);
}

char *wording_fix(const FixResult *fix) {
  const char *old_fault = text_or_empty(fix->old);
  const char *new_fault = text_or_empty(fix->new);
  return g_strdup_printf(
      "%s is %s. Old: %s; new: %s", fix->file, fix->is_fixed ? "fixed" : "not fixed",
      *old_fault ? old_fault : "runs clean", *new_fault ? new_fault : "runs clean");
}

char *wording_tolerance(const Tolerance *tolerance) {
  GString *text = g_string_new("The values are close. This witness would pass with ");
  if (tolerance->ulps != NO_NUMBER)
    g_string_append_printf(text, "--ulps %lld, ", tolerance->ulps);
  if (!isnan(tolerance->rel_tol))
    g_string_append_printf(text, "--rel-tol %g or ", tolerance->rel_tol);
  g_string_append_printf(text, "--abs-tol %g", tolerance->abs_tol);
  return g_string_free(text, FALSE);
}
