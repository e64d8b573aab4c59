/* The other forms of a JSON report; docs/reports.md describes them. Free each with g_free. */
#ifndef TWINCALL_FORMATS_FORMATS_H
#define TWINCALL_FORMATS_FORMATS_H

#include "model/report.h"

char *format_markdown(const Report *report);
char *format_sarif(const Report *report);
char *format_html(const Report *report);

#endif
