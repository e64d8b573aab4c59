/* Tests and their data are often named for the feature that they are about. */
#ifndef TWINCALL_SEARCH_KIN_H
#define TWINCALL_SEARCH_KIN_H

#include "subject/subject.h"

/* The set of those paths whose name has a rare word that the patch has too, in a line that it
 * changes in any file or in the name of a changed function. */
GHashTable *kin_find(const Subject *subject, const GPtrArray *paths);

#endif
