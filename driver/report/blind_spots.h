/* Explains a blind spot: an input that changed code reads and the worker never fills in, so that a
 * longer search would not help. */
#ifndef TWINCALL_REPORT_BLIND_SPOTS_H
#define TWINCALL_REPORT_BLIND_SPOTS_H

#include "subject/subject.h"

/* What the function reads, and what to do about it; or NULL. */
char *blind_spot_of(const Subject *subject, const char *function);

#endif
