/* What the old revision offered to other files, and what became of it. */
#ifndef TWINCALL_EXPORTS_H
#define TWINCALL_EXPORTS_H

#include "check.h"

void describe_exports(const struct check *check);

/* file_effects.c. The list does not own the names. */
GList *aliases_of(const struct check *check, enum tc_side side);

#endif
