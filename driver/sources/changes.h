/* Which files of a patch are code that has to be checked. */
#ifndef TWINCALL_SOURCES_CHANGES_H
#define TWINCALL_SOURCES_CHANGES_H

#include "subject.h"

/* Sets the subject's `differing_files` and `changed_files`. Tests and excluded paths are left out,
 * with a note; the old side gets the new text of the excluded ones. */
bool changes_find(Subject *subject, GError **error);

/* Adds what the builds of the two sides generated differently. */
void changes_add_generated(Subject *subject);

/* Whether the build put a changed file's new lines into a generated one, as into an amalgamation.
 */
bool changes_are_copied(const Subject *subject, const char *path);

#endif
