/* Compares layouts. Built into the pass too, which warns early about what the runtime would find.
 */
#include "types.h"

#include <string.h>

enum { SEEN_SLOTS = 2048, MAX_POINTER_DEPTH = 256 };

/* Pointers make type graphs cyclic; a struct that was entered once is taken to fit. */
struct fit_walk {
  enum tc_depth depth;
  unsigned pointer_depth;
  unsigned seen_count;
  const struct tc_type **seen;
};

static enum tc_fit fit(struct fit_walk *walk, const struct tc_type *old, const struct tc_type *new);

const struct tc_member *tc_member_named(const struct tc_type *type, const char *name) {
  const struct tc_member *members = tc_members_of(type);
  for (uint32_t i = 0; i < type->member_count; i++)
    if (tc_is_same_name(tc_name_at(&members[i].name), name))
      return &members[i];
  return NULL;
}

bool tc_has_open_end(const struct tc_type *type) {
  if (type->kind != TC_STRUCT || type->member_count == 0)
    return false;
  const struct tc_type *last = tc_type_of(&tc_members_of(type)[type->member_count - 1]);
  return last && last->kind == TC_ARRAY && tc_target_of(last) &&
         last->size <= tc_target_of(last)->size;
}

size_t tc_room_of_member(const struct tc_type *type, uint32_t index, size_t room) {
  const struct tc_member *member = &tc_members_of(type)[index];
  size_t start = member->position / 8;
  size_t left = room > start ? room - start : 0;
  if (member->bit_width)
    return (member->position % 8 + member->bit_width + 7) / 8;
  bool runs_on = index + 1 == type->member_count && tc_has_open_end(type);
  return runs_on || left < tc_type_of(member)->size ? left : tc_type_of(member)->size;
}

static enum tc_fit worse(enum tc_fit a, enum tc_fit b) {
  return a > b ? a : b;
}

static bool first_visit(struct fit_walk *walk, const struct tc_type *type) {
  if (walk->seen_count == SEEN_SLOTS - 1)
    return false;
  size_t slot = (uintptr_t)type / sizeof *type % SEEN_SLOTS;
  for (; walk->seen[slot]; slot = (slot + 1) % SEEN_SLOTS)
    if (walk->seen[slot] == type)
      return false;
  walk->seen[slot] = type;
  walk->seen_count++;
  return true;
}

static enum tc_fit fit_enumerators(const struct tc_type *old, const struct tc_type *new) {
  const struct tc_member *before = tc_members_of(old);
  for (uint32_t i = 0; i < old->member_count; i++) {
    const struct tc_member *now = tc_member_named(new, tc_name_at(&before[i].name));
    /* The last one may only count the others, and then it moves whenever one is added. */
    if (now && now->position != before[i].position)
      return i + 1 == old->member_count ? TC_FITS_RENAMED : TC_DOES_NOT_FIT;
  }
  return TC_FITS;
}

static enum tc_fit fit_fields(struct fit_walk *walk, const struct tc_type *old,
                              const struct tc_type *new) {
  if (old->member_count != new->member_count)
    return TC_DOES_NOT_FIT;
  enum tc_fit result = TC_FITS;
  for (uint32_t i = 0; i < old->member_count && result != TC_DOES_NOT_FIT; i++) {
    const struct tc_member *before = &tc_members_of(old)[i];
    const struct tc_member *now = &tc_members_of(new)[i];
    const char *name = tc_name_at(&before->name);
    if (!tc_is_same_name(name, tc_name_at(&now->name))) {
      const struct tc_member *moved = tc_member_named(new, name);
      now = moved ? moved : now;
      result = moved ? result : TC_FITS_RENAMED;
    }
    if (before->position != now->position || before->bit_width != now->bit_width)
      return TC_DOES_NOT_FIT;
    result = worse(result, fit(walk, tc_type_of(before), tc_type_of(now)));
  }
  return result;
}

static enum tc_fit fit_pointees(struct fit_walk *walk, const struct tc_type *old,
                                const struct tc_type *new) {
  if (walk->depth == TC_SHALLOW || walk->pointer_depth == MAX_POINTER_DEPTH || !old || !new)
    return TC_FITS;
  if (old->kind == TC_STRUCT && !first_visit(walk, old))
    return TC_FITS;
  walk->pointer_depth++;
  enum tc_fit result = fit(walk, old, new);
  walk->pointer_depth--;
  return result;
}

static enum tc_fit fit(struct fit_walk *walk, const struct tc_type *old,
                       const struct tc_type *new) {
  if (!old || !new || old->kind == TC_OPAQUE || new->kind == TC_OPAQUE)
    return TC_FITS;
  if (old->size != new->size)
    return TC_DOES_NOT_FIT;
  if (old->kind != new->kind)
    return tc_is_integer(old) && tc_is_integer(new) ? TC_FITS : TC_DOES_NOT_FIT;
  switch (old->kind) {
  case TC_ENUM:
    return fit_enumerators(old, new);
  case TC_POINTER:
    return fit_pointees(walk, tc_target_of(old), tc_target_of(new));
  case TC_ARRAY:
    return fit(walk, tc_target_of(old), tc_target_of(new));
  case TC_STRUCT:
  case TC_UNION:
    return fit_fields(walk, old, new);
  default:
    return TC_FITS;
  }
}

enum tc_fit tc_type_fit(const struct tc_type *old_type, const struct tc_type *new_type,
                        enum tc_depth depth) {
  const struct tc_type *seen[SEEN_SLOTS];
  if (depth == TC_THROUGH_POINTERS)
    memset((void *)seen, 0, sizeof seen);
  struct fit_walk walk = {.depth = depth, .seen = seen};
  return fit(&walk, old_type, new_type);
}

/* Members without a name, and renamed ones, can only be matched by their position. */
const struct tc_member *tc_counterpart_of(const struct tc_type *old_type,
                                          const struct tc_type *new_type, uint32_t index) {
  const struct tc_member *member = &tc_members_of(new_type)[index];
  if (old_type == new_type)
    return member;
  const char *name = tc_name_at(&member->name);
  const struct tc_member *in_place =
      index < old_type->member_count ? &tc_members_of(old_type)[index] : NULL;
  if (in_place && tc_is_same_name(tc_name_at(&in_place->name), name))
    return in_place;
  const struct tc_member *named = tc_member_named(old_type, name);
  if (named || !in_place || in_place->position != member->position ||
      tc_member_named(new_type, tc_name_at(&in_place->name)))
    return named;
  return tc_type_fit(old_type, new_type, TC_SHALLOW) == TC_FITS_RENAMED ? in_place : NULL;
}

bool tc_member_has_other_meaning(const struct tc_type *old_type, const struct tc_type *new_type,
                                 uint32_t index) {
  const struct tc_member *now = &tc_members_of(new_type)[index];
  const struct tc_member *before = tc_counterpart_of(old_type, new_type, index);
  return before && (before->position != now->position ||
                    tc_has_other_meaning(tc_type_of(before), tc_type_of(now)));
}

/* Bytes are text or raw data, whatever their sign. */
static bool elements_have_other_meaning(const struct tc_type *old, const struct tc_type *new) {
  return !(tc_is_byte(old) && tc_is_byte(new)) && tc_has_other_meaning(old, new);
}

bool tc_has_other_meaning(const struct tc_type *old_type, const struct tc_type *new_type) {
  if (!old_type || !new_type || old_type == new_type || old_type->size != new_type->size)
    return false;
  if (tc_is_integer(old_type) && tc_is_integer(new_type) &&
      tc_is_signed(old_type) != tc_is_signed(new_type))
    return true;
  if (old_type->kind != new_type->kind)
    return (old_type->kind == TC_FLOAT && tc_is_integer(new_type)) ||
           (new_type->kind == TC_FLOAT && tc_is_integer(old_type));
  const struct tc_type *target = tc_target_of(new_type);
  if (new_type->kind == TC_POINTER && target &&
      (target->kind == TC_STRUCT || target->kind == TC_UNION))
    return false;
  if (new_type->kind == TC_POINTER || new_type->kind == TC_ARRAY)
    return elements_have_other_meaning(tc_target_of(old_type), target);
  for (uint32_t i = 0; new_type->kind != TC_FUNCTION && i < new_type->member_count; i++)
    if (tc_member_has_other_meaning(old_type, new_type, i))
      return true;
  return false;
}
