/* Findings and reports for people. */
#ifndef TWINCALL_FORMATS_TEXT_H
#define TWINCALL_FORMATS_TEXT_H

#include "support/json.h"

/* `command` is the one that found it. */
void text_print_finding(const json_t *finding, const char *command);

/* All of a report but its findings, which were printed as they came. */
void text_print_summary(const json_t *report);

#endif
