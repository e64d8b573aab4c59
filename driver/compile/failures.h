/* What it means that a unit does not compile. A tree holds files for other systems and tests that
 * need their own flags; a patch that does not touch them can be checked without them. */
#ifndef TWINCALL_COMPILE_FAILURES_H
#define TWINCALL_COMPILE_FAILURES_H

#include "model/remarks.h"
#include "subject/subject.h"

/* Fails, with the compiler's message and the side, if a unit that the check needs did not
 * compile. */
bool refuse_needed_failures(const Subject *subject, GError **error);

/* Removes the units that did not compile from both sides, each with a note or a gap. Fails if no
 * unit compiled, unless a build, a configuration or another platform explains that. */
bool leave_out_failures(Subject *subject, GError **error);

/* The line of the compiler's messages that says what is wrong. */
char *failure_first_error(const char *errors);

/* CAUSE_OTHER_PLATFORM if the errors are about a header such as <windows.h>, else
 * CAUSE_DOES_NOT_BUILD. */
Cause failure_cause(const char *errors);

#endif
