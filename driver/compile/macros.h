/* A header's macros are code: they run in the programs of its users. */
#ifndef TWINCALL_COMPILE_MACROS_H
#define TWINCALL_COMPILE_MACROS_H

#include "subject/subject.h"

/* Names each macro of a header whose definition changed and whose change no compiled code shows. */
void find_unseen_macros(Subject *subject);

/* Gives the subject a function for each such macro that is an expression, and for each enumerator
 * that may have changed unseen. They still have to be compiled. */
bool wrap_unseen_macros(Subject *subject, GError **error);

#endif
