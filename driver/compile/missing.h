/* Adds the spare sources that the compiled ones turn out to need, by their symbols. A spare is a
 * test, a program, a source that the build leaves out, or one that another source includes. */
#ifndef TWINCALL_COMPILE_MISSING_H
#define TWINCALL_COMPILE_MISSING_H

#include "subject/subject.h"

/* Adds a unit for each spare that defines a symbol which is still unresolved, and for each included
 * one that defines something which its includers leave out or make static. `has_added` tells
 * whether there is more to compile. */
bool missing_add_units(Subject *subject, bool *has_added, GError **error);

/* Removes the units of included sources that do not compile alone, if another unit includes
 * them. */
void missing_drop_fragments(Subject *subject);

/* Where a changed header does not compile alone, puts a program that includes it in its place.
 * Returns whether it added one. */
bool missing_add_includers(Subject *subject);

#endif
