/* Findings and reports for people. */
#ifndef TWINCALL_FORMATS_TEXT_H
#define TWINCALL_FORMATS_TEXT_H

#include "model/report.h"

/* `is_single` if there is one revision, and so no old value. */
void text_print_finding(const Finding *finding, bool is_single);

/* From now on a summary lists every target and every line. */
void text_be_verbose(void);

/* All of a report but its findings, which were printed as they came. */
void text_print_summary(const Report *report);

#endif
