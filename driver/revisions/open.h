/* From the command line to two trees of files. */
#ifndef TWINCALL_REVISIONS_OPEN_H
#define TWINCALL_REVISIONS_OPEN_H

#include "model/options.h"
#include "revisions/revision.h"
#include "store/workspace.h"

/* Fails if the options name something that is not there. It needs no workspace, so that a mistake
 * leaves no .twincall/ behind. */
bool revisions_verify(const Options *options, GError **error);

/* The full name of the old side's commit: HEAD, or the merge base of --base and the new side. */
char *revisions_find_old_commit(const Options *options, const char *top, GError **error);

/* The caller frees the revisions, after a failure too. Changed submodules that are not checked out
 * are added to `absent`. */
bool revisions_open(const Options *options, const Workspace *workspace,
                    Revision *revisions[SIDE_COUNT], GPtrArray *absent, GError **error);

/* Without a build, nothing generates a config.h. Both sides then use the headers that git ignores
 * in the working tree. */
bool revisions_borrow_ignored_headers(Revision *const revisions[SIDE_COUNT], GError **error);

#endif
