/* The compiler commands of a build, as its wrappers write them down. An entry is a list: the folder
 * in which the command ran, then its words. */
#ifndef TWINCALL_BUILDS_LOG_H
#define TWINCALL_BUILDS_LOG_H

#include <glib.h>
#include <stdbool.h>

/* `wrappers` is the folder of the compiler wrappers. This also empties the log. */
bool log_begin(const char *wrappers, GError **error);
char *log_folder(const char *wrappers);

/* Returns the name of the entry, which is its strings_digest. */
char *log_write(const char *wrappers, const GPtrArray *command, GError **error);

GPtrArray *log_read_entry(const char *wrappers, const char *name);
GPtrArray *log_read(const char *wrappers);

#endif
