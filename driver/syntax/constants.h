/* The values of a project's integer macros and enumerators, as far as their text shows them. It
 * knows literals, other constants, parentheses and the operators | << + - ~; nothing else. */
#ifndef TWINCALL_SYNTAX_CONSTANTS_H
#define TWINCALL_SYNTAX_CONSTANTS_H

#include "support/tokens.h"

typedef struct Constants Constants;

Constants *constants_new(void);
void constants_free(Constants *constants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Constants, constants_free)

/* Adds those of one file. Its tokens must outlive the table. */
void constants_add(Constants *constants, const GArray *tokens);

/* False if it is no constant, is defined in two ways, or cannot be worked out. */
bool constants_value(const Constants *constants, const char *name, long long *value);

#endif
