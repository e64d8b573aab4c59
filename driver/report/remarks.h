/* A gap is something that went unchecked, and makes the verdict inconclusive. A note does not. */
#ifndef TWINCALL_REPORT_REMARKS_H
#define TWINCALL_REPORT_REMARKS_H

#include "support/json.h"

/* The first reason given for a name stands. */
void gap_add(json_t *gaps, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Returns the note, which the array owns. */
json_t *note_add(json_t *notes, const char *kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
