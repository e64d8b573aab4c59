/* What it means that a unit does not compile. A tree holds files for other systems and tests that
 * need their own flags; a patch that does not touch them can be checked without them. */
#ifndef TWINCALL_COMPILE_FAILURES_H
#define TWINCALL_COMPILE_FAILURES_H

#include "model/remarks.h"
#include "subject/subject.h"

/* Fails, with the compiler's message and the side, if the check cannot do without such a unit. */
bool refuse_needed_failures(const Subject *subject, GError **error);

/* Removes the others from both sides. Fails if nothing is left, and no build tells why. */
bool leave_out_failures(Subject *subject, GError **error);

/* The line of the compiler's messages that says what is wrong. */
char *failure_first_error(const char *errors);

/* Whether they show code for another platform, or just code that does not build. */
Cause failure_cause(const char *errors);

#endif
