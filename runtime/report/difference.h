/* The place and the two values of a difference, for people and as JSON. */
#ifndef TWINCALL_REPORT_DIFFERENCE_H
#define TWINCALL_REPORT_DIFFERENCE_H

#include "compare/difference.h"

/* The old value above the new, with a caret under the first differing byte of a text. */
void tc_print_both_values(struct tc_text *text, const struct tc_difference *difference);

/* The members "place" and "values", each after a comma. docs/reports.md describes them. */
void tc_print_difference_json(struct tc_text *text, const struct tc_difference *difference);

#endif
