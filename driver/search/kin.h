/* Finds a patch's "kin": tests and data files that seem, by their name, to be about what it
 * changes. */
#ifndef TWINCALL_SEARCH_KIN_H
#define TWINCALL_SEARCH_KIN_H

#include "subject/subject.h"

/* The set of `paths` whose file name has a word that few others have, and that occurs in a line
 * that the patch adds or in the name of a changed symbol: tests/escape.txt for parse_escape(). */
GHashTable *kin_find(const Subject *subject, const GPtrArray *paths);

#endif
