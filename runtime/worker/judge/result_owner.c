/* Finds a change in who owns a returned string: callers must free it on one side, and not on the
 * other. */
#include "judge.h"

static uintptr_t text_result(const struct tc_sides *sides, enum tc_side side) {
  const struct tc_type *type = tc_target_of(tc_signature(sides, side));
  uintptr_t address = 0;
  if (type && type->kind == TC_POINTER && tc_target_of(type) && tc_target_of(type)->kind == TC_CHAR)
    tc_copy(&address, sides->state[side].result, sizeof address);
  return address;
}

static bool was_allocated_by_call(const struct tc_sides *sides, const struct tc_block *block) {
  return tc_is_new_block(sides, block) && !tc_note_of(sides, block)->is_callers;
}

static bool is_held_elsewhere(const struct tc_sides *sides, enum tc_side side, uintptr_t result) {
  const struct tc_block *block = tc_block_around(sides, result);
  tc_begin_marking(sizeof(void *));
  tc_mark_from_variables(sides);
  for (uint32_t i = 0; i < tc_signature(sides, side)->member_count; i++)
    tc_mark_from(sides, tc_pointer_argument(sides, side, i));
  return !block || tc_is_marked(sides, block);
}

/* If so, the result may be that argument's replacement, as with realloc. */
static bool frees_argument(const struct tc_sides *sides, enum tc_side side) {
  for (uint32_t i = 0; i < tc_signature(sides, side)->member_count; i++)
    if (tc_is_freed(sides, tc_pointer_argument(sides, side, i)))
      return true;
  return false;
}

void tc_compare_result_owners(struct tc_judge *judge) {
  const struct tc_sides *sides = judge->sides;
  const uintptr_t results[TC_SIDES] = {text_result(sides, TC_OLD), text_result(sides, TC_NEW)};
  for (int side = 0; side < TC_SIDES && results[TC_OLD] && results[TC_NEW]; side++)
    if (was_allocated_by_call(sides, tc_block_around(sides, results[side])) &&
        !was_allocated_by_call(sides, tc_block_around(sides, results[!side])) &&
        !frees_argument(sides, side) && !is_held_elsewhere(sides, side, results[side]) &&
        is_held_elsewhere(sides, !side, results[!side]))
      judge->walk.undecided =
          side == TC_OLD
              ? "the old side returns a copy that callers free, and the new side a text that they "
                "must not"
              : "the new side returns a copy that callers must free, and the old side a text that "
                "they do not";
}
