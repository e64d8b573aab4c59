#ifndef TWINCALL_TRIAGE_TOLERANCE_H
#define TWINCALL_TRIAGE_TOLERANCE_H

#include "model/finding.h"

/* A finding's `tolerance`, or NULL unless its two values are floats that lie close together. */
Tolerance *tolerance_covering(const Values *values);

#endif
