/* An argument may point into the new copy of a constant that changed. Through such a pointer both
 * sides read the new value, so their agreement says nothing about that change. */
#include "call.h"
#include "compare/endings.h"
#include "core/registry.h"

/* Looks at the pointers in the value, and at those in the objects that they lead to, but no
 * further. */
static void look_for_changed_constant(struct tc_thread *thread, uintptr_t at,
                                      const struct tc_type *type, int depth) {
  for (uint32_t i = 0; type && type->kind == TC_STRUCT && i < type->member_count; i++)
    look_for_changed_constant(thread, at + tc_members_of(type)[i].position / 8,
                              tc_type_of(&tc_members_of(type)[i]), depth);
  uintptr_t page = 0;
  if (!type || type->kind != TC_POINTER || !tc_can_read(&page, at, sizeof at))
    return;
  uintptr_t value;
  tc_copy(&value, (void *)at, sizeof value);
  const struct tc_placed_global *placed = tc_global_around(value);
  const struct tc_definition *side = placed ? placed->global->side : NULL;
  if (side && side[TC_NEW].is_constant && side[TC_OLD].address &&
      side[TC_OLD].address != side[TC_NEW].address)
    thread->unchecked = tc_reason_about(placed->global->name, "which changed, through an argument");
  else if (depth == 0)
    look_for_changed_constant(thread, value, tc_target_of(type), 1);
}

void tc_look_for_changed_constants(struct tc_thread *thread) {
  const struct tc_type *signature = thread->target->signature[TC_NEW];
  for (uint32_t i = 0; i < signature->member_count; i++)
    look_for_changed_constant(thread, tc_argument_at(thread->frame, &tc_members_of(signature)[i]),
                              tc_type_of(&tc_members_of(signature)[i]), 0);
}
