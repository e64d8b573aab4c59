/* During `twincall run`, whatever compiler a build asks for is clang with the plugin. */
#ifndef TWINCALL_BUILDS_RUN_COMPILER_H
#define TWINCALL_BUILDS_RUN_COMPILER_H

#include <glib.h>
#include <stdbool.h>

/* In the run's folder, each of these holds a file for each command. */
#define RUN_HEADERS "headers" /* the headers that it read, one on each line */
#define RUN_DROPPED "dropped" /* the flags that clang does not know, likewise */

bool run_compiler_is_wanted(void);

/* `command` is what the build asked for, and `name` names its files. Returns only on failure. */
bool run_compiler(const GPtrArray *command, const char *name, GError **error);

#endif
