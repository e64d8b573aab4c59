/* What a caller does around a call: sets a field, lays two buffers over each other, or frees what
 * it lent. All but the choice of what to free runs as part of a side. */
#include "calls.h"

#include <string.h>

/* Whether the library has put no value of its own in the field. This guards against the plugin
 * missing an assignment, and so taking the field for the caller's. */
static bool is_free_to_set(const struct tc_sides *sides, const struct tc_type *type,
                           const uint8_t *field) {
  uint64_t value = 0;
  uint64_t unset = 0;
  memcpy(&value, field, type->size);
  memset(&unset, sides->thread->inline_state.fill, type->size);
  if (type->kind == TC_POINTER)
    return !tc_block_around(sides, value) || tc_is_callers(sides, value);
  return value == 0 || value == unset;
}

void tc_set_fields(const struct tc_caller *caller, const struct tc_type *signature,
                   const uint8_t *frame) {
  const struct tc_member *parameters = tc_members_of(signature);
  const struct tc_type *owner = tc_target_of(tc_type_of(parameters));
  uint8_t *object = (uint8_t *)tc_word_of(frame, parameters);
  for (uint32_t i = 1; i < signature->member_count; i++) {
    const struct tc_type *type = tc_type_of(&parameters[i]);
    uint8_t *field = object + tc_member_named(owner, tc_name_at(&parameters[i].name))->position / 8;
    tc_will_write(field, type->size);
    if (i == 1 && caller->sides->thread->side == tc_first_side() &&
        !is_free_to_set(caller->sides, type, field))
      __twincall_drop();
    memcpy(field, frame + parameters[i].position / 8, type->size);
  }
}

size_t tc_place_in_overlap(const struct tc_decoded *decoded, int which) {
  int distance = which ? decoded->tail.distance : -decoded->tail.distance;
  return distance > 0 ? (size_t)distance : 0;
}

size_t tc_room_for_overlap(const struct tc_decoded *decoded, const uint32_t index[static 2]) {
  return tc_max(tc_place_in_overlap(decoded, 0) + decoded->arguments.parts[index[0]].capacity,
                tc_place_in_overlap(decoded, 1) + decoded->arguments.parts[index[1]].capacity);
}

/* Where the buffers overlap, the second one's contents win, since it is usually the source. */
void tc_overlap_arguments(const struct tc_decoded *decoded, const struct tc_type *signature,
                          uint8_t *frame) {
  uint32_t index[2];
  if (!tc_find_overlap(decoded, index))
    return;
  const struct tc_type *element = tc_target_of(tc_type_of(&tc_members_of(signature)[index[0]]));
  const size_t each = element ? element->size : 1;
  uint8_t *room = tc_allocate_zeroed(tc_room_for_overlap(decoded, index) * each);
  tc_will_write(room, tc_room_for_overlap(decoded, index) * each);
  for (int which = 0; which < 2; which++) {
    const struct tc_member *parameter = &tc_members_of(signature)[index[which]];
    uint8_t *place = room + tc_place_in_overlap(decoded, which) * each;
    memcpy(place, (const void *)tc_word_of(frame, parameter),
           decoded->arguments.parts[index[which]].capacity * each);
    memcpy(frame + parameter->position / 8, (const void *)&place, sizeof place);
  }
}

static uintptr_t argument_of(const struct tc_sides *sides, enum tc_side side, uint32_t index) {
  return tc_word_of(sides->state[side].frame, &tc_members_of(tc_signature(sides, side))[index]);
}

uint32_t tc_newly_kept_parameters(const struct tc_caller *caller) {
  const struct tc_sides *sides = caller->sides;
  tc_begin_marking(sizeof(void *));
  tc_mark_from_variables(sides);
  for (size_t i = 0; i < caller->stock.count; i++)
    for (int side = 0; side < TC_SIDES && !caller->stock.objects[i].was_freed; side++)
      tc_mark_from(sides, caller->stock.objects[i].address[side]);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < caller->decoded->arguments.count; i++) {
    if (caller->decoded->arguments.parts[i].kind != TC_ADDRESS)
      continue;
    const struct tc_block *old = tc_block_around(sides, argument_of(sides, TC_OLD, i));
    const struct tc_block *new = tc_block_around(sides, argument_of(sides, TC_NEW, i));
    if (old && tc_is_held(old) && !tc_is_marked(sides, old) && tc_is_marked(sides, new) &&
        tc_is_held(new))
      kept |= 1u << i;
  }
  return kept;
}

void tc_free_parameters(void *data, void *unused) {
  (void)unused;
  const struct tc_caller *caller = data;
  const struct tc_sides *sides = caller->sides;
  for (uint32_t left = caller->stock.turns[sides->call].freed_afterwards; left; left &= left - 1) {
    uintptr_t address = argument_of(sides, sides->thread->side, (uint32_t)__builtin_ctz(left));
    tc_release(TC_MALLOC, (void *)address);
    if (tc_block_around(sides, address)) /* so that the next call is not taken to have freed it */
      tc_note_of(sides, tc_block_around(sides, address))->was_freed = true;
  }
}
