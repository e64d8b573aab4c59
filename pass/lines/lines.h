/* Finds the code that a patch changed, on both sides, and divides it into stretches that can each
 * report that they ran. */
#ifndef TWINCALL_LINES_H
#define TWINCALL_LINES_H

#include "clones/twin.h"

#include <jansson.h>

/* Narrows a stretch to the times when an operand of its first instruction lies in a range: to one
 * way of a branch, or to some bytes of a table. An address counts from the start of its variable.
 */
struct guard {
  bool is_set;
  unsigned operand;
  uint64_t first;
  uint64_t last;
};

/* Instructions that run together. */
struct stretch {
  const struct symbol *function;
  LLVMValueRef start;
  LLVMValueRef case_value; /* if `start` is a switch, and it stands for one of its cases */
  struct guard guard;
  bool is_entry;
  bool is_changed; /* it can run, and the other side lacks some of it or has that elsewhere */
  json_t *probe;   /* for the driver */
};

/* `functions` are the changed ones of both sides, and those that only one side has. The result has
 * all of the new side's code, and the entries and the changed code of the old side, in their order.
 * Without `seeks_edits` none is changed. */
GPtrArray *find_stretches(const struct twin *twin, const GPtrArray *functions, bool seeks_edits);

/* Puts the builder where code runs just if the stretch does. */
void position_in_stretch(struct ir *ir, const struct stretch *stretch);

#endif
