/* A source that another one includes is compiled as a part of that. But the includer may take only
 * some of it, or make its functions static, or not be compiled at all. */
#ifndef TWINCALL_COMPILE_INCLUDED_H
#define TWINCALL_COMPILE_INCLUDED_H

#include "subject.h"

/* Once the units are compiled: adds those of the subject's `included` that define something which
 * no unit does. They still have to be compiled. */
bool included_add_missing(Subject *subject, GError **error);

/* Then takes back those that cannot stand alone, if an includer has them. */
void included_drop_fragments(Subject *subject);

#endif
