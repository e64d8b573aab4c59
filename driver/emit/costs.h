/* Checks for a plain test on the number of steps that a call takes, and on its use of locks. */
#ifndef TWINCALL_EMIT_COSTS_H
#define TWINCALL_EMIT_COSTS_H

#include "emit/checks.h"

void costs_add_step_check(GPtrArray *checks);
void costs_add_race_checks(GPtrArray *checks, const Finding *finding);
void costs_add_held_lock_check(GPtrArray *checks);

#endif
