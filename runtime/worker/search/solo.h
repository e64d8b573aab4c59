#ifndef TWINCALL_WORKER_SOLO_H
#define TWINCALL_WORKER_SOLO_H

#include "worker/trial/trial.h"

/* Returns true if a run on the new side alone was enough. Otherwise the caller must run the input
 * on both sides, and then call tc_note_full_run. */
bool tc_solo_run_suffices(struct tc_runner *runner, struct tc_input input);
void tc_note_full_run(const struct tc_runner *runner);

#endif
