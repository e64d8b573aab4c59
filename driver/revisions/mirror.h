/* A mirror is a folder of symbolic links to the entries of another. Files can be replaced in it
 * while the original stays as it is. */
#ifndef TWINCALL_REVISIONS_MIRROR_H
#define TWINCALL_REVISIONS_MIRROR_H

#include "store/workspace.h"

#include <stdbool.h>

/* Returns its path. The folder above is mirrored too, for `#include "../x.h"`. */
char *mirror_make(const char *folder, const Workspace *workspace, GError **error);

/* Mirrors the parent of `folder`, leaves `folder` itself out, and returns the path at which the
 * caller is to create it. */
char *mirror_place(const char *folder, const Workspace *workspace, GError **error);

/* Makes `path`, below the mirror, lead to the file `target`. */
bool mirror_put(const char *mirror, const char *path, const char *target, GError **error);

#endif
