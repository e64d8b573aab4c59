/* What a plain test asserts about a finding of the kinds `slow` and `race`. */
#ifndef TWINCALL_EMIT_COSTS_H
#define TWINCALL_EMIT_COSTS_H

#include "emit/checks.h"

void costs_add_step_check(GPtrArray *checks);

#endif
