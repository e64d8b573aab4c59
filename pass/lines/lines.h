/* Finds the code that a patch changed, on both sides, and divides it into stretches that can each
 * report that they ran. */
#ifndef TWINCALL_LINES_H
#define TWINCALL_LINES_H

#include "clones/twin.h"

#include <jansson.h>

/* Makes a stretch count as run only when an operand of its first instruction lies in a range. That
 * selects one direction of a branch, or some bytes of a table. An address is taken as an offset
 * into its variable. */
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
  LLVMValueRef case_value; /* set if the stretch is one case of the switch at `start` */
  struct guard guard;
  bool is_entry;
  bool is_changed; /* it can run, and the other side lacks some of it or has it elsewhere */
  json_t *probe;   /* for the driver */
};

/* `functions` are the changed ones of both sides, and those that only one side has. The result
 * covers all their code on the new side, but on the old side only their entries and changed code.
 * If `seeks_edits` is false, no stretch is marked as changed. */
GPtrArray *find_stretches(const struct twin *twin, const GPtrArray *functions, bool seeks_edits);

/* Positions the builder at a point that runs exactly when the stretch does. */
void position_in_stretch(struct ir *ir, const struct stretch *stretch);

#endif
