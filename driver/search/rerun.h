/* Runs one stored witness on a subject, and says whether it shows its finding there. Unlike a
 * search, it stores nothing and heeds no acceptance. */
#ifndef TWINCALL_SEARCH_RERUN_H
#define TWINCALL_SEARCH_RERUN_H

#include "model/finding.h"
#include "subject/subject.h"

typedef enum {
  RERUN_UNKNOWN, /* the witness could not be run up to its end */
  RERUN_AGREES,  /* the sides agree at the finding's place; they may differ elsewhere */
  RERUN_DIFFERS,
} RerunOutcome;

typedef struct {
  RerunOutcome outcome;
  Finding *finding; /* as it shows in this subject, if it does */
  char *reason;     /* else a clause, such as "the old side faults on it" */
} Rerun;

/* `stored` is a finding in one target. Fails if no worker starts, or if the user interrupts. */
Rerun *rerun_witness(const Subject *subject, const Finding *stored, GError **error);

void rerun_free(Rerun *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rerun, rerun_free)

#endif
