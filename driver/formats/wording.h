/* The sentences that every form of a report shares. Each function returns a new string. */
#ifndef TWINCALL_FORMATS_WORDING_H
#define TWINCALL_FORMATS_WORDING_H

#include "model/report.h"

/* The headline is "fee returns another result"; the predicate is "returns another result". */
char *wording_headline(const Finding *finding, bool is_single);
char *wording_predicate(const Finding *finding, bool is_single);

/* "12 calls compared; 3 dropped". */
char *wording_counts(const Report *report, const Row *target);

/* The text after the verdict, such as "1 finding in 4821 inputs". */
char *wording_conclusion(const Report *report);

/* A few lines on the revisions, the files, the compiler and the options. */
char *wording_configuration(const Report *report);

/* One line each, for an element of `fixes` and for a finding's `tolerance`. */
char *wording_fix(const FixResult *fix);
char *wording_tolerance(const Tolerance *tolerance);

#endif
