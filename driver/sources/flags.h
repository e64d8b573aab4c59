/* Compiler flags, rewritten so that they hold in the root of either revision. A path becomes two
 * words, such as "-I" and "include". */
#ifndef TWINCALL_SOURCES_FLAGS_H
#define TWINCALL_SOURCES_FLAGS_H

#include "revisions/revision.h"

/* The flags after `--`. Libraries go to `link_flags`, the rest to `flags`. */
void flags_from_user(const GPtrArray *words, Revision *const revisions[SIDE_COUNT],
                     GPtrArray *flags, GPtrArray *link_flags);

/* Adds a unit for each source of a command that ran in `folder`, in a tree at `root`. The command
 * may be meant for gcc, so only the flags that bear on what the code means are kept. */
void flags_from_command(const GPtrArray *command, const char *folder, const char *root,
                        GPtrArray *units);

/* What gcc only warns about must not fail a project that builds with it. The list ends in NULL. */
extern const char *const flags_of_leniency[];

bool flag_names_include_folder(const char *flag);
bool flag_names_included_file(const char *flag);

#endif
