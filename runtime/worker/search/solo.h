#ifndef TWINCALL_WORKER_SOLO_H
#define TWINCALL_WORKER_SOLO_H

#include "worker/trial/trial.h"

/* Returns whether the input has run, and needs no more. If not, the caller runs it on both sides
 * and then calls the second function. */
bool tc_solo_run_suffices(struct tc_runner *runner, struct tc_input input);
void tc_note_full_run(const struct tc_runner *runner);

#endif
