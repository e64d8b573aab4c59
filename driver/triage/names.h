/* Finds names for integer values. Most C code keeps flags and error codes in a plain int, so the
 * names must be read from how the source uses it: `item->flags |= IS_OPEN`, `return ERR_FULL`. */
#ifndef TWINCALL_TRIAGE_NAMES_H
#define TWINCALL_TRIAGE_NAMES_H

#include "model/finding.h"
#include "subject/subject.h"

/* Gives each integer of the finding a remark such as "(IS_OPEN | IS_DIRTY)", if the constants that
 * the source uses with that place spell it in just one way. */
void names_add_remarks(const Subject *subject, Finding *finding);

#endif
