/* Attributes such as nonnull or pure are promises. They leave the function's own code as it is, but
 * change what the compiler and the linker do with its callers. */
#ifndef TWINCALL_PROMISES_H
#define TWINCALL_PROMISES_H

#include "revisions/unit.h"

/* Why the definition's new attributes are unsafe, or NULL. It must have a counterpart. The text is
 * the rest of a sentence that begins with its name. */
const char *find_broken_promise(struct symbol *new_symbol);

#endif
