/* Runs proposals. Only what then differs, and repeats, is a finding. */
#ifndef TWINCALL_PROPOSALS_TRIAL_H
#define TWINCALL_PROPOSALS_TRIAL_H

#include "search/search.h"

/* Adds the result of each to the evidence. */
bool proposals_try(Search *search, const GPtrArray *proposals, GError **error);

/* Runs them in this one configuration. The evidence gets what they ran and found, but no results.
 */
bool proposals_run_unlisted(Search *search, const GPtrArray *proposals, GError **error);

#endif
