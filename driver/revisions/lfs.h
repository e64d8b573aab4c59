/* Git LFS leaves a short pointer where it has not fetched a file. */
#ifndef TWINCALL_REVISIONS_LFS_H
#define TWINCALL_REVISIONS_LFS_H

#include "revisions/revision.h"
#include "store/workspace.h"

/* Replaces each pointer with its file, where the clone has that, and lists the others as `absent`.
 * It downloads nothing. */
bool lfs_fill_in(Revision *revision, const Workspace *workspace, GError **error);

#endif
