/* `--build CMD`: units from the compiler commands of a real build, in a private copy. */
#ifndef TWINCALL_SOURCES_WATCH_H
#define TWINCALL_SOURCES_WATCH_H

#include "revisions/revision.h"
#include "store/workspace.h"

/* Afterwards the revision's root is the built copy, with whatever the build generated. */
bool watch_build(const char *command, Revision *revision, const Workspace *workspace,
                 GPtrArray *units, GError **error);

#endif
