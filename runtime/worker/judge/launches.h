/* How differences are judged while one of the project's own executables runs. */
#ifndef TWINCALL_JUDGE_LAUNCHES_H
#define TWINCALL_JUDGE_LAUNCHES_H

#include "judge.h"

void tc_begin_judging_launch(bool has_options);

/* A difference that needs an option, such as one that turns on tracing, must not hide one that
 * shows without. So in a launch with options a variant gets another way, unless it is known
 * already. */
struct tc_variant tc_variant_with_options(const struct tc_sides *sides, struct tc_variant variant);

/* After a known difference in state, a launch goes on so that its later calls are compared too.
 * Further differences in state would only follow from it. Returns whether to skip this spot. */
bool tc_goes_past_state(const struct tc_judge *judge, const struct tc_spot *spot, uint32_t family,
                        bool is_wanted);

#endif
