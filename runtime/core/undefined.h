#ifndef TWINCALL_CORE_UNDEFINED_H
#define TWINCALL_CORE_UNDEFINED_H

#include <stdbool.h>

/* Whether compilers agree on what this undefined behaviour does, so that programs depend on it:
 * numbers wrap, and NULL + 0 is NULL. */
bool tc_is_predictable(const char *behaviour);

#endif
