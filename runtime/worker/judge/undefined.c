/* Decides how to treat a call in which the old side has undefined behaviour but still returns. */
#include "core/undefined.h"
#include "judge.h"

#include <string.h>

static bool was_turned_away(const struct tc_sides *sides) {
  const char *old = sides->state[TC_OLD].outcome.undefined;
  const char *new = sides->state[TC_NEW].outcome.undefined;
  return __twincall_plan.course->refusals > 0 && (!new || strcmp(old, new) != 0);
}

void tc_weigh_undefined(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  const struct tc_outcome *old = &sides->state[TC_OLD].outcome;
  if (tc_is_single() || !old->undefined)
    return;
  judge->undefined = old->undefined;
  judge->undefined_at = old->undefined_at;
  if (tc_is_predictable(old->undefined) && !was_turned_away(sides))
    return;
  judge->old_is_undefined = true;
  sides->failure[TC_OLD] = sides->failure[TC_OLD] ? sides->failure[TC_OLD] : old->undefined;
}
