/* What events.c and launch_events.c share. */
#ifndef TWINCALL_FINDINGS_LAUNCH_EVENTS_H
#define TWINCALL_FINDINGS_LAUNCH_EVENTS_H

#include "findings.h"

void tc_print_hex(struct tc_text *line, struct tc_input input);
void tc_print_signature_json(struct tc_text *line, const struct tc_type *signature,
                             size_t occurrence); /* the members of a call */
void tc_print_launch_json(const struct tc_sides *sides, struct tc_text *line,
                          struct tc_input input);

#endif
