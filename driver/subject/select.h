/* Chooses what to compile: the library, and of its tests, examples and programs only those that
 * changed or hold a target. The others are spares, which compile/missing.h may add. */
#ifndef TWINCALL_SUBJECT_SELECT_H
#define TWINCALL_SUBJECT_SELECT_H

#include "sources/unit.h"
#include "subject/subject.h"

bool select_units(Subject *subject, GError **error);

/* Once the sources are compiled: adds a unit for each header that matters and that none read. */
void select_lone_headers(Subject *subject);

/* Whether it has a `main`, or is a harness. */
bool is_program(const Outline *outline);

/* Whether it defines a function that --function names. */
bool defines_named_target(const Subject *subject, Side side, const char *path);

#endif
