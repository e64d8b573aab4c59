/* A worker's word is not enough: a difference becomes a finding when its input shows it again in a
 * fresh process. Replays run beside the search. */
#ifndef TWINCALL_SEARCH_CONFIRM_H
#define TWINCALL_SEARCH_CONFIRM_H

#include "search/casebook.h"

typedef struct Confirmer Confirmer;

Confirmer *confirmer_new(const Subject *subject, Evidence *evidence, Casebook *casebook);
void confirmer_free(Confirmer *confirmer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confirmer, confirmer_free)

/* Queues a copy of what a worker reported. */
void confirmer_offer(Confirmer *confirmer, const Candidate *event);

/* The same for a finding of an earlier run, in one target. If it does not repeat, it was fixed,
 * and is not flaky. */
void confirmer_offer_stored(Confirmer *confirmer, const Finding *finding);

/* Collects the replays that have ended, and starts others. */
void confirmer_advance(Confirmer *confirmer);
void confirmer_give_up_hangs(const Confirmer *confirmer); /* each is then a gap */
bool confirmer_is_busy(const Confirmer *confirmer);

/* The seconds that the running and the waiting replays will take, going by those so far. */
double confirmer_backlog(const Confirmer *confirmer);

/* Accounts for what was not confirmed. */
void confirmer_conclude(Confirmer *confirmer);

#endif
