/* Reads from the text of build scripts what they install and whether they make a library. */
#ifndef TWINCALL_SYNTAX_INSTALLS_H
#define TWINCALL_SYNTAX_INSTALLS_H

#include <glib.h>
#include <stdbool.h>

/* The words of the statements that install files, and of the variables that those name. A path
 * gives a word for each of its components. */
GHashTable *installed_words(const GPtrArray *scripts);

bool scripts_make_library(const GPtrArray *scripts);

#endif
