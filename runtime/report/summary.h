/* The tallies of all marked functions in the process, and the verdicts that follow from them. */
#ifndef TWINCALL_SUMMARY_H
#define TWINCALL_SUMMARY_H

#include "report.h"

/* Why no call of this program can be compared, or NULL. tc_obstruct keeps the first reason. In a
 * worker, which can do nothing but compare, it ends the process. */
extern TC_HIDDEN const char *tc_obstacle;
void tc_obstruct(const char *reason);

struct tc_tally *tc_tally_for(const struct tc_target *target); /* NULL if there is no memory */

/* Notes for each target whether a change that it can reach was never compared. Call it before a
 * file unregisters, since that file holds a part of the call graph. */
void tc_settle_targets(void);

/* Prints and logs the verdicts; under `twincall run`, logs only the counts. */
void tc_summarise(void);
bool tc_has_diverged(void);
void tc_reset_summary_in_child(void); /* after fork: the parent reports the calls so far */

/* coverage.c: names a changed function that the target can reach and that was never compared. */
bool tc_find_unexercised(const struct tc_module *module, const struct tc_target *target,
                         bool was_called, struct tc_text *reason);

#endif
