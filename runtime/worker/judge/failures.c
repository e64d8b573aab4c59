/* What becomes of a difference once a request has been made to fail. */
#include "judge.h"

enum { OF_A_VALUE = 1, OF_A_RESULT = 1 << 16, OF_AN_ENDING = 1 << 28 };

/* The old side's failure that comes closest ends in the same way, and has the same result. */
static uint64_t weight_of(enum tc_kind kind) {
  if (kind == TC_KIND_STATE || kind == TC_KIND_OUTPUT)
    return OF_A_VALUE;
  return kind == TC_KIND_RETURN || kind == TC_KIND_LEAK ? OF_A_RESULT : OF_AN_ENDING;
}

/* After a lost write every later byte of a file may differ, and it is compared after each call. */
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
