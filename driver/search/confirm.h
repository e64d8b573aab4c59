/* A worker's word is not enough: a difference becomes a finding when its input shows it again in a
 * fresh process. Replays run beside the search. */
#ifndef TWINCALL_SEARCH_CONFIRM_H
#define TWINCALL_SEARCH_CONFIRM_H

#include "search/evidence.h"
#include "subject.h"

/* Called once for each finding, as soon as it is confirmed. */
typedef struct {
  bool (*call)(const json_t *finding, void *data, GError **error);
  void *data;
} Listener;

typedef struct Confirmer Confirmer;

Confirmer *confirmer_new(const Subject *subject, Evidence *evidence, Listener listener);
void confirmer_free(Confirmer *confirmer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confirmer, confirmer_free)

/* A finding event. One that is not shrunk yet waits for that, or for confirmer_stop_waiting. */
void confirmer_offer(Confirmer *confirmer, json_t *event);
void confirmer_stop_waiting(Confirmer *confirmer);

/* A finding of an earlier run. If it is gone, that is no flakiness. */
void confirmer_offer_stored(Confirmer *confirmer, json_t *finding);

/* Collects the replays that have ended, and starts others. */
bool confirmer_advance(Confirmer *confirmer, GError **error);
bool confirmer_is_busy(const Confirmer *confirmer);
size_t confirmer_count(const Confirmer *confirmer);

/* Puts the findings into the evidence, in the order of their discovery, and accounts for the rest.
 */
void confirmer_conclude(Confirmer *confirmer);

#endif
