/* Runs proposals. Only what then differs, and repeats, is a finding. */
#ifndef TWINCALL_PROPOSALS_TRIAL_H
#define TWINCALL_PROPOSALS_TRIAL_H

#include "search/search.h"

/* Adds the result of each to the evidence. */
bool proposals_try(Search *search, const GPtrArray *proposals, GError **error);

#endif
