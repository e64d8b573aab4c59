/* Of a build that we found, we want the commands and the generated files, and not the objects. So
 * the wrappers put off each compilation and leave a placeholder. A program that the build goes on
 * to run, such as one that writes a table, is compiled at that moment.
 *
 * That is quick, and the build then reads only the files that its result depends on. */
#ifndef TWINCALL_BUILDS_DEFERRAL_H
#define TWINCALL_BUILDS_DEFERRAL_H

#include <glib.h>
#include <stdbool.h>

/* Set for the build steps whose compilations may be put off. It is "always" if the build's feature
 * tests are all done by then, and "if-plain" if a command may still be one. */
#define DEFERRAL_VARIABLE "TWINCALL_DEFER"

/* The name under which a placeholder program calls us. */
#define DEFERRAL_RUNNER "twincall-deferred"

/* Called in the driver. `wrappers` is the folder of the compiler wrappers; the build must be able
 * to write in its subfolder `deferred`. */
bool deferral_prepare(const char *wrappers, GError **error);

/* Whether a program was needed that could not be made from its own sources alone. */
bool deferral_has_failed(const char *wrappers);

/* Removes the placeholders from a tree, so that make builds them for real. */
void deferral_remove_placeholders(const char *tree);

/* In a wrapper: leaves the placeholders and returns true, if this command can be put off. `name` is
 * that of its entry in the log. */
bool deferral_put_off(const char *wrappers, const GPtrArray *command, const char *name);

/* Called by a placeholder program: builds the real one and executes it. argv[1] is the name of its
 * link command in the log, and the rest is the program's own argv. */
bool deferral_run(const char *wrappers, char **argv, GError **error);

#endif
