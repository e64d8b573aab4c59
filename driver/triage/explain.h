/* From what a worker saw to a finding of the report, which points at a line of the patch. */
#ifndef TWINCALL_TRIAGE_EXPLAIN_H
#define TWINCALL_TRIAGE_EXPLAIN_H

#include "subject/subject.h"

/* `claim` has the site as its file and line. `probes` holds the indexes of the changed blocks that
 * its witness ran, and may be NULL. The result is a single, with no id yet. */
Finding *finding_explain(const Subject *subject, const Finding *claim, const GArray *probes);

/* Whether the digest in the finding's `code` covers this changed function. */
bool finding_code_holds(const Subject *subject, const Finding *finding, const char *function);

#endif
