/* The report is one JSON value; docs/reports.md describes it. Every other form is made from it. */
#ifndef TWINCALL_REPORT_REPORT_H
#define TWINCALL_REPORT_REPORT_H

#include "model/evidence.h"
#include "subject/subject.h"

enum { REPORT_SCHEMA = 1 };

json_t *report_new(const Subject *subject, const Evidence *evidence);

json_t *report_configuration(const Subject *subject);

/* A report on nothing, to which others can be added. */
json_t *report_new_empty(const char *command);

#endif
