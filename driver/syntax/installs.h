/* Reads from the text of build scripts what they install and whether they make a library. */
#ifndef TWINCALL_SYNTAX_INSTALLS_H
#define TWINCALL_SYNTAX_INSTALLS_H

#include <glib.h>
#include <stdbool.h>

/* The words in the statements that install files, and in the variables that they use, at any depth.
 * A path is split at each slash: "include/a.h" gives "include" and "a.h". */
GHashTable *installed_words(const GPtrArray *scripts);

bool scripts_make_library(const GPtrArray *scripts);

#endif
