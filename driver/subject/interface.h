/* What a patch takes away from callers that were written for the old public headers. */
#ifndef TWINCALL_SUBJECT_INTERFACE_H
#define TWINCALL_SUBJECT_INTERFACE_H

#include "subject/subject.h"

typedef struct {
  Export *export;
  char *header;     /* the old one that declared it; NULL if the library has none */
  const char *loss; /* what became of it, as in "static" */
} Break;

/* None if the user chose the targets. */
GPtrArray *interface_breaks(const Subject *subject);

/* For what may be such a loss, and for changes to declarations that no compiled code shows. */
void interface_find_gaps(Subject *subject);

#endif
