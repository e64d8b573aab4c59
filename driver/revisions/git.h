/* Reads a git repository. Nothing here writes to it, to its index or to its working tree. */
#ifndef TWINCALL_REVISIONS_GIT_H
#define TWINCALL_REVISIONS_GIT_H

#include <glib.h>
#include <stdbool.h>

/* The top of the working tree around the current folder. */
char *git_find_top(GError **error);

bool git_has_commit(const char *top, const char *name);

/* The full name of a commit. The error says what to fetch, if that may be the cause. */
char *git_resolve(const char *top, const char *name, GError **error);

/* Adds the tracked and the untracked files that exist and are not ignored, those of submodules
 * too. `prefix` goes before each path. */
bool git_list_working_files(const char *top, const char *prefix, GPtrArray *paths, GError **error);

/* Adds the ignored files that match one of the patterns. */
bool git_list_ignored_files(const char *top, const char *const *patterns, GPtrArray *paths,
                            GError **error);

bool git_ignores(const char *top, const char *path);

/* Writes the files of a commit, and of its submodules, into `destination`. */
bool git_export(const char *top, const char *commit, const char *destination, GError **error);

/* The submodules that differ between two commits but are not checked out, so that nothing is known
 * of their files. Without `head`, the index is the new side. */
bool git_list_absent_changes(const char *top, const char *base, const char *head, GPtrArray *paths,
                             GError **error);

/* A unified diff of any two files, with three lines of context. */
GString *git_diff_files(const char *old_path, const char *new_path, GError **error);

#endif
