/* Checks changed macros of headers. Callers may use them even where the library itself does not. */
#ifndef TWINCALL_COMPILE_MACROS_H
#define TWINCALL_COMPILE_MACROS_H

#include "subject/subject.h"

/* Adds a gap or a note for each changed or removed macro of a header whose change was not
 * checked. */
void find_unseen_macros(Subject *subject);

/* Adds a wrapper function for each changed macro or enumerator whose change no compiled code shows,
 * where one can be written. The wrappers still have to be compiled. */
bool wrap_unseen_macros(Subject *subject, GError **error);

#endif
