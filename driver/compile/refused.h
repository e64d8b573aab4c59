/* Drops the flags that clang refuses, since a project's flags may be meant for gcc. */
#ifndef TWINCALL_COMPILE_REFUSED_H
#define TWINCALL_COMPILE_REFUSED_H

#include "subject/subject.h"

/* Takes the flags that clang refuses out of these units, and returns them. */
GPtrArray *drop_refused_flags(const Subject *subject, GPtrArray *const units[SIDE_COUNT],
                              GError **error);

void note_refused_flags(Subject *subject, const GPtrArray *refused);

#endif
