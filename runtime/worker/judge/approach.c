/* Decides how two pointers are compared. Once private memory differs between the sides in layout or
 * contents, a pointer that a call hands out into it is compared only by what it points to, not by
 * where it points. This file recognises such pointers and estimates how many bytes to compare. */
#include "compare/pairs.h"
#include "core/registry.h"
#include "judge.h"
#include "worker/sides/libraries/libraries.h"

static bool is_lenient;

static bool is_relaid(void) {
  return __twincall_plan.flags & TC_HAS_RELAID_TYPES;
}

static bool is_private_handle(const struct tc_member *parameter, enum tc_side side) {
  const struct tc_type *type = tc_type_of(parameter);
  const struct tc_type *pointee =
      type->kind == TC_POINTER ? tc_complete_type(tc_target_of(type), side) : NULL;
  return pointee && pointee->flags & TC_IS_PRIVATE;
}

void tc_choose_approach(const struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  is_lenient = judge->has_private_difference || is_relaid();
  tc_begin_marking(sizeof(void *));
  tc_mark_from_variables(sides);
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_type *signature = tc_signature(sides, side);
    for (uint32_t i = 0; i < signature->member_count; i++) {
      const struct tc_member *parameter = &tc_members_of(signature)[i];
      bool is_hidden = i < tc_signature(sides, TC_NEW)->member_count &&
                       tc_members_of(tc_signature(sides, TC_NEW))[i].uses & TC_IS_HIDDEN;
      if (is_hidden || is_private_handle(parameter, side))
        tc_mark_from(sides, tc_word_of(sides->state[side].frame, parameter));
    }
  }
}

/* Where one side's pointer leads. */
struct place {
  bool is_private; /* in memory that the project keeps to itself */
  bool is_lasting; /* outlives the call: kept by the project, a literal, or the caller's */
  size_t offset;
  size_t rest;
};

static struct place place_of(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  const struct tc_placed_global *placed = block ? NULL : tc_global_around(address);
  if (block) {
    bool is_callers = tc_note_of(sides, block)->is_callers;
    size_t offset = address - (uintptr_t)block->address;
    return (struct place){tc_is_marked(sides, block) && !is_callers,
                          tc_is_marked(sides, block) || is_callers, offset,
                          block->capacity - offset};
  }
  if (!placed)
    return (struct place){.is_lasting = true, .rest = SIZE_MAX};
  const struct tc_global *global = placed->global;
  size_t offset = address - placed->address;
  return (struct place){global->flags & TC_GLOBAL_PRIVATE && !(global->flags & TC_GLOBAL_IGNORED) &&
                            !global->side[placed->side].is_constant,
                        true, offset, global->side[placed->side].size - offset};
}

/* The element count that the call returned through an out-parameter, or SIZE_MAX. Sets `selects` if
 * the call has an argument, such as a key, that could pick one element among many. */
static size_t stated_count(const struct tc_sides *sides, bool *selects) {
  const struct tc_type *signature = tc_signature(sides, TC_OLD);
  size_t count = SIZE_MAX;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    const struct tc_type *type = tc_type_of(parameter);
    const struct tc_type *pointee = type->kind == TC_POINTER ? tc_target_of(type) : NULL;
    const uint8_t *value = (const uint8_t *)tc_word_of(sides->state[TC_OLD].frame, parameter);
    bool is_count = i < tc_signature(sides, TC_NEW)->member_count &&
                    tc_members_of(tc_signature(sides, TC_NEW))[i].flags & TC_MEMBER_IS_COUNT &&
                    pointee && pointee->size >= sizeof(int);
    if (is_count && tc_block_around(sides, (uintptr_t)value))
      count = pointee->size == sizeof(int) ? *(const unsigned *)value : *(const size_t *)value;
    *selects |= !is_count && (type->kind != TC_POINTER || tc_is_byte(pointee)) && i > 0;
  }
  return count;
}

/* Shortens `size` by the trailing bytes that the new side left unset and the old side left zero or
 * unset. They are spare capacity, which the old side may have happened to clear. */
static size_t without_spare_capacity(struct tc_judge *judge, const uintptr_t value[TC_SIDES],
                                     size_t size) {
  for (struct tc_sample new; size > 0; size--) {
    judge->world.read(&judge->world, TC_NEW, value[TC_NEW] + size - 1, 1, &new);
    if (!new.unknown[0])
      break;
    uint8_t old = ((const uint8_t *)value[TC_OLD])[size - 1];
    if (old != 0 && old != tc_fill_of(judge->sides->trial, TC_OLD))
      break;
  }
  return size;
}

static size_t extent_of(struct tc_judge *judge, const uintptr_t value[TC_SIDES],
                        const struct place place[TC_SIDES], const struct tc_type *type,
                        const struct tc_path *path) {
  size_t each = type ? type->size : 1;
  size_t rest = tc_min(place[TC_OLD].rest, place[TC_NEW].rest);
  bool is_handed_out = path->step == TC_ROOT || path->parent->step == TC_ROOT;
  bool selects = false;
  size_t count = stated_count(judge->sides, &selects);
  if (is_handed_out && count <= rest / each)
    return count * each;
  bool is_aligned = place[TC_OLD].offset == place[TC_NEW].offset && rest != SIZE_MAX;
  bool is_at_start = is_aligned && place[TC_NEW].offset == 0;
  bool is_array = tc_is_byte(type)
                      ? (is_aligned && !is_relaid() && !selects) ||
                            (is_at_start && (!selects || place[TC_OLD].rest == place[TC_NEW].rest))
                      : is_at_start && (path->step == TC_FIELD ? type->kind != TC_STRUCT
                                                               : !selects && !is_relaid());
  if (!type && judge->caller->stock.element_size)
    return tc_min(rest, judge->caller->stock.element_size);
  return is_array ? tc_max(without_spare_capacity(judge, value, rest), each) : type ? each : 0;
}

/* Whether both pointers start arrays that the project allocated, with an unused tail past the count
 * that the call returned. `extent` excludes the tail, so calloc may become malloc. */
static bool ends_in_spare_capacity(struct tc_judge *judge, const uintptr_t value[TC_SIDES],
                                   const struct tc_type *type, const struct tc_path *path,
                                   size_t *extent) {
  struct tc_sides *sides = judge->sides;
  const struct tc_block *block[] = {tc_block_around(sides, value[TC_OLD]),
                                    tc_block_around(sides, value[TC_NEW])};
  bool selects = false;
  size_t count = stated_count(sides, &selects);
  size_t each = type ? type->size : 1;
  for (int side = 0; side < TC_SIDES; side++)
    if (!block[side] || (uintptr_t)block[side]->address != value[side] ||
        tc_is_callers(sides, value[side]))
      return false;
  size_t size = tc_min(block[TC_OLD]->capacity, block[TC_NEW]->capacity);
  if ((path->step != TC_ROOT && path->parent->step != TC_ROOT) || !each || tc_is_char(type) ||
      count > size / each || without_spare_capacity(judge, value, size) == size)
    return false;
  *extent = tc_max(count * each, without_spare_capacity(judge, value, size));
  return true;
}

/* Whether the address is in another library's heap, or is text in that library's variables. Such
 * memory is compared by value, and only if its type is known. */
static bool is_librarys(uintptr_t address, enum tc_side side, const struct tc_type *type) {
  return tc_is_in_library_heap(address) ||
         (tc_is_char(type) && tc_library_bytes(side, address).size);
}

/* Whether both pointers lie outside their side's blocks, at the same offset from the same argument.
 * For example, `entry_of(name)` may subtract from `name` as container_of does. */
static bool lie_alike_beside_argument(const struct tc_sides *sides,
                                      const uintptr_t value[TC_SIDES]) {
  uint64_t distance[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_block *block = tc_block_around(sides, value[side]);
    if ((block && block->side == side) ||
        !tc_distance_from_argument(sides, side, value[side], &distance[side]))
      return false;
  }
  return distance[TC_OLD] == distance[TC_NEW];
}

/* The address of a label (`&&label`). It is not compared: a wrong one shows when code jumps to
 * it. */
static bool is_label(const struct tc_sides *sides, uintptr_t address) {
  return !tc_block_around(sides, address) && !tc_global_around(address) &&
         !tc_functions_at((tc_code *)address) && tc_is_code((const void *)address);
}

bool tc_has_destructor(const struct tc_type *type) {
  const struct tc_plan *plan = &__twincall_plan;
  for (size_t i = 0; type->kind == TC_STRUCT && i < plan->callable_count; i++) {
    const struct tc_type *signature = plan->callables[i].side[TC_NEW].signature;
    for (uint32_t j = 0; j < signature->member_count; j++) {
      const struct tc_member *parameter = &tc_members_of(signature)[j];
      if (parameter->uses & (TC_FREED | TC_ENDS_OBJECT) &&
          tc_type_of(parameter)->kind == TC_POINTER &&
          tc_complete_type(tc_target_of(tc_type_of(parameter)), TC_NEW) == type)
        return true;
    }
  }
  return false;
}

enum tc_approach tc_approach_to(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                                const struct tc_type *type, const struct tc_path *path,
                                size_t *extent) {
  struct tc_judge *judge = TC_OWNER_OF(walk, struct tc_judge, walk);
  struct tc_sides *sides = judge->sides;
  /* A `void *` field that points to the harness's memory is taken for the context of its callbacks.
   * That holds the harness's own counters, which may differ. */
  if (sides->harness && judge->has_been_called_back && !type && path->step == TC_FIELD &&
      tc_is_callers(sides, value[TC_OLD]) && tc_is_callers(sides, value[TC_NEW]))
    return TC_NOT_AT_ALL;
  if (is_librarys(value[TC_OLD], TC_OLD, type) || is_librarys(value[TC_NEW], TC_NEW, type))
    return tc_has_layout(type) ? TC_BY_VALUE : TC_NOT_AT_ALL;
  if (lie_alike_beside_argument(sides, value) ||
      (!type && is_label(sides, value[TC_OLD]) && is_label(sides, value[TC_NEW])))
    return TC_NOT_AT_ALL;
  if (!judge->walk.skips_private)
    return TC_BY_PLACE;
  if (path->is_hidden && !(type && type->kind == TC_POINTER))
    return tc_is_char(type) ? TC_BY_VALUE : TC_NOT_AT_ALL;
  bool comes_out = path->kind == TC_KIND_RETURN || (path->step != TC_ROOT && !path->is_variable);
  /* A caller cannot read the project's memory through a pointer that it passed in as `void *`, or
   * that lies in bytes without a type. */
  if (!type &&
      (path->step == TC_BYTE || (path->step == TC_ROOT && !comes_out && !path->is_variable)) &&
      tc_block_around(sides, value[TC_OLD]) && place_of(sides, value[TC_OLD]).is_private &&
      place_of(sides, value[TC_NEW]).is_private)
    return TC_NOT_AT_ALL;
  if (comes_out && ends_in_spare_capacity(judge, value, type, path, extent))
    return TC_BY_VALUE;
  if (!is_lenient || !comes_out || (type && !tc_has_layout(type)))
    return TC_BY_PLACE;
  const struct place place[TC_SIDES] = {place_of(sides, value[TC_OLD]),
                                        place_of(sides, value[TC_NEW])};
  if (!(place[TC_OLD].is_private || place[TC_NEW].is_private) || !place[TC_OLD].is_lasting ||
      !place[TC_NEW].is_lasting)
    return TC_BY_PLACE;
  *extent = tc_is_char(type) ? 0 : extent_of(judge, value, place, type, path);
  return TC_BY_VALUE;
}
