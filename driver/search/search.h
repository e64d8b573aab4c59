/* Runs the worker program: on known inputs, and within the budget on generated ones. */
#ifndef TWINCALL_SEARCH_SEARCH_H
#define TWINCALL_SEARCH_SEARCH_H

#include "search/confirm.h"

/* A linked list, with a Search for each configuration. The functions below act on the whole list
 * from the given element on. */
typedef struct Search {
  const Subject *subject;
  Evidence *evidence;
  Casebook *casebook;
  Confirmer *confirmer;
  struct Search *next;
} Search;

/* Findings are stored in `database`, which may be NULL. */
Search *search_new(const Subject *subject, Database *database, Announce *announce);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* Queues the witnesses of earlier findings, and those of the acceptances. */
void search_offer_stored(Search *search, const GPtrArray *findings);
void search_offer_accepted(Search *search);

/* How far the search in one configuration has got. */
typedef enum {
  STAGE_STARTING,
  STAGE_EARLY,
  STAGE_ADVANCED, /* a third of the time is up, so easily reached code has run */
  STAGE_ENDED,    /* no worker is left to take inputs */
  STAGE_OUT_OF_TIME
} Stage;

/* Background work, such as the prover's. It is polled during the search, and then until it returns
 * false to say that it has no more to do. */
typedef bool Helper(Search *search, Stage stage, void *state);

/* Tries the inputs of --fixes, and then generated ones, within --time. Errors, such as a full disk,
 * are recorded in the evidence. */
void search_fuzz(Search *search, Helper *help, void *state);

size_t search_count_findings(const Search *search);

/* Waits for the replays. */
void search_settle(Search *search);

/* The same, and completes the evidence. */
void search_conclude(Search *search);

#endif
