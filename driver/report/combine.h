/* One report from those of several runs that checked the same code in the same way. */
#ifndef TWINCALL_REPORT_COMBINE_H
#define TWINCALL_REPORT_COMBINE_H

#include "model/report.h"

/* Any of `gaps`, such as a missing shard, makes the result inconclusive. A line has run if it ran
 * in any report, so the result may be plausible although no single report is. */
Report *reports_combine(const GPtrArray *reports, const GPtrArray *gaps);

#endif
