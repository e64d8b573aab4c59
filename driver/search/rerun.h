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
  Finding *finding; /* with RERUN_DIFFERS, the finding as it shows in this subject */
  char *reason;     /* otherwise why not, such as "the witness reaches no change" */
} Rerun;

/* `stored` is a single. Fails if no worker starts, or if the user interrupts. */
Rerun *rerun_witness(const Subject *subject, const Finding *stored, GError **error);

void rerun_free(Rerun *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rerun, rerun_free)

#endif
