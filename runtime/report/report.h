/* Counts what became of each target's calls, and tells the user: on stderr and in the log. */
#ifndef TWINCALL_REPORT_H
#define TWINCALL_REPORT_H

#include "compare/walk.h"
#include "core/tally.h"
#include "stack_trace.h"
#include "support/output.h"

/* summary.c */
void tc_count_inconclusive(struct tc_tally *tally, const char *reason);
void tc_print_tally_json(struct tc_text *text, const struct tc_tally *tally,
                         const char *reason); /* the members, without braces */

struct tc_finding {
  const struct tc_target *target;
  const struct tc_difference *difference;
  const char *call;
  struct tc_trace origin[TC_SIDES]; /* where each side caused the difference */
};

/* report.c */
uint64_t tc_key_of_finding(const char *target, enum tc_kind kind, uint64_t identity);

/* Leaves the object open, for further members. */
void tc_print_finding_json(struct tc_text *text, uint32_t id, const char *target,
                           const struct tc_difference *difference, const char *witness,
                           const char *file, unsigned line);
bool tc_is_known_finding(const struct tc_tally *tally, enum tc_kind kind, uint64_t identity,
                         uint32_t classes);
void tc_report(const struct tc_finding *finding);
void tc_forget_findings(void);

#endif
