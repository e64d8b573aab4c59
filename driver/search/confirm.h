/* A worker's word is not enough: a difference becomes a finding when its input shows it again in a
 * fresh process. Replays run beside the search. */
#ifndef TWINCALL_SEARCH_CONFIRM_H
#define TWINCALL_SEARCH_CONFIRM_H

#include "search/casebook.h"

typedef struct Confirmer Confirmer;

Confirmer *confirmer_new(const Subject *subject, Evidence *evidence, Casebook *casebook);
void confirmer_free(Confirmer *confirmer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confirmer, confirmer_free)

/* A finding event. */
void confirmer_offer(Confirmer *confirmer, json_t *event);

/* A sighting of an earlier run. If it is gone, that is no flakiness. */
void confirmer_offer_stored(Confirmer *confirmer, json_t *finding);

/* Collects the replays that have ended, and starts others. */
void confirmer_advance(Confirmer *confirmer);
bool confirmer_is_busy(const Confirmer *confirmer);

/* Accounts for what was not confirmed. */
void confirmer_conclude(Confirmer *confirmer);

#endif
