/* A part of a longer text, with one byte to which the reader's eye is drawn. */
#ifndef TWINCALL_EXCERPT_H
#define TWINCALL_EXCERPT_H

#include "text.h"

#include <stdbool.h>

struct tc_excerpt {
  const void *bytes;
  size_t size;
  size_t marked; /* an index; `size` marks the end */
  bool is_cut_before;
  bool is_cut_after;
};

/* Appends a string literal with three dots at each end that is cut: ..."quick brown"...
 * Returns the column of `text` at which the marked byte stands, which is never 0. */
size_t tc_print_excerpt(struct tc_text *text, struct tc_excerpt excerpt);

#endif
