/* Makes code that uses locks report to the worker, as worker/sharing.h describes. */
#ifndef TWINCALL_CHECK_SHARING_H
#define TWINCALL_CHECK_SHARING_H

#include "check.h"

void watch_sharing(struct check *check);

/* place_names.c: what both revisions call the memory behind a pointer, such as `queue.head` or
 * `table[]`. It is interned; NULL for a local, and for what has no name. */
const char *name_of_place(const struct unit *unit, LLVMModuleRef module, LLVMValueRef pointer);

#endif
