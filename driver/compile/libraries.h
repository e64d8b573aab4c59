/* Finds the shared libraries that define what the worker's code calls and the project lacks. */
#ifndef TWINCALL_COMPILE_LIBRARIES_H
#define TWINCALL_COMPILE_LIBRARIES_H

#include "model/analysis.h"
#include "subject/subject.h"

/* The flags that link them, beyond those that the subject has. An installed copy of the project
 * itself is never among them. */
GPtrArray *libraries_find(const Subject *subject, const Analysis *analysis,
                          const GPtrArray *objects);

#endif
