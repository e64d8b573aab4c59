/* The files of the executable that a witness runs, as a plain test needs them. */
#ifndef TWINCALL_EMIT_EXECUTABLE_H
#define TWINCALL_EMIT_EXECUTABLE_H

#include "model/invocation.h"
#include "subject/subject.h"

/* Neither list owns what it holds. The first is empty if the executable is gone. */
GPtrArray *executable_units(const Subject *subject, Side side, const Invocation *launch);

/* The paths of those whose calls the test watches, so that it holds a copy of them. */
GPtrArray *executable_copied_paths(const Subject *subject, const Invocation *launch);

#endif
