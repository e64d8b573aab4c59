/* Uses the prover to account for changed lines that need not run, or that the search cannot
 * reach. */
#ifndef TWINCALL_PROOF_PROOF_H
#define TWINCALL_PROOF_PROOF_H

#include "search/search.h"

/* Runs the search with the prover in the background. The prover first marks the probes of functions
 * that behave as before. Later it marks changed code that cannot run, and proposes inputs that
 * reach the rest. */
void proof_search(Search *search);

/* Call after the search. Notes what the proofs assume, or drops them if a finding refutes one. */
void proof_conclude(Search *search);

#endif
