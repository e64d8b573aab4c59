/* Tells when the new side takes far more steps than the old. To be fair, the old side is charged
 * with all that it may have done, and the new side with what it did for certain. findings/growth.c
 * then finds out whether the gap widens with the input. */
#include "compare/pairs.h"
#include "judge.h"
#include "worker/executables.h"

enum { TIMES_THE_OLD_SIDE = 100, LEAST_STEPS = 1 << 15, STEPS_OF_ANY_INPUT = 64 };

struct tc_steps tc_steps_of(const struct tc_sides *sides) {
  return (struct tc_steps){sides->state[TC_OLD].most_steps + STEPS_OF_ANY_INPUT,
                           sides->state[TC_NEW].least_steps};
}

/* Without ASan, the bytes that libc reads are not counted. A launch cannot be halved, which the
 * test for growth needs. */
static bool can_count_steps(const struct tc_sides *sides) {
  return tc_checks_reads() && !tc_executable_of(sides->harness);
}

void tc_compare_steps(struct tc_judge *judge) {
  const struct tc_sides *sides = judge->sides;
  const struct tc_steps steps = tc_steps_of(sides);
  if (steps.new < LEAST_STEPS || steps.new <= TIMES_THE_OLD_SIDE * steps.old ||
      (steps.new <= judge->harmless_steps && !sides->trial->sought) || !can_count_steps(sides))
    return;
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    tc_print(&text, "%lu", side == TC_OLD ? steps.old : steps.new);
  }
  tc_walk_note(&judge->walk, (struct tc_difference){.kind = TC_KIND_SLOW,
                                                    .path = "steps",
                                                    .value = {buffer[TC_OLD], buffer[TC_NEW]}});
  judge->is_slow = true;
}
