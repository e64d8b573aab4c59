/* What a patch takes away from callers that were written for the old public headers. */
#ifndef TWINCALL_SUBJECT_INTERFACE_H
#define TWINCALL_SUBJECT_INTERFACE_H

#include "subject/subject.h"

/* A public name that old callers can no longer use as they did. */
typedef struct {
  Export *export;
  char *header;     /* the old one that declared it; NULL if the library has none */
  const char *loss; /* what became of it, as in "static" */
} Break;

/* None if the user chose the targets. */
GPtrArray *interface_breaks(const Subject *subject);

/* Adds gaps for public functions that may be lost or cannot be called with the old types, and for
 * changed declarations that no compiled code shows. */
void interface_find_gaps(Subject *subject);

#endif
