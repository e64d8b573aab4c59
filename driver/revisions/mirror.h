/* A likeness of a folder, made of links, in which files can be replaced while the original stays as
 * it is. */
#ifndef TWINCALL_REVISIONS_MIRROR_H
#define TWINCALL_REVISIONS_MIRROR_H

#include "store/workspace.h"

#include <stdbool.h>

/* Returns its path. The folder above is mirrored too, for `#include "../x.h"`. */
char *mirror_make(const char *folder, const Workspace *workspace, GError **error);

/* A path for a likeness of `folder` that is yet to be made, among links to that folder's
 * neighbours. */
char *mirror_place(const char *folder, const Workspace *workspace, GError **error);

/* Makes `path`, below the mirror, lead to the file `target`. */
bool mirror_put(const char *mirror, const char *path, const char *target, GError **error);

#endif
