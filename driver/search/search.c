#include "search/search.h"

#include "search/fuzzers.h"
#include "search/inputs.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/terminal.h"

enum { POLL_MS = 20 };

static void show_progress(const Subject *subject, const Fuzzers *fuzzers,
                          const Confirmer *confirmer, const Evidence *evidence) {
  size_t findings = confirmer_count(confirmer);
  progress_update("%.0f s, %lld inputs, %u of %zu changed blocks run, %zu finding%s",
                  evidence->seconds, fuzzers_count_inputs(fuzzers),
                  g_hash_table_size(evidence->probes),
                  json_array_size(json_object_get(subject->analysis, "probes")), findings,
                  plural((long long)findings));
}

/* When a repeatable search stops must not depend on how long the replays take. */
static bool is_over(const Options *options, const Confirmer *confirmer, double seconds) {
  return interrupt_count() > 0 || seconds >= options->seconds ||
         (!options->is_reproducible && (gint64)confirmer_count(confirmer) >= options->max_findings);
}

/* The first Ctrl-C ends the search, and a second one the replays too. */
static bool fuzz(const Subject *subject, Evidence *evidence, Confirmer *confirmer, GError **error) {
  progress_step("searching with %ld job%s, seed %ld", subject->options->jobs,
                plural(subject->options->jobs), subject->options->seed);
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(Fuzzers) fuzzers = fuzzers_start(subject, evidence, confirmer, error);
  if (!fuzzers)
    return false;
  while (fuzzers_are_running(fuzzers) && interrupt_count() < 2) {
    process_await_any(POLL_MS);
    evidence->seconds = g_timer_elapsed(timer, NULL);
    if (is_over(subject->options, confirmer, evidence->seconds))
      fuzzers_stop(fuzzers);
    if (!fuzzers_advance(fuzzers, error) || !confirmer_advance(confirmer, error))
      return false;
    show_progress(subject, fuzzers, confirmer, evidence);
  }
  return inputs_keep(subject, error);
}

static bool finish_replays(Confirmer *confirmer, GError **error) {
  while (confirmer_is_busy(confirmer) && interrupt_count() < 2) {
    progress_update("replaying in a fresh process");
    process_await_any(POLL_MS);
    if (!confirmer_advance(confirmer, error))
      return false;
  }
  return true;
}

static Evidence *run(const Subject *subject, const json_t *stored, Listener listener, bool fuzzes,
                     GError **error) {
  g_autoptr(Evidence) evidence = evidence_new();
  evidence->only_replayed = !fuzzes;
  if (!subject->worker)
    return g_steal_pointer(&evidence);
  g_autoptr(Confirmer) confirmer = confirmer_new(subject, evidence, listener);
  const json_t *targets = json_object_get(subject->analysis, "targets");
  JSON_FOR_EACH (finding, stored)
    if (json_find(targets, "name", json_get_text(finding, "target")))
      confirmer_offer_stored(confirmer, finding);
  if (!confirmer_advance(confirmer, error) ||
      (fuzzes && !fuzz(subject, evidence, confirmer, error)) || !finish_replays(confirmer, error))
    return NULL;
  if (interrupt_count() > 0)
    evidence_fall_short(evidence, "the search was interrupted");
  confirmer_conclude(confirmer);
  return g_steal_pointer(&evidence);
}

Evidence *search_run(const Subject *subject, const json_t *stored, Listener listener,
                     GError **error) {
  return run(subject, subject->options->is_reproducible ? NULL : stored, listener, true, error);
}

Evidence *search_replay(const Subject *subject, const json_t *stored, Listener listener,
                        GError **error) {
  return run(subject, stored, listener, false, error);
}
