/* A private copy of a revision, in which the user's commands run with twincall as their compiler.
 * Both sides get the same path in turn, since a build may write it into its headers. */
#ifndef TWINCALL_SOURCES_COPY_H
#define TWINCALL_SOURCES_COPY_H

#include "revisions/revision.h"
#include "store/workspace.h"

typedef struct {
  Revision *revision;
  char *tree;
  char *folder; /* matches the user's current one */
  char *wrappers;
  GPtrArray *environment; /* changes, as in a Launch */
} Copy;

Copy *copy_new(Revision *revision, const Workspace *workspace, GError **error);
void copy_free(Copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copy, copy_free)

bool copy_build(const Copy *copy, const char *command, GError **error);

/* The name of the copy differs from run to run, which would defeat the cache and acceptances. */
void copy_name_origin_in_flags(const Copy *copy, GPtrArray *flags, const char *origin);

/* Makes room for the next copy. The revision's root is the built tree from then on. */
bool copy_put_aside(const Copy *copy, const Workspace *workspace, GError **error);

#endif
