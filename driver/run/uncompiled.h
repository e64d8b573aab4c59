/* Functions of which the plugin did not see both revisions, so that only their text can speak. */
#ifndef TWINCALL_RUN_UNCOMPILED_H
#define TWINCALL_RUN_UNCOMPILED_H

#include "run/ledger.h"
#include "subject/subject.h"

/* Notes those that were added or removed, and makes gaps of those that may have changed. */
void find_uncompiled_functions(Subject *subject, const Ledger *ledger);

#endif
