/* Finds the project's own tools, tests, examples and fuzz harnesses that may reach a change. They
 * are guests of the check: compiled only to be run, and no part of what is compared. */
#ifndef TWINCALL_SUBJECT_GUESTS_H
#define TWINCALL_SUBJECT_GUESTS_H

#include "subject/subject.h"

/* Not if the user has chosen the targets or a harness, nor for a command that has no use for them.
 */
bool guests_are_welcome(const Subject *subject);

/* Once the hunks are known. Gives the old side the new text of the guests' files. */
bool guests_select(Subject *subject, GError **error);

/* Once their units are compiled. Leaves a note for each that it drops. */
void guests_drop_broken(Subject *subject);

#endif
