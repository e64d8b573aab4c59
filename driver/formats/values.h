/* The two values of a finding, as people are shown them. */
#ifndef TWINCALL_FORMATS_VALUES_H
#define TWINCALL_FORMATS_VALUES_H

#include "model/finding.h"

/* The value, and after it the remark that names it or shows the text around it. */
char *values_old(const Sighting *sighting);
char *values_new(const Sighting *sighting);

/* An "old:" line above a "new:" line, without a final newline. Where two texts differ, they are
 * lined up, and a third line has a caret under the first differing byte. */
char *values_lines(const Sighting *sighting, const char *indent);

/* The offset of the first differing byte in a text from values_old or values_new; or 0. */
int values_mark(const char *text, const Value *value);

#endif
