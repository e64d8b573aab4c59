/* Makes code that uses locks report to the worker, as worker/sharing.h describes. */
#ifndef TWINCALL_CHECK_SHARING_H
#define TWINCALL_CHECK_SHARING_H

#include "check.h"

void watch_sharing(struct check *check);

/* place_names.c: a name for the memory behind a pointer that is the same in both revisions, such as
 * `queue.head` or `table[]`. It is interned; NULL for a local or for memory without a name. */
const char *name_of_place(const struct unit *unit, LLVMModuleRef module, LLVMValueRef pointer);

#endif
