/* Decides which differences count once a request, such as an allocation, has been made to fail. */
#include "judge.h"

enum { OF_A_VALUE = 1, OF_A_RESULT = 1 << 16, OF_AN_ENDING = 1 << 28 };

/* What a difference adds to a scout's disagreement. In choosing the old side's closest failure, the
 * same ending matters most, then the same result and leaks, then state and output. */
static uint64_t weight_of(enum tc_kind kind) {
  if (kind == TC_KIND_STATE || kind == TC_KIND_OUTPUT)
    return OF_A_VALUE;
  return kind == TC_KIND_RETURN || kind == TC_KIND_LEAK ? OF_A_RESULT : OF_AN_ENDING;
}

/* Caps the work of a scout: after a failed write every later byte of a file may differ, and the
 * file is compared again after each call. */
bool tc_has_scouted_enough(const struct tc_judge *judge) {
  enum { MOST_VALUES = 1024 };
  return judge->sides->trial->is_scout && judge->disagreement % OF_A_RESULT >= MOST_VALUES;
}

bool tc_is_excused_by_failure(struct tc_judge *judge, const struct tc_spot *spot) {
  const struct tc_sides *sides = judge->sides;
  const struct tc_requesting *requesting = &sides->requesting;
  if (sides->trial->is_scout &&
      (tc_has_request_failed(requesting) || !requesting->failing.number[TC_NEW]) &&
      !tc_is_note(judge, spot->is_private))
    judge->disagreement += weight_of(spot->kind);
  if (sides->trial->is_scout)
    return true;
  return tc_has_request_failed(requesting) &&
         (tc_is_note(judge, spot->is_private) ||
          (tc_is_loose_call(requesting, sides->call) &&
           requesting->failing.excused_kinds >> spot->kind & 1));
}
