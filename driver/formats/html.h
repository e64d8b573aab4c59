/* The parts of the HTML page. Each takes a readable_copy of the report. */
#ifndef TWINCALL_FORMATS_HTML_H
#define TWINCALL_FORMATS_HTML_H

#include "support/json.h"

/* Appends the format, which is markup, with its arguments escaped as text. */
void html_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

void html_finding(GString *out, const json_t *report, const json_t *finding);
void html_diff(GString *out, const json_t *report);
void html_plot(GString *out, const json_t *report);

/* The lines of a finding's `removed` and `added`, as a table. */
void html_excerpt(GString *out, const json_t *finding);

/* Whether html_diff has a link to this finding, whose own id is "at-" and the finding's. */
bool html_diff_has(const json_t *report, const json_t *finding);

#endif
