/* During a build, links named like compilers lead to twincall, which writes each command down and
 * then runs the real compiler. */
#ifndef TWINCALL_BUILDS_WRAPPER_H
#define TWINCALL_BUILDS_WRAPPER_H

#include <glib.h>
#include <stdbool.h>

/* Fills `folder` with the links, and adds to `environment` what makes a build use them. */
bool wrapper_install(const char *folder, GPtrArray *environment, GError **error);

/* Adds links for the cross compilers that a Makefile names, such as arm-none-eabi-gcc. */
bool wrapper_add_cross_compilers(const char *folder, const char *script, GError **error);

/* Makes `date` always give the same time. */
bool wrapper_stop_clock(const char *folder, GError **error);

bool wrapper_is_invoked(const char *program);

/* Returns only on failure. */
bool wrapper_run(char **argv, GError **error);

#endif
