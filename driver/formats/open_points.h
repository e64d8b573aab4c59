/* What keeps a report from being plausible, as every form lists it. */
#ifndef TWINCALL_FORMATS_OPEN_POINTS_H
#define TWINCALL_FORMATS_OPEN_POINTS_H

#include "model/report.h"

/* One reason, and the lines that it leaves open. Its pointers lead into the report. */
typedef struct {
  Cause cause;
  const char *reason;
  const char *advice; /* NULL if the reason holds it */
  GPtrArray *lines;   /* of Account; empty for a gap that has none */
  const Row *row;     /* that gap, or NULL */
} OpenPoint;

/* Those with lines come first. */
GPtrArray *open_points(const Report *report);

/* "unreached: fee changed, but never ran". */
char *open_point_text(const OpenPoint *point);

/* "fee.c:12" or "fee.c:12 (old)". */
char *account_label(const Account *account);

/* "12 changed lines: 9 ran, 3 not accounted for", or NULL if there is none. */
char *accounts_summary(const Report *report);

/* The lines that are accounted for although they did not run. The list does not own them. */
GPtrArray *accounts_not_run(const Report *report);

/* A gap that is no target is an open point already. */
bool row_is_worth_listing(const Row *row);

/* All but those about targets that have no bearing on the verdict. The list does not own them. */
GPtrArray *notes_worth_listing(const Report *report);

#endif
