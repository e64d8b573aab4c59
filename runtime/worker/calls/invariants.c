/* Calls the functions marked TWINCALL_INVARIANT. */
#include "calls.h"

const struct tc_type *tc_subject_of(const struct tc_invariant *invariant, enum tc_side side) {
  const struct tc_type *signature = invariant->signature[side];
  return signature->member_count ? tc_target_of(tc_type_of(tc_members_of(signature))) : NULL;
}

bool tc_is_about(const struct tc_invariant *invariant, enum tc_side side,
                 const struct tc_type *type) {
  const struct tc_type *subject = invariant->check[side] ? tc_subject_of(invariant, side) : NULL;
  return subject && type && tc_is_same_name(tc_name_at(&subject->name), tc_name_at(&type->name));
}

bool tc_holds_for(const struct tc_sides *sides, const struct tc_invariant *invariant,
                  uintptr_t object) {
  return ((bool (*)(const void *))invariant->check[sides->thread->side])((const void *)object);
}

bool tc_keeps_invariants(const struct tc_sides *sides, uintptr_t object,
                         const struct tc_type *type) {
  for (size_t i = 0; i < __twincall_plan.invariant_count; i++)
    if (tc_is_about(&__twincall_plan.invariants[i], sides->thread->side, type) &&
        !tc_holds_for(sides, &__twincall_plan.invariants[i], object))
      return false;
  return true;
}
