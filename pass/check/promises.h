/* Attributes change no code of the function that has them, but what the compiler and the linker
 * make of its callers. */
#ifndef TWINCALL_PROMISES_H
#define TWINCALL_PROMISES_H

#include "revisions/unit.h"

/* Why a definition that has a counterpart is not safe with its new attributes, or NULL. The text
 * follows its name. */
const char *find_broken_promise(struct symbol *new_symbol);

#endif
