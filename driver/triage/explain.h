/* From what a worker saw to a finding of the report, which points at a line of the patch. */
#ifndef TWINCALL_TRIAGE_EXPLAIN_H
#define TWINCALL_TRIAGE_EXPLAIN_H

#include "subject/subject.h"

/* The file and line of `claim` are the site: where the new side wrote the value or failed. `probes`
 * has the indexes of the probes that its witness ran, or is NULL. Returns a single with no id
 * yet. */
Finding *finding_explain(const Subject *subject, const Finding *claim, const GArray *probes);

/* Whether the digest in the finding's `code` covers this changed function. */
bool finding_code_holds(const Subject *subject, const Finding *finding, const char *function);

#endif
