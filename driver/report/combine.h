/* One report from those of several runs that checked the same code in the same way. */
#ifndef TWINCALL_REPORT_COMBINE_H
#define TWINCALL_REPORT_COMBINE_H

#include "model/report.h"

/* `gaps` make the result inconclusive. A line has run if it
 * ran anywhere, so the whole may be plausible where no part is. */
Report *reports_combine(const GPtrArray *reports, const GPtrArray *gaps);

#endif
