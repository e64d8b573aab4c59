/* What a report says about the project's own tools, tests and harnesses that the search ran. */
#ifndef TWINCALL_REPORT_LAUNCHES_H
#define TWINCALL_REPORT_LAUNCHES_H

#include "model/evidence.h"
#include "subject/subject.h"

/* Lists those that were compared in the settings, and notes why others were not. */
void launches_describe(const Subject *subject, const Evidence *evidence, Report *report);

#endif
