/* The files of the executable that a witness runs, as a plain test needs them. */
#ifndef TWINCALL_EMIT_EXECUTABLE_H
#define TWINCALL_EMIT_EXECUTABLE_H

#include "model/invocation.h"
#include "subject/subject.h"

/* The units of the executable; empty if it is gone. Neither this list nor the next owns its
 * items. */
GPtrArray *executable_units(const Subject *subject, Side side, const Invocation *launch);

/* The paths of the files that the test holds a copy of, so that it can intercept their calls. */
GPtrArray *executable_copied_paths(const Subject *subject, const Invocation *launch);

#endif
