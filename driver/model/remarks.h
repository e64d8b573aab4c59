/* A gap is something that went unchecked, and makes the verdict inconclusive. A note does not. */
#ifndef TWINCALL_MODEL_REMARKS_H
#define TWINCALL_MODEL_REMARKS_H

#include "support/json.h"

typedef enum {
  CAUSE_UNREACHED,      /* the code could run, and did not */
  CAUSE_OTHER_PLATFORM, /* it is meant for another system, processor or compiler */
  CAUSE_DOES_NOT_BUILD,
  CAUSE_CANNOT_CALL,    /* no generated call can show it */
  CAUSE_OUTSIDE_EFFECT, /* it does something that cannot be followed */
  CAUSE_OLD_FAULTS,
  CAUSE_FLAKY,
  CAUSE_INTERRUPTED, /* the search, or a part of it, did not run to its end */
} Cause;

/* Its word in the report, which stays the same in every release. */
const char *cause_name(Cause cause);

/* The first reason given for a name stands. */
void gap_add(json_t *gaps, Cause cause, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Returns the note, which the array owns. */
json_t *note_add(json_t *notes, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A note that has the `name` of the file or the build that it explains. */
void note_about(json_t *notes, const char *kind, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#endif
