#include "search/rerun.h"

#include "model/remarks.h"
#include "search/worker.h"
#include "support/error.h"
#include "support/strings.h"
#include "support/tokens.h"
#include "triage/breaks.h"
#include "triage/explain.h"

#include <string.h>

static Rerun *conclude(RerunOutcome outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);

static Rerun *conclude(RerunOutcome outcome, const char *format, ...) {
  Rerun *rerun = g_new(Rerun, 1);
  va_list arguments;
  va_start(arguments, format);
  *rerun = (Rerun){.outcome = outcome, .reason = g_strdup_vprintf(format, arguments)};
  va_end(arguments);
  return rerun;
}

void rerun_free(Rerun *rerun) {
  item_free(rerun->finding);
  g_free(rerun->reason);
  g_free(rerun);
}

/* The identifiers of the witness, among which are the functions that it calls. */
static GPtrArray *names_in_witness(const Finding *stored) {
  GPtrArray *names = strings_of(WORDS(stored->seen.target));
  g_autoptr(GArray) tokens = tokens_split(stored->seen.witness, strlen(stored->seen.witness));
  for (guint i = 0; i < tokens->len; i++)
    if (token_is_word(&g_array_index(tokens, Token, i)))
      g_ptr_array_add(names, token_text(&g_array_index(tokens, Token, i)));
  strings_sort_unique(names);
  return names;
}

static const Gap *gap_in_build(const Subject *subject) {
  FOR_EACH (const Gap *, gap, subject->gaps)
    if (gap->cause == CAUSE_DOES_NOT_BUILD)
      return gap;
  return NULL;
}

/* The outcome for a witness that could not run, for the reason `why`. The worker leaves out
 * functions that bear on no change, so if the witness calls only those, the sides agree. */
static Rerun *conclude_unrun(const Subject *subject, const Finding *stored, const char *why) {
  const Analysis *analysis = subject->analysis;
  g_autoptr(GPtrArray) names = names_in_witness(stored);
  bool meets_change = false;
  FOR_EACH (const char *, name, names) {
    const Target *target = analysis_target(analysis, name);
    if (strings_contain(analysis->removed, name) || strings_contain(analysis->added, name))
      return conclude(RERUN_UNKNOWN, "only one side has %s", name);
    meets_change |= (target && target->reaches->len > 0) || analysis_change(analysis, name);
  }
  if (gap_in_build(subject))
    return conclude(RERUN_UNKNOWN, "%s", gap_in_build(subject)->reason);
  if (meets_change)
    return conclude(RERUN_UNKNOWN, "the witness does not fit: %s", why);
  return conclude(RERUN_AGREES, "the witness reaches no change");
}

static bool is_in_same_call(const Finding *stored, const Finding *seen) {
  const Call *was = stored->seen.call;
  const Call *is = seen->seen.call;
  return g_str_equal(stored->seen.target, seen->seen.target) &&
         (!was || !is ||
          (was->occurrence == is->occurrence &&
           (!was->setup || g_strcmp0(was->setup, is->setup) == 0)));
}

/* The event that shows the stored finding again, or NULL. Renaming a parameter or a field changes
 * the key and the family, so failing those, an event with the same old and new values will do. */
static const Finding *find_repeat(const Finding *stored, const GPtrArray *events) {
  const Finding *alike = NULL;
  FOR_EACH (const Candidate *, event, events) {
    const Finding *seen = &event->claim;
    if (event->is_private || seen->kind != stored->kind ||
        !g_str_equal(seen->seen.target, stored->seen.target))
      continue;
    if (g_str_equal(finding_key(seen), finding_key(stored)) ||
        g_strcmp0(seen->seen.family, stored->seen.family) == 0)
      return seen;
    if (g_str_equal(seen->seen.old, stored->seen.old) &&
        g_str_equal(seen->seen.new, stored->seen.new))
      alike = seen;
  }
  return alike;
}

/* An event that kept the finding's place from being compared, such as a fault or a difference in an
 * earlier call; or NULL. */
static const Finding *find_obstacle(const Finding *stored, const GPtrArray *events) {
  FOR_EACH (const Candidate *, event, events) {
    const Finding *seen = &event->claim;
    bool ends_call =
        seen->kind == FINDING_CRASH || seen->kind == FINDING_HANG || seen->kind == FINDING_EXIT;
    if ((!event->is_private || event->is_undefined) &&
        (ends_call || event->is_undefined || !is_in_same_call(stored, seen)))
      return seen;
  }
  return NULL;
}

static const char *why_not_compared(const Progress *progress) {
  FOR_EACH (const Tally *, tally, progress->tallies) {
    if (tally->counts.inconclusive > 0)
      return text_or_empty(tally->reason);
    if (tally->counts.dropped > 0)
      return "twincall_assume dropped it";
  }
  return NULL;
}

static Rerun *conclude_without_repeat(const Subject *subject, const Finding *stored,
                                      const Worker *worker, const GPtrArray *events) {
  const ReplayAnswer *answer = &worker->answer;
  if (text_is_given(answer->misfit))
    return conclude_unrun(subject, stored, answer->misfit);
  if (answer->witness && !g_str_equal(answer->witness, stored->seen.witness))
    return conclude_unrun(subject, stored, "its bytes now stand for other calls");
  if (!answer->is_given || !worker->progress || process_exit_status(worker->process) != 0) {
    g_autofree char *end = worker_describe_end(worker);
    return conclude(RERUN_UNKNOWN, "the worker died (%s)", end);
  }
  if (text_is_given(answer->old_fault))
    return conclude(RERUN_UNKNOWN, "the old side faults on the witness: %s", answer->old_fault);
  const Finding *obstacle = find_obstacle(stored, events);
  if (obstacle)
    return conclude(RERUN_UNKNOWN, "another difference comes first: %s [%s] in %s",
                    obstacle->seen.path, finding_kind_word(obstacle), obstacle->seen.target);
  if (why_not_compared(worker->progress))
    return conclude(RERUN_UNKNOWN, "a call was not compared: %s",
                    why_not_compared(worker->progress));
  return conclude(RERUN_AGREES, "the witness no longer shows it");
}

static Rerun *look_for_break(const Subject *subject, const Finding *stored) {
  g_autoptr(GPtrArray) breaks = breaks_as_findings(subject);
  const Finding *same = ITEMS_FIND(Finding, breaks, seen.key, finding_key(stored));
  Rerun *rerun = g_new(Rerun, 1);
  *rerun = same ? (Rerun){RERUN_DIFFERS, item_copy(same), NULL}
                : (Rerun){RERUN_AGREES, NULL, g_strdup("it can still be used")};
  return rerun;
}

Rerun *rerun_witness(const Subject *subject, const Finding *stored, GError **error) {
  const Sighting *seen = &stored->seen;
  if (stored->kind == FINDING_INTERFACE)
    return look_for_break(subject, stored);
  if (!seen->input) {
    (void)FAIL(error, "%s was stored without an input", stored->id);
    return NULL;
  }
  if (!subject->worker)
    return conclude_unrun(subject, stored, "none of its functions can be called");
  /* Bytes mean the same calls only in the build that made them, so a program is preferred. */
  const Replay replay = {.program = seen->program,
                         .input = seen->input,
                         .wants_meaning = !seen->program && !stored->harness};
  g_autoptr(Worker) worker = worker_start_replay(subject, &replay, error);
  g_autoptr(GPtrArray) events = worker ? worker_finish(worker, subject->options, error) : NULL;
  if (!events)
    return NULL;
  const Finding *repeat = find_repeat(stored, events);
  if (!repeat)
    return conclude_without_repeat(subject, stored, worker, events);
  Rerun *rerun = g_new(Rerun, 1);
  *rerun = (Rerun){
      RERUN_DIFFERS,
      finding_explain(subject, repeat, worker->progress ? worker->progress->probes : NULL), NULL};
  return rerun;
}
