/* Holds what changed against what ran, and puts both as `check` would, for the same report. */
#ifndef TWINCALL_RUN_JUDGE_H
#define TWINCALL_RUN_JUDGE_H

#include "model/evidence.h"
#include "run/ledger.h"
#include "subject/subject.h"

/* Replaces the subject's analysis by one of the ledger so far, and notes the probes that ran. */
void judge_analyse(Subject *subject, const Ledger *ledger, Evidence *evidence);

/* Fills in the counts, and names every change that was not compared as a gap. */
void judge_run(Subject *subject, const Ledger *ledger, Evidence *evidence);

#endif
