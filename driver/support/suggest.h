#ifndef TWINCALL_SUPPORT_SUGGEST_H
#define TWINCALL_SUPPORT_SUGGEST_H

#include "support/strings.h"

/* The name with the least edit distance to a misspelt one, or NULL if there are no names. */
const char *suggest_nearest(const char *misspelt, const GPtrArray *names);

#endif
