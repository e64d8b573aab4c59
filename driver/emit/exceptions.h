/* A check for a witness in C++, whose last call may throw. */
#ifndef TWINCALL_EMIT_EXCEPTIONS_H
#define TWINCALL_EMIT_EXCEPTIONS_H

#include "emit/checks.h"

/* Puts it first, if the finding is about how the call ends. */
void exceptions_add_check(GPtrArray *checks, const Finding *finding);

#endif
