/* The run that a stored finding came from. */
#ifndef TWINCALL_COMMANDS_ORIGIN_H
#define TWINCALL_COMMANDS_ORIGIN_H

#include "store/database.h"

bool origins_are_equal(const StoredFinding *a, const StoredFinding *b);

/* Whether the command that found it keeps an input to replay; `twincall run` does not. */
bool origin_can_replay(const StoredFinding *stored);

/* The single for this variant, counted from 1, and this target. 0 and NULL choose the first. */
Finding *origin_sighting(const StoredFinding *stored, int variant, const char *target,
                         GError **error);

/* The options of the run that found it. The old side is that run's, and the new side is the working
 * tree, or that run's --head with `keeps_head`. Changes to that run's folder, since the options may
 * hold relative paths. */
Options *origin_restore(const StoredFinding *stored, const char *project, bool keeps_head,
                        GError **error);

#endif
