/* One report from those of several runs that checked the same code in the same way. */
#ifndef TWINCALL_REPORT_COMBINE_H
#define TWINCALL_REPORT_COMBINE_H

#include "support/json.h"

/* `reports` is an array. `gaps` make the result inconclusive. A line has run if it
 * ran anywhere, so the whole may be plausible where no part is. */
json_t *reports_combine(const json_t *reports, const json_t *gaps);

#endif
