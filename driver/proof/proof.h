/* Settles changed lines by reasoning, where running them is needless or too hard. */
#ifndef TWINCALL_PROOF_PROOF_H
#define TWINCALL_PROOF_PROOF_H

#include "search/search.h"

/* Marks the probes of the functions that behave as before. */
void proof_before_search(Search *search);

/* A Helper: marks the changed code that cannot run, and runs what the solver proposes for the rest.
 */
void proof_help_search(Search *search, unsigned configurations, bool is_searching);

/* Once the findings are known: notes what the proofs assume, or drops them if one is refuted. */
void proof_conclude(Search *search);

#endif
