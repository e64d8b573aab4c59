/* During --build, links named like compilers lead to twincall, which writes each command down and
 * then runs the real compiler. */
#ifndef TWINCALL_SOURCES_WRAPPER_H
#define TWINCALL_SOURCES_WRAPPER_H

#include <glib.h>
#include <stdbool.h>

/* Fills `folder` with the links, and adds to `environment` what makes a build use them. */
bool wrapper_install(const char *folder, GPtrArray *environment, GError **error);

/* The commands that ran. Each is a list: its folder, then its words. */
GPtrArray *wrapper_read_commands(const char *folder);

bool wrapper_is_invoked(const char *program);

/* Returns only on failure. */
bool wrapper_run(char **argv, GError **error);

#endif
