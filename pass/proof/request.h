/* The prover. docs/design/proof.md says how it works, and why its answers can be trusted. */
#ifndef TWINCALL_REQUEST_H
#define TWINCALL_REQUEST_H

#include "check/check.h"

/* The answer takes the place of the analysis. It limits the time and the memory of this process. */
void answer_proof_request(struct check *check, const json_t *request);

#endif
