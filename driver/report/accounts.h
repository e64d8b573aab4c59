/* Holds the changed lines against what was seen to run. */
#ifndef TWINCALL_REPORT_ACCOUNTS_H
#define TWINCALL_REPORT_ACCOUNTS_H

#include "model/evidence.h"
#include "subject/subject.h"

/* An Account for each changed line with code. NULL for a command that answers only for the inputs
 * that it was given, or has one revision. */
GPtrArray *accounts_draw_up(const Subject *subject, const Evidence *evidence);

/* Whether the probe is in changed code that a check has to run, and not in a test. */
bool probe_is_of_patch(const Subject *subject, const Probe *probe);

/* Brings the rest of a report in line with its accounts, if it has any, and judges it. */
void accounts_settle(Report *report);

#endif
