/* A private copy of a revision, in which a build runs with twincall as its compiler. Both sides get
 * the same path in turn, since a build may write it into its headers. */
#ifndef TWINCALL_BUILDS_COPY_H
#define TWINCALL_BUILDS_COPY_H

#include "revisions/revision.h"
#include "store/workspace.h"

typedef struct {
  Revision *revision;
  char *tree;
  char *folder; /* in which commands run */
  char *wrappers;
  GPtrArray *environment; /* changes, as in a Launch */
} Copy;

/* The user's current folder, named from the root; the root itself if it lies elsewhere. */
char *copy_current_folder(const Revision *revision);

/* `folder` is named from the root. */
Copy *copy_new(Revision *revision, const char *folder, const Workspace *workspace, GError **error);
void copy_free(Copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copy, copy_free)

/* Makes the Makefiles name compilers without their folders, as gcc for /usr/bin/gcc, so that the
 * wrappers stand in for those too. */
bool copy_shorten_compiler_names(const Copy *copy, GError **error);

/* Frees it, and removes its files. */
void copy_remove(Copy *copy);

/* Runs a command that the user typed. */
bool copy_build(const Copy *copy, const char *command, GError **error);

/* Renames the built tree to free its path for the next copy, and makes it the revision's root. */
bool copy_put_aside(const Copy *copy, const Workspace *workspace, GError **error);

#endif
