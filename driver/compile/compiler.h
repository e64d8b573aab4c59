/* How clang is called on a unit. */
#ifndef TWINCALL_COMPILE_COMPILER_H
#define TWINCALL_COMPILE_COMPILER_H

#include "revisions/revision.h"
#include "sources/unit.h"
#include "support/process.h"

/* The command without its action and output. It is the same wherever the revision lies. */
GPtrArray *compiler_command(const Unit *unit, GError **error);

Process *compiler_start(const Revision *revision, const Unit *unit, const char *const *action,
                        GError **error);

/* Adds the paths of the make rule that -MD wrote. */
bool compiler_read_dependencies(const char *rule_path, GPtrArray *paths, GError **error);

#endif
