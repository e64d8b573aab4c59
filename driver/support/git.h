/* Reads a git repository. Nothing here writes to it, to its index or to its working tree. */
#ifndef TWINCALL_SUPPORT_GIT_H
#define TWINCALL_SUPPORT_GIT_H

#include <glib.h>
#include <stdbool.h>

/* The top of the working tree around the current folder. */
char *git_find_top(GError **error);

bool git_has_commit(const char *top, const char *name);

/* The full name of a commit. The error says what to fetch, if that may be the cause. */
char *git_resolve(const char *top, const char *name, GError **error);

/* The commit at which `head` branched off `base`. Both are full hashes; a NULL `head` is the
 * working tree. */
char *git_merge_base(const char *top, const char *base, const char *head, GError **error);

/* The commits that `head` has and `base` lacks, each before its parents. An entry is three lines:
 * the full name, those of its parents with spaces between, and its title. */
GPtrArray *git_list_history(const char *top, const char *base, const char *head, GError **error);

/* NULL if the commit has no such file. */
GString *git_read_file(const char *top, const char *commit, const char *path);

/* The .git that all working trees of the repository share. */
char *git_find_common_folder(const char *top);

/* The tracked files at or below a path; none outside a repository. */
GPtrArray *git_list_tracked(const char *top, const char *path);

bool git_tracks(const char *top, const char *path);

/* Adds the tracked and the untracked files that exist and are not ignored, those of submodules
 * too. `prefix` goes before each path. */
bool git_list_working_files(const char *top, const char *prefix, GPtrArray *paths, GError **error);

/* Adds the ignored files that match one of the patterns. */
bool git_list_ignored_files(const char *top, const char *const *patterns, GPtrArray *paths,
                            GError **error);

bool git_ignores(const char *top, const char *path);

/* Writes the files of a commit, and of its submodules, into `destination`. Those whose contents the
 * clone lacks go to `absent`; if that is NULL, they are an error. */
bool git_export(const char *top, const char *commit, const char *destination, GPtrArray *absent,
                GError **error);

/* The files that a sparse checkout leaves out of the working tree, as "MODE,OBJECT,PATH". */
GPtrArray *git_list_sparse_entries(const char *top, GError **error);
bool git_export_entries(const char *top, const GPtrArray *entries, const char *destination,
                        GError **error);

/* The submodules that differ between two commits but are not checked out, so that nothing is known
 * of their files. Without `head`, the index is the new side. */
bool git_list_absent_changes(const char *top, const char *base, const char *head, GPtrArray *paths,
                             GError **error);

/* A unified diff of any two files, with three lines of context. */
GString *git_diff_files(const char *old_path, const char *new_path, GError **error);

#endif
