/* Inputs that changed code reads and the worker leaves empty, so that no search would help. */
#ifndef TWINCALL_REPORT_BLIND_SPOTS_H
#define TWINCALL_REPORT_BLIND_SPOTS_H

#include "subject/subject.h"

/* What the function reads, and what to do about it; or NULL. */
char *blind_spot_of(const Subject *subject, const char *function);

#endif
