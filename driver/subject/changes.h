/* Which files of a patch are code that has to be checked. */
#ifndef TWINCALL_SUBJECT_CHANGES_H
#define TWINCALL_SUBJECT_CHANGES_H

#include "subject/subject.h"

/* Sets the subject's `differing_files` and `changed_files`. Tests and excluded paths are left out,
 * with a note; the old side gets the new text of the excluded ones. */
bool changes_find(Subject *subject, GError **error);

/* Adds the headers that the builds made from changed templates. Other generated files count through
 * the code that uses them. */
void changes_add_generated(Subject *subject);

/* Whether one of the `checked` files has the same stem as `template` and the same edit. A project
 * with two build systems keeps such pairs, like config.h.in and config.h.cmake. */
bool changes_are_repeated_in(const Subject *subject, const char *template, GHashTable *checked);

/* Whether an edit to a build script looks as if it changed a macro or a flag of the compiler. */
bool changes_may_set_flags(const Subject *subject, const char *script);

/* Whether the build put a changed file's new lines into a generated one, as into an amalgamation.
 */
bool changes_are_copied(const Subject *subject, const char *path);

#endif
