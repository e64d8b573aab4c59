/* Findings of the kind `interface`: a caller of the old header no longer builds. They follow from
 * the analysis alone, so no worker replays them. */
#ifndef TWINCALL_TRIAGE_BREAKS_H
#define TWINCALL_TRIAGE_BREAKS_H

#include "model/finding.h"
#include "subject/subject.h"

/* A single for each public name that the patch takes away. */
GPtrArray *breaks_as_findings(const Subject *subject);

#endif
