/* Finds the marks, such as TWINCALL_IGNORE, by which a patch narrows its own check. The report
 * lists them as waivers, so that a reviewer sees them. */
#ifndef TWINCALL_TRIAGE_WAIVERS_H
#define TWINCALL_TRIAGE_WAIVERS_H

#include "subject/subject.h"

/* Adds to the subject's waivers each mark that narrows the check and that the patch adds or edits.
 */
void waivers_find_marks(Subject *subject);

#endif
