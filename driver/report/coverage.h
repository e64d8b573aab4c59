/* Which lines of the patch ran, and when. docs/reports.md describes the fields. */
#ifndef TWINCALL_REPORT_COVERAGE_H
#define TWINCALL_REPORT_COVERAGE_H

#include "model/evidence.h"
#include "subject/subject.h"

/* Sets the report's `diff`, `lines_not_run` and `progress`. */
void coverage_describe(const Subject *subject, const Evidence *evidence, Report *report);

#endif
