/* The run that a stored finding came from. */
#ifndef TWINCALL_COMMANDS_ORIGIN_H
#define TWINCALL_COMMANDS_ORIGIN_H

#include "store/database.h"

bool origins_are_equal(const StoredFinding *a, const StoredFinding *b);

/* Whether its command can be made to run the finding again. */
bool origin_can_replay(const StoredFinding *stored);

/* The finding as this variant, counted from 1, or this target shows it; with 0 and NULL, as the
 * first does. */
Finding *origin_sighting(const StoredFinding *stored, int variant, const char *target,
                         GError **error);

/* That run's options, for its old side and, unless its --head is kept, the tree as it is now. Goes
 * to the folder of that run, since they may hold relative paths. */
Options *origin_restore(const StoredFinding *stored, const char *project, bool keeps_head,
                        GError **error);

#endif
