/* Gathers the inputs that a project already has, for the search to start from. */
#ifndef TWINCALL_SEARCH_SEEDS_H
#define TWINCALL_SEARCH_SEEDS_H

#include "subject/subject.h"

/* The file from which workers read the seeds. */
char *seeds_path(const Subject *subject);

/* Writes that file unless it exists, in the form of runtime/worker/search/seed_file.h. The same
 * revisions always give the same file, and its size is capped. */
bool seeds_write(const Subject *subject, GError **error);

#endif
