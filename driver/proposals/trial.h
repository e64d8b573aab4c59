/* Runs proposals. One gives a finding only if the sides differ on it, and do so again in a
 * replay. */
#ifndef TWINCALL_PROPOSALS_TRIAL_H
#define TWINCALL_PROPOSALS_TRIAL_H

#include "search/search.h"

/* Adds the result of each to the evidence. */
bool proposals_try(Search *search, const GPtrArray *proposals, GError **error);

/* Runs proposals in this configuration only. Their coverage and findings go into the evidence, but
 * they are not listed among the report's proposals. */
bool proposals_run_unlisted(Search *search, const GPtrArray *proposals, GError **error);

#endif
