/* A patch must not switch off its own gate unseen. */
#ifndef TWINCALL_TRIAGE_WAIVERS_H
#define TWINCALL_TRIAGE_WAIVERS_H

#include "subject/subject.h"

/* Adds to the subject's waivers each mark that narrows the check and that the patch adds or edits.
 */
void waivers_find_marks(Subject *subject);

#endif
