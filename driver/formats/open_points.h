/* Open points are what keeps a report from being plausible: changed lines that are not accounted
 * for, and gaps. Every output format lists them in the same way. */
#ifndef TWINCALL_FORMATS_OPEN_POINTS_H
#define TWINCALL_FORMATS_OPEN_POINTS_H

#include "model/report.h"

/* One reason, and the lines that it applies to. The pointers are borrowed from the report. */
typedef struct {
  Cause cause;
  const char *reason;
  const char *advice; /* NULL if `reason` already includes advice */
  GPtrArray *lines;   /* of Account; empty for a gap without lines */
  const Row *row;     /* the first gap with this reason, or NULL */
} OpenPoint;

/* A list of OpenPoint. Points with lines come first. */
GPtrArray *open_points(const Report *report);

/* "unreached: fee changed, but never ran". */
char *open_point_text(const OpenPoint *point);

/* "fee.c:12" or "fee.c:12 (old)". */
char *account_label(const Account *account);

/* "12 changed lines: 9 ran, 3 not accounted for", or NULL if there is none. */
char *accounts_summary(const Report *report);

/* The lines that are accounted for although they did not run. The list does not own them. */
GPtrArray *accounts_not_run(const Report *report);

/* Whether to show the row under "Targets". Rows that are set aside are not shown, nor are gaps that
 * are no function, since those are listed as open points. */
bool row_is_worth_listing(const Row *row);

/* The notes, without search notes about one function or executable, which do not bear on the
 * verdict. The list does not own them. */
GPtrArray *notes_worth_listing(const Report *report);

#endif
