/* How differences are judged while one of the project's own executables runs. */
#ifndef TWINCALL_JUDGE_LAUNCHES_H
#define TWINCALL_JUDGE_LAUNCHES_H

#include "judge.h"

void tc_begin_judging_launch(bool has_options);

/* What differs only with an option, as a trace does, must not hide what differs without. So it
 * is another way, unless that is known already. */
struct tc_variant tc_variant_with_options(const struct tc_sides *sides, struct tc_variant variant);

/* A test goes on from state that is known to differ, to see what its later calls give. More state
 * would only be an echo. Returns whether this spot is to be passed over for that. */
bool tc_goes_past_state(const struct tc_judge *judge, const struct tc_spot *spot, uint32_t family,
                        bool is_wanted);

#endif
