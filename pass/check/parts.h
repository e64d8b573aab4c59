/* A huge worker is compiled in parts. Most parts are unchanged after the next edit, so their object
 * files are cached. */
#ifndef TWINCALL_CHECK_PARTS_H
#define TWINCALL_CHECK_PARTS_H

#include "check.h"

struct part {
  GPtrArray *members; /* functions and variables */
  size_t size;        /* in instructions */
};

/* partition.c: returns the parts in link order. Renames the globals that they share, so that edits
 * to other code do not change those names. */
GPtrArray *partition(struct ir *ir);

/* parts.c: lists the object files in the analysis, and writes those that the cache lacks into the
 * analysis's folder. The host module is unusable afterwards. */
void compile_in_parts(struct check *check);

#endif
