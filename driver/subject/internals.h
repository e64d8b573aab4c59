/* The headers and names that are internal to a library, as far as the project makes that clear. */
#ifndef TWINCALL_SUBJECT_INTERNALS_H
#define TWINCALL_SUBJECT_INTERNALS_H

#include "subject/subject.h"

typedef struct {
  GPtrArray *headers;
  GPtrArray *names; /* that only those headers have */
  bool is_program;  /* it offers no library, so `names` are those of all its headers */
} Internals;

/* Both lists are empty if the project does not say. */
Internals internals_find(const Subject *subject);
void internals_clear(Internals *internals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Internals, internals_clear)

#endif
