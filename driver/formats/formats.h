/* The other forms of a JSON report; docs/reports.md describes them. Free each with g_free. */
#ifndef TWINCALL_FORMATS_FORMATS_H
#define TWINCALL_FORMATS_FORMATS_H

#include "support/json.h"

char *format_markdown(const json_t *report);
char *format_sarif(const json_t *report);
char *format_html(const json_t *report);

#endif
