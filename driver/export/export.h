/* The files of an exported target. docs/export.md describes them. */
#ifndef TWINCALL_EXPORT_EXPORT_H
#define TWINCALL_EXPORT_EXPORT_H

#include "subject/subject.h"

/* Links the worker again with the options built in, as a program that aborts on any finding that is
 * not in `accepted`. */
bool export_program(Subject *subject, const GPtrArray *accepted, const char *path, GError **error);

/* A zip file of the kept corpus, --corpus, and the inputs of the `findings`. */
bool export_seeds(const Subject *subject, const GPtrArray *findings, const char *path,
                  GError **error);

#endif
