/* Settles changed lines by reasoning, where running them is needless or too hard. */
#ifndef TWINCALL_PROOF_PROOF_H
#define TWINCALL_PROOF_PROOF_H

#include "search/search.h"

/* Searches, with the prover beside it. That marks the probes of the functions that behave as
 * before. Later it marks the changed code that cannot run, and proposes inputs for the rest. */
void proof_search(Search *search);

/* Once the findings are known: notes what the proofs assume, or drops them if one is refuted. */
void proof_conclude(Search *search);

#endif
