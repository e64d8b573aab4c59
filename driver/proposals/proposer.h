/* `check --propose CMD`: tells a command what the search has not reached, and tries its answer. */
#ifndef TWINCALL_PROPOSALS_PROPOSER_H
#define TWINCALL_PROPOSALS_PROPOSER_H

#include "search/search.h"

/* If the command fails, that is a gap and not an error, so what the search found is still
 * reported. */
void proposer_consult(Search *search);

#endif
