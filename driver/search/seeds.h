/* Gathers the inputs that a project already has, for the search to start from. */
#ifndef TWINCALL_SEARCH_SEEDS_H
#define TWINCALL_SEARCH_SEEDS_H

#include "subject/subject.h"

/* Where workers find them. */
char *seeds_path(const Subject *subject);

/* Writes that file unless it is there, in the form of runtime/worker/search/seed_file.h. The same
 * trees give the same file, whose size does not grow with theirs. */
bool seeds_write(const Subject *subject, GError **error);

#endif
