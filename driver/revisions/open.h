/* From the command line to two trees of files. */
#ifndef TWINCALL_REVISIONS_OPEN_H
#define TWINCALL_REVISIONS_OPEN_H

#include "options.h"
#include "revisions/revision.h"
#include "store/workspace.h"

/* Fails if the options name something that is not there. It needs no workspace, so that a mistake
 * leaves no .twincall/ behind. */
bool revisions_verify(const Options *options, GError **error);

/* The caller frees the revisions, after a failure too. Changed submodules that are not checked out
 * are added to `absent`. */
bool revisions_open(const Options *options, const Workspace *workspace,
                    Revision *revisions[SIDE_COUNT], GPtrArray *absent, GError **error);

#endif
