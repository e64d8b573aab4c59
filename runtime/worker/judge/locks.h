/* Finds locks that the new side leaves held, and shared memory that it touches without one. */
#ifndef TWINCALL_WORKER_LOCKS_H
#define TWINCALL_WORKER_LOCKS_H

#include "judge.h"

void tc_forget_locks(const struct tc_sides *running); /* as an input begins */
void tc_forget_touches(void);                         /* as a call begins */
void tc_compare_locking(struct tc_judge *judge);

#endif
