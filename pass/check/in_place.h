/* Signs that a function may be given one buffer as two arguments. manners.c has the others. */
#ifndef TWINCALL_IN_PLACE_H
#define TWINCALL_IN_PLACE_H

#include "check.h"

/* TC_MAY_ALIAS, perhaps with TC_MAY_OVERLAP, if the function's comment allows that for the
 * parameters named `one` and `other`, as in "dst may be the same as src". Else 0. */
uint64_t overlap_in_comment(struct check *check, const struct symbol *function, const char *one,
                            const char *other);

/* Whether the function finishes reading through `source` before it first writes through
 * `target`. */
bool reads_before_writing(LLVMValueRef function, LLVMValueRef source, LLVMValueRef target);

/* declarations.c: the comments that stand right above the function in this file, joined. */
char *read_comment(struct check *check, const char *file, const char *name);

#endif
