/* From what a shadow program logged to a finding of the report. */
#ifndef TWINCALL_RUN_FINDING_H
#define TWINCALL_RUN_FINDING_H

#include "run/ledger.h"
#include "subject/subject.h"

/* The subject's analysis must be up to date. */
Finding *finding_from_test(const Subject *subject, const Ledger *ledger,
                           const LoggedFinding *event);

#endif
