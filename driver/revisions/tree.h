/* Copies of a revision's files, in which we or a build may write. */
#ifndef TWINCALL_REVISIONS_TREE_H
#define TWINCALL_REVISIONS_TREE_H

#include "revisions/revision.h"
#include "store/workspace.h"

/* Whether a file is an object, a program or a cache of a build. With one of these in its copy, a
 * build would have nothing to do, or would write where the cache points. */
bool is_build_product(const char *path);

/* Copies the revision's files, without build products. All get the same modification time, so that
 * make does not try to regenerate `configure`. */
bool tree_copy(const Revision *revision, const char *destination, GError **error);

/* Moves the revision into a copy, unless it is in one. The functions below need that. */
bool tree_make_private(Revision *revision, const Workspace *workspace, GError **error);

/* These fail for a path that leads out of the root, by ".." or through a link. After the last of
 * them, call revision_move. */
bool tree_put_file(const Revision *revision, const char *path, const void *bytes, size_t size,
                   GError **error);
bool tree_put_link(const Revision *revision, const char *path, const char *target, GError **error);
bool tree_remove(const Revision *revision, const char *path, GError **error);

#endif
