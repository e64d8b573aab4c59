/* What a process tells `twincall run`, which judges over all processes. Whatever decides a verdict
 * is logged at once, so a process that is killed loses only counts. docs/design/run-protocol.md has
 * the format. */
#ifndef TWINCALL_EVENTS_H
#define TWINCALL_EVENTS_H

#include "report.h"

void tc_log_probe(const struct tc_target *target, const struct tc_function *probe);
void tc_log_inconclusive(const char *name, const char *reason);

/* Logs the counts since the last time, which keeps them right across fork and a failed exec. */
void tc_log_counts(struct tc_tally *tally, bool has_unfinished_call);

/* Further members of a finding's JSON: the command line, the working folder, and the probes
 * (changed lines) that the call ran. */
void tc_print_circumstances_json(struct tc_text *text);
void tc_print_way_json(struct tc_text *text, uint32_t classes);

#endif
