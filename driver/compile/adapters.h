/* C++ is called through adapters, which the plugin writes: see pass/check/adapters.h. */
#ifndef TWINCALL_COMPILE_ADAPTERS_H
#define TWINCALL_COMPILE_ADAPTERS_H

#include "subject/subject.h"

/* Adds a unit to each side with the analysis's adapters that compile on both, and keeps them in the
 * subject's `adapters`. */
bool adapters_add(Subject *subject, GError **error);

/* C++ that defines the adapters which `code` calls, with their headers. NULL if it calls none. */
char *adapters_for(const Subject *subject, const char *code);

#endif
