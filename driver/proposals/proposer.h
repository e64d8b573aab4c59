/* `check --propose CMD`: tells a command what the search has not reached, and tries its answer. */
#ifndef TWINCALL_PROPOSALS_PROPOSER_H
#define TWINCALL_PROPOSALS_PROPOSER_H

#include "search/search.h"

/* A command that fails is a gap in the evidence, and no error: what the search found still stands.
 */
void proposer_consult(Search *search);

#endif
