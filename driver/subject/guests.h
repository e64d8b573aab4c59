/* Finds the *guests*: the project's own tools, tests, examples and fuzz harnesses that may reach a
 * change. They are compiled only to be run, and their own code is not compared. */
#ifndef TWINCALL_SUBJECT_GUESTS_H
#define TWINCALL_SUBJECT_GUESTS_H

#include "subject/subject.h"

/* False if the user chose the targets or a harness, and for `fuzz` and `export`. */
bool guests_are_welcome(const Subject *subject);

/* Call it once the hunks are known. Gives the old side the new text of the guests' files. */
bool guests_select(Subject *subject, GError **error);

/* Call it once their units are compiled. Drops those that did not compile, each with a note. */
void guests_drop_broken(Subject *subject);

#endif
