/* Code that is built for another machine still runs on this one. That says nothing about a line
 * whose types differ there, as `long` does on a 32-bit target and plain `char` on ARM. */
#ifndef TWINCALL_CONFIGURATIONS_WIDTHS_H
#define TWINCALL_CONFIGURATIONS_WIDTHS_H

#include "subject/subject.h"

/* Adds a gap for each file that has such a line whose code the patch changes on the real target. */
bool widths_find_gaps(Subject *subject, GError **error);

#endif
