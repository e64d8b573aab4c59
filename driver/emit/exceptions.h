/* A check for a witness in C++, whose last call may throw. */
#ifndef TWINCALL_EMIT_EXCEPTIONS_H
#define TWINCALL_EMIT_EXCEPTIONS_H

#include "emit/checks.h"

/* For an `exit` or `crash` finding, puts a check of the thrown exception at the front of
 * `checks`. */
void exceptions_add_check(GPtrArray *checks, const Finding *finding);

#endif
