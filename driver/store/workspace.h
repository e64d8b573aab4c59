/* Where a run keeps things: the store for what outlives it, and a scratch folder for the rest. */
#ifndef TWINCALL_STORE_WORKSPACE_H
#define TWINCALL_STORE_WORKSPACE_H

#include <glib.h>

typedef struct {
  char *project; /* the folder that holds .twincall/ */
  char *cache;
  char *corpus;
  char *scratch; /* outside the project, where no build or editor of the user's can see it */
  int scratch_lock;
} Workspace;

/* The top of the git working tree, or else the current folder. */
char *workspace_find_project(void);

/* $TWINCALL_STORE, or .twincall/, or a folder of the user's if the project is read-only. */
char *workspace_find_store(const char *project);
char *workspace_database_path(const char *project);

Workspace *workspace_open(const char *project, GError **error);

/* Removes the scratch folder, and keeps the cache within its limit. */
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* A path in the scratch folder that nothing has used yet. */
char *workspace_scratch_path(const Workspace *workspace, const char *name);

#endif
