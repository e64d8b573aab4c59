/* Where a side's memory lies, and what it holds before the side has set it. A control run changes
 * both. pass/check/addresses.c makes the project's code call the two hooks. */
#include "sides.h"

enum { ALIGNMENT = 32, MOST_STACK_SHIFT = 1 << 17 };

extern const char __executable_start[];
extern const char _end[];

static uintptr_t shift_of_statics; /* of the running side */

static bool is_static(uintptr_t address) {
  return address - (uintptr_t)__executable_start < (uintptr_t)(_end - __executable_start);
}

void *__twincall_shift_address(void *pointer) {
  return is_static((uintptr_t)pointer) ? (char *)pointer + shift_of_statics : pointer;
}

void *__twincall_unshift_address(void *pointer) {
  return is_static((uintptr_t)pointer - shift_of_statics) ? (char *)pointer - shift_of_statics
                                                          : pointer;
}

static uint64_t draw(const struct tc_trial *trial, enum tc_side side, uint64_t limit) {
  return tc_mix(tc_mix(tc_mix(limit, trial->placement), side), 0) % limit / ALIGNMENT * ALIGNMENT;
}

uint8_t tc_fill_of(const struct tc_trial *trial, enum tc_side side) {
  static const uint8_t fills[] = {TC_USUAL_FILL, TC_FIRST_FILL, TC_SECOND_FILL};
  return fills[side == TC_OLD ? trial->placement % sizeof fills : 0];
}

size_t tc_place_side(struct tc_sides *sides, enum tc_side side) {
  const uintptr_t past_all_statics = (uintptr_t)1 << 36;
  const struct tc_trial *trial = sides->trial;
  sides->thread->inline_state.fill = tc_fill_of(trial, side);
  shift_of_statics =
      trial->moves_statics ? past_all_statics + draw(trial, side, past_all_statics) : 0;
  /* On a large input, leave the old side only a quarter of the stack. If it overflows that, it was
   * near to overflowing anyway, and an overflow of the new side is not the patch's doing. */
  if (trial->spreads_blocks && side == TC_OLD && sides->bulk > 0)
    return tc_stack_of(sides->thread, TC_REPLAY_STACK).size / 4 * 3;
  return trial->placement ? draw(trial, side, MOST_STACK_SHIFT) : 0;
}
