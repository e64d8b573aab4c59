#ifndef TWINCALL_TRIAGE_TOLERANCE_H
#define TWINCALL_TRIAGE_TOLERANCE_H

#include "support/json.h"

/* A finding's `tolerance`, or NULL unless its two values are floats that lie close together. */
json_t *tolerance_covering(const char *old_value, const char *new_value);

#endif
