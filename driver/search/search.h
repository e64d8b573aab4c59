/* Runs the worker program: on known inputs, and within the budget on generated ones. */
#ifndef TWINCALL_SEARCH_SEARCH_H
#define TWINCALL_SEARCH_SEARCH_H

#include "search/confirm.h"

/* One for each configuration. The functions below act on this one and on those that follow it. */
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

/* Of the search in one configuration. */
typedef enum {
  STAGE_STARTING,
  STAGE_EARLY,
  STAGE_ADVANCED, /* what is easy to reach has run */
  STAGE_ENDED,    /* no worker is left to take inputs */
  STAGE_OUT_OF_TIME
} Stage;

/* Works beside the search, and is asked again and again. Returns whether it has more to do. */
typedef bool Helper(Search *search, Stage stage, void *state);

/* Tries the inputs of --fixes, and generates others, within --time. What goes wrong, such as a full
 * disk, is kept in the evidence. */
void search_fuzz(Search *search, Helper *help, void *state);

size_t search_count_findings(const Search *search);

/* Waits for the replays. */
void search_settle(Search *search);

/* The same, and completes the evidence. */
void search_conclude(Search *search);

#endif
