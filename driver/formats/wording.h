/* The sentences that every form of a report shares. Each function returns a new string. */
#ifndef TWINCALL_FORMATS_WORDING_H
#define TWINCALL_FORMATS_WORDING_H

#include "support/json.h"

/* Whether it is about one revision, so that `old` says nothing. */
bool report_is_single(const json_t *report);

/* "fee returns another result". Of the report, only `command` is needed. */
char *wording_headline(const json_t *report, const json_t *finding);

/* "12 calls compared; 3 dropped". */
char *wording_counts(const json_t *report, const json_t *target);

/* What follows the verdict. */
char *wording_conclusion(const json_t *report);

/* A few lines. */
char *wording_configuration(const json_t *report);

/* One line each, for an element of `fixes` and for a finding's `tolerance`. */
char *wording_fix(const json_t *fix);
char *wording_tolerance(const json_t *tolerance);

#endif
