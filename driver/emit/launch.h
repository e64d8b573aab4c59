/* A plain test for a witness that runs one of the project's own executables. */
#ifndef TWINCALL_EMIT_LAUNCH_H
#define TWINCALL_EMIT_LAUNCH_H

#include "emit/compose.h"

/* Appends what goes at file scope, and returns the statements that run the executable. */
char *launch_statements(const Design *design, GString *code);

#endif
