/* A huge worker is compiled in parts. Most of them are the same after the next edit, so their
 * objects are kept. */
#ifndef TWINCALL_CHECK_PARTS_H
#define TWINCALL_CHECK_PARTS_H

#include "check.h"

struct part {
  GPtrArray *members; /* functions and variables */
  size_t size;        /* in instructions */
};

/* partition.c: gives each global that parts share a name which outlasts edits to other code. The
 * parts come in the order in which they are to be linked. */
GPtrArray *partition(struct ir *ir);

/* parts.c: lists the objects in the analysis, and writes those that the cache lacks beside it. The
 * host is of no use afterwards. */
void compile_in_parts(struct check *check);

#endif
