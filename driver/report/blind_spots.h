/* Changed lines that never ran, in code that reads what no generated input supplies, such as stdin.
 */
#ifndef TWINCALL_REPORT_BLIND_SPOTS_H
#define TWINCALL_REPORT_BLIND_SPOTS_H

#include "model/evidence.h"
#include "subject/subject.h"

/* The reason why a target that `reaches` these changes is inconclusive; or NULL. */
char *blind_spot_among(const Subject *subject, const Evidence *evidence, const GPtrArray *reaches);

#endif
