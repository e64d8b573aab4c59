/* Works out, for each changed line, whether it ran or need not. See docs/design/lines.md. */
#ifndef TWINCALL_REPORT_ACCOUNTS_H
#define TWINCALL_REPORT_ACCOUNTS_H

#include "model/evidence.h"
#include "subject/subject.h"

/* An Account for each changed line with code. NULL for `replay` and `try`, which answer only for
 * the inputs that they were given, and for `fuzz`, which has no patch. */
GPtrArray *accounts_draw_up(const Subject *subject, const Evidence *evidence);

/* Whether the probe is in changed code that a check has to run, and not in a test. */
bool probe_is_of_patch(const Subject *subject, const Probe *probe);

/* Updates the diff, `lines_not_run` and the rows from the accounts, if any, and sets the
 * verdict. */
void accounts_settle(Report *report);

#endif
