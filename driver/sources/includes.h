/* Follows #include lines through a tree, by their text alone. */
#ifndef TWINCALL_SOURCES_INCLUDES_H
#define TWINCALL_SOURCES_INCLUDES_H

#include "revisions/revision.h"
#include "sources/unit.h"

/* The files of the tree that a unit may include, at any depth, and the unit's own. */
GHashTable *includes_reached(Revision *revision, const Unit *unit);

/* Adds to the unit's flags the folders in which its includes are found. */
void includes_guess_folders(Revision *revision, Unit *unit);

/* Whether any file that a unit of this side may include differs between the sides. */
bool includes_reach_change(Revision *const revisions[SIDE_COUNT], Side side, const Unit *unit);

#endif
