/* Paths, files and folders. */
#ifndef TWINCALL_SUPPORT_FILES_H
#define TWINCALL_SUPPORT_FILES_H

#include <glib.h>
#include <stdbool.h>

/* An absolute path without links, or just absolute if it does not exist. `folder` may be NULL. */
char *path_resolve(const char *path, const char *folder);

/* What follows `root` in `path`: "." for the root itself, NULL if the path is elsewhere. */
const char *path_below(const char *root, const char *path);

/* A relative path without "./" and "x/../". */
char *path_tidy(const char *path);

const char *path_name(const char *path);

char *path_with_line(const char *path, long long line);

/* How many folders two relative paths begin with in common. */
unsigned path_shared_depth(const char *a, const char *b);

/* Replaces the file in one step, so that a reader sees all of it or none. */
bool file_write(const char *path, const void *bytes, size_t size, GError **error);

/* The same for a copy, which keeps the permissions. */
bool file_copy(const char *from, const char *to, GError **error);

/* Path, size and modification time: a cheap way to notice that a tool or system header changed. */
char *file_identity(const char *path);

/* When it was last changed, in microseconds; 0 if it is not there. */
gint64 file_time(const char *path);

bool link_make(const char *path, const char *target, GError **error);
bool folder_make(const char *path, GError **error);
bool folder_make_parent(const char *path, GError **error);

/* The names in a folder, in order; none if it cannot be read. */
GPtrArray *folder_names(const char *path);

/* Removes what it can, and follows no link. */
void folder_remove(const char *path);

/* Removes the oldest files until the rest is within both limits. */
void folder_trim(const char *path, unsigned most_files, guint64 most_bytes);

/* The files and links at any depth below a folder, named from it. It follows no link. */
GPtrArray *folder_files(const char *path);

/* Whether it is a regular file, and not a link to one. Confined code may leave a link to a file
 * that only we can read. */
bool file_is_plain(const char *path);

#endif
