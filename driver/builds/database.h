/* compile_commands.json. */
#ifndef TWINCALL_BUILDS_DATABASE_H
#define TWINCALL_BUILDS_DATABASE_H

#include "builds/record.h"
#include "sources/flags.h"

/* Adds a unit for each source of each entry. */
bool database_read_units(const char *path, const Place *place, GPtrArray *units, GError **error);

/* A database that describes the user's tree, with the files that its build has generated there.
 * `given` is the file or its folder. Unless it is trusted, it can name no response file outside the
 * tree. */
Record *database_record(const char *given, Revision *const revisions[SIDE_COUNT], bool is_trusted,
                        GError **error);

/* Those in the user's tree and the folders right below it, the newest first. */
GPtrArray *databases_find(const Revision *revision);

#endif
