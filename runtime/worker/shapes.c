#include "plan.h"

#include <ctype.h>
#include <string.h>

static const char *name_of(const struct tc_type *owner, uint32_t index) {
  return tc_name_at(&tc_members_of(owner)[index].name);
}

static const struct tc_type *type_of(const struct tc_type *owner, uint32_t index) {
  return tc_type_of(&tc_members_of(owner)[index]);
}

static bool is_pointer(const struct tc_type *type) {
  return type && type->kind == TC_POINTER;
}

static bool is_count(const struct tc_type *type) {
  return type && (type->kind == TC_SIGNED || type->kind == TC_UNSIGNED);
}

static bool is_any_of(const char *name, const char *const *words) {
  for (; *words; words++)
    if (strcasecmp(name, *words) == 0)
      return true;
  return false;
}

static bool contains_any(const char *name, const char *const *words) {
  for (; *words; words++)
    if (strcasestr(name, *words))
      return true;
  return false;
}

static bool sounds_like_length(const char *name) {
  static const char *const whole[] = {"n", "sz", "cap", "max", "argc", "cb", "nb", "cnt", NULL};
  static const char *const parts[] = {"len",   "size", "count", "num",  "capacity", "nmemb",
                                      "nelem", "_sz",  "bytes", "_cap", "nitems",   NULL};
  return is_any_of(name, whole) || contains_any(name, parts) ||
         (name[0] == 'n' && (name[1] == '_' || isupper((unsigned char)name[1])));
}

bool tc_is_dimension(const char *name) {
  static const char *const whole[] = {"w", "h", "rows", "cols", "columns", NULL};
  static const char *const parts[] = {"nrow",  "ncol",   "_rows",  "_cols",
                                      "width", "height", "stride", NULL};
  return is_any_of(name, whole) || contains_any(name, parts);
}

static bool sounds_like_position(const char *name) {
  static const char *const whole[] = {"i",  "j",     "k",   "at",  "from",
                                      "to", "start", "row", "col", NULL};
  static const char *const parts[] = {"index", "idx", "pos", "off", "shift", "key", "value", NULL};
  return is_any_of(name, whole) || contains_any(name, parts);
}

bool tc_is_end_pointer(const struct tc_type *owner, uint32_t index) {
  static const char *const names[] = {"end", "last", "limit", "stop", NULL};
  if (index == 0 || !is_pointer(type_of(owner, index)) || !is_pointer(type_of(owner, index - 1)))
    return false;
  const char *name = name_of(owner, index);
  const char *suffix = strrchr(name, '_');
  return tc_target_of(type_of(owner, index)) == tc_target_of(type_of(owner, index - 1)) &&
         is_any_of(suffix ? suffix + 1 : name, names);
}

static bool could_be_length(const struct tc_type *owner, uint32_t index) {
  const struct tc_member *member = &tc_members_of(owner)[index];
  const struct tc_type *type = tc_type_of(member);
  const char *name = name_of(owner, index);
  if (is_pointer(type))
    return is_count(tc_target_of(type)) && tc_target_of(type)->size >= sizeof(int) &&
           !(member->uses & TC_INDEXED) && sounds_like_length(name);
  return is_count(type) && !member->bit_width && !tc_is_dimension(name) &&
         (sounds_like_length(name) ||
          (strcmp(tc_name_at(&member->spelling), "size_t") == 0 && !sounds_like_position(name)));
}

/* As src_len belongs to src. */
static bool is_named_after(const struct tc_type *owner, uint32_t length, uint32_t pointer) {
  const char *name = name_of(owner, pointer);
  const char *found = *name ? strcasestr(name_of(owner, length), name) : NULL;
  return found &&
         (strlen(name) > 2 || (found == name_of(owner, length) && !isalpha(found[strlen(name)])) ||
          (found == name_of(owner, length) && strcasecmp(found + strlen(name), "len") == 0));
}

static bool belongs_to_another(const struct tc_type *owner, uint32_t length, uint32_t pointer) {
  for (uint32_t i = 0; i < owner->member_count; i++)
    if (i != pointer && i != length && is_pointer(type_of(owner, i)) &&
        is_named_after(owner, length, i))
      return true;
  return false;
}

static bool is_string(const struct tc_type *pointer) {
  return pointer->flags & TC_TARGET_IS_CONST && tc_target_of(pointer) &&
         tc_target_of(pointer)->kind == TC_CHAR;
}

/* In (name, buffer, size) the name is a string; in (to, from, size) both pointers have the size. */
static int length_after(const struct tc_type *owner, uint32_t index) {
  const struct tc_type *pointer = type_of(owner, index);
  for (uint32_t i = index + 1; i < owner->member_count; i++) {
    const struct tc_type *type = type_of(owner, i);
    if (could_be_length(owner, i))
      return belongs_to_another(owner, i, index) ? -1 : (int)i;
    if (is_string(pointer) && !(is_pointer(type) && is_string(type)))
      return -1;
  }
  return -1;
}

static bool may_lead_to_several(const struct tc_type *owner, uint32_t index) {
  const struct tc_type *target = tc_target_of(type_of(owner, index));
  unsigned uses = tc_members_of(owner)[index].uses;
  if (owner->kind != TC_FUNCTION || !target || uses & TC_INDEXED)
    return true;
  return target->kind == TC_STRUCT ? false : uses & TC_HANDED_ON || target->size == 1;
}

int tc_length_of(const struct tc_type *owner, uint32_t index) {
  if (!is_pointer(type_of(owner, index)) || could_be_length(owner, index) ||
      tc_is_end_pointer(owner, index))
    return -1;
  if (index + 1 < owner->member_count && tc_is_end_pointer(owner, index + 1))
    return (int)index + 1;
  for (uint32_t i = 0; i < owner->member_count; i++)
    if (could_be_length(owner, i) && is_named_after(owner, i, index))
      return (int)i;
  if (!may_lead_to_several(owner, index))
    return -1;
  int after = length_after(owner, index);
  bool follows_length = index > 0 && could_be_length(owner, index - 1) &&
                        !belongs_to_another(owner, index - 1, index) &&
                        !is_string(type_of(owner, index)) &&
                        (index < 2 || !is_pointer(type_of(owner, index - 2)));
  return after < 0 && follows_length ? (int)index - 1 : after;
}

enum { DEEPEST_VALUE = 8 };

static const struct tc_type *ungenerable(const struct tc_type *type, bool has_length, int depth);

/* A struct that points at memory which it may change has a history, and is no plain value. */
static const struct tc_type *ungenerable_struct(const struct tc_type *type, int depth) {
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct tc_type *field = type_of(type, i);
    const struct tc_type *target = is_pointer(field) ? tc_target_of(field) : NULL;
    bool is_text = target && target->kind == TC_CHAR && tc_length_of(type, i) < 0;
    if (is_pointer(field) && !(field->flags & TC_TARGET_IS_CONST) && !is_text)
      return type;
    if (ungenerable(field, tc_length_of(type, i) >= 0, depth + 1))
      return type;
  }
  return tc_has_open_end(type) && type_of(type, type->member_count - 1)->size == 0 ? type : NULL;
}

static const struct tc_type *ungenerable(const struct tc_type *type, bool has_length, int depth) {
  if (!type)
    return NULL;
  if (depth > DEEPEST_VALUE || type->size > TC_LARGEST_OBJECT)
    return type;
  switch (type->kind) {
  case TC_POINTER:
    if (!tc_target_of(type))
      return has_length ? NULL : type;
    return ungenerable(tc_target_of(type), false, depth + 1);
  case TC_ARRAY:
    return ungenerable(tc_target_of(type), false, depth + 1);
  case TC_STRUCT:
    return ungenerable_struct(type, depth);
  case TC_UNION:
    return type->flags & TC_HOLDS_POINTERS ? type : NULL;
  case TC_OPAQUE:
  case TC_IGNORED:
  case TC_FUNCTION:
    return type;
  default:
    return NULL;
  }
}

const struct tc_type *tc_ungenerable_part(const struct tc_type *owner, uint32_t index) {
  return ungenerable(type_of(owner, index),
                     tc_length_of(owner, index) >= 0 || tc_is_end_pointer(owner, index), 0);
}

/* The new type must be one that can be generated, which keeps the recursion finite. */
bool tc_can_share_values(const struct tc_type *old_type, const struct tc_type *new_type) {
  if (!old_type || !new_type)
    return (!old_type || old_type->size == 1) && (!new_type || new_type->size == 1);
  if (tc_is_integer(old_type) && tc_is_integer(new_type))
    return old_type->size == new_type->size;
  if (old_type->kind != new_type->kind)
    return false;
  if (new_type->kind == TC_POINTER)
    return tc_can_share_values(tc_target_of(old_type), tc_target_of(new_type));
  if (new_type->kind == TC_ARRAY)
    return old_type->size / tc_target_of(old_type)->size ==
               new_type->size / tc_target_of(new_type)->size &&
           tc_can_share_values(tc_target_of(old_type), tc_target_of(new_type));
  if (new_type->kind != TC_STRUCT)
    return old_type->size == new_type->size;
  for (uint32_t i = 0; i < new_type->member_count; i++) {
    const struct tc_member *old = tc_counterpart_of(old_type, new_type, i);
    if (!old || !tc_can_share_values(tc_type_of(old), type_of(new_type, i)))
      return false;
  }
  return old_type->member_count == new_type->member_count;
}
