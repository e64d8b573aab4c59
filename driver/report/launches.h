/* What a report says about the project's own tools, tests and harnesses that the search ran. */
#ifndef TWINCALL_REPORT_LAUNCHES_H
#define TWINCALL_REPORT_LAUNCHES_H

#include "model/evidence.h"
#include "subject/subject.h"

/* Lists the executables that were compared in the report's settings, and adds a note for each whose
 * runs could not all be followed. */
void launches_describe(const Subject *subject, const Evidence *evidence, Report *report);

#endif
