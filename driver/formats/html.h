/* The parts of the HTML page. Each takes a readable_copy of the report. */
#ifndef TWINCALL_FORMATS_HTML_H
#define TWINCALL_FORMATS_HTML_H

#include "model/report.h"

/* Appends the format, which is markup, with its arguments escaped as text. */
void html_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `item` is a Finding. */
void html_finding(GString *out, const Report *report, const void *item);
void html_diff(GString *out, const Report *report);
void html_plot(GString *out, const Report *report);

/* The lines of a finding's `removed` and `added`, as a table. */
void html_excerpt(GString *out, const Finding *finding);

/* Whether html_diff marks this finding's line. The mark has the HTML id "at-<finding id>". */
bool html_diff_has(const Report *report, const Finding *finding);

#endif
