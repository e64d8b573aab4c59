/* Finds the parameter or field that holds a pointer's length. */
#include "shapes.h"

#include <string.h>

/* x and y are a width and a height only beside a number of channels, as in (x, y, comp). */
bool is_dimension(const struct tc_type *owner, uint32_t index) {
  for (uint32_t i = 0; member_suggests(owner, index, HINT_AXIS) && i < owner->member_count; i++)
    if (member_suggests(owner, i, HINT_CHANNELS))
      return true;
  return member_suggests(owner, index, HINT_DIMENSION) ||
         member_suggests(owner, index, HINT_CHANNELS);
}

bool is_end_pointer(const struct tc_type *owner, uint32_t index) {
  if (index == 0 || !is_pointer(type_of(owner, index)) || !is_pointer(type_of(owner, index - 1)))
    return false;
  return decide((struct evidence){
      .code = no_if(tc_target_of(type_of(owner, index)) != tc_target_of(type_of(owner, index - 1))),
      .name = yes_if(member_suggests(owner, index, HINT_END) ||
                     (member_suggests(owner, index, HINT_SHORT_END) &&
                      member_suggests(owner, index - 1, HINT_SHORT_START))),
  });
}

static bool counts_elements(const struct tc_type *owner, uint32_t index) {
  return index < owner->member_count && is_count(type_of(owner, index)) &&
         member_suggests(owner, index, HINT_ELEMENT_COUNT);
}

/* As in vector_new(item_size), qsort(base, count, size, ...) and fwrite(data, size, count, ...). */
static bool is_named_as_element_size(const struct tc_type *owner, uint32_t index) {
  const char *name = name_of(owner, index);
  if (name_suggests(name, HINT_ELEMENT_SIZE))
    return true;
  if (!name_suggests(name, HINT_SIZE))
    return false;
  bool follows_array = (index > 0 && is_void_pointer(type_of(owner, index - 1)) &&
                        counts_elements(owner, index + 1)) ||
                       (index > 1 && is_void_pointer(type_of(owner, index - 2)) &&
                        counts_elements(owner, index - 1));
  /* In (key, key_size) the size is the length of the key. */
  bool measures_pointer = index > 0 && is_void_pointer(type_of(owner, index - 1)) &&
                          !member_suggests(owner, index - 1, HINT_ARRAY);
  return follows_array || (!measures_pointer && name_suggests(name, HINT_ELEMENT) &&
                           (index == 0 || !is_pointer(type_of(owner, index - 1)) ||
                            !tc_is_byte(tc_target_of(type_of(owner, index - 1)))));
}

bool is_element_size(const struct tc_type *owner, uint32_t index) {
  return decide((struct evidence){
      .code = no_if(!is_count(type_of(owner, index))),
      .name = yes_if(is_named_as_element_size(owner, index)),
  });
}

bool is_context(const struct tc_type *owner, uint32_t index) {
  if (!is_void_pointer(type_of(owner, index)))
    return false;
  bool has_callback = false;
  for (uint32_t i = 0; i < owner->member_count; i++)
    has_callback |= points_to(type_of(owner, i), TC_FUNCTION);
  return decide((struct evidence){
      .code = no_if(!has_callback),
      .name = yes_if(member_suggests(owner, index, HINT_CONTEXT)),
  });
}

/* An integer, or a pointer to one. A pointer does not qualify if the function indexes it (an array)
 * or only sets it (a result). */
static bool can_hold_length(const struct tc_member *member) {
  const struct tc_type *type = tc_type_of(member);
  if (!is_pointer(type))
    return is_count(type) && !member->bit_width;
  return is_count(tc_target_of(type)) && tc_target_of(type)->size >= sizeof(int) &&
         !(member->uses & (TC_INDEXED | TC_FILLED_IN));
}

static enum answer is_named_as_length(const struct tc_type *owner, uint32_t index) {
  if (is_count(type_of(owner, index)) &&
      (is_dimension(owner, index) || is_element_size(owner, index)))
    return NO;
  return member_suggests(owner, index, HINT_LENGTH)
             ? YES
             : no_if(member_suggests(owner, index, HINT_POSITION));
}

static bool could_be_length(const struct tc_type *owner, uint32_t index) {
  return decide((struct evidence){
      .code = no_if(!can_hold_length(member_at(owner, index))),
      .name = is_named_as_length(owner, index),
      .otherwise =
          is_count(type_of(owner, index)) && strcmp(spelling_of(owner, index), "size_t") == 0,
  });
}

/* Whether the length's name contains the pointer's, as src_len does src. A pointer name of one or
 * two letters must be a distinct prefix: s_size and slen are named after s, but size is not. */
static bool is_named_after(const struct tc_type *owner, uint32_t length, uint32_t pointer) {
  const char *name = name_of(owner, pointer);
  const char *found = *name ? strcasestr(name_of(owner, length), name) : NULL;
  const char *rest = found == name_of(owner, length) ? found + strlen(name) : NULL;
  return found && (strlen(name) > 2 ||
                   (rest && (!g_ascii_isalpha(*rest) || name_suggests(rest, HINT_LENGTH_SUFFIX))));
}

static bool belongs_to_another(const struct tc_type *owner, uint32_t length, uint32_t pointer) {
  for (uint32_t i = 0; i < owner->member_count; i++)
    if (i != pointer && i != length && is_pointer(type_of(owner, i)) &&
        is_named_after(owner, length, i))
      return true;
  return false;
}

static bool is_string(const struct tc_type *type) {
  return points_to(type, TC_CHAR) && type->flags & TC_TARGET_IS_CONST;
}

/* In (name, buffer, size) the name is a string; in (to, from, size) both pointers have the size. In
 * (key, base, count, size) the key is one element. */
static int length_after(const struct tc_type *owner, uint32_t index) {
  for (uint32_t i = index + 1; i < owner->member_count; i++) {
    if (could_be_length(owner, i))
      return belongs_to_another(owner, i, index) ? -1 : (int)i;
    if (is_string(type_of(owner, index)) && !is_string(type_of(owner, i)))
      return -1;
    if (is_void_pointer(type_of(owner, index)) && is_pointer(type_of(owner, i)) &&
        member_suggests(owner, index, HINT_ONE_ITEM))
      return -1;
  }
  return -1;
}

static bool may_lead_to_several(const struct tc_type *owner, uint32_t index) {
  const struct tc_type *target = tc_target_of(type_of(owner, index));
  unsigned uses = member_at(owner, index)->uses;
  if (owner->kind != TC_FUNCTION || !target || uses & TC_INDEXED)
    return true;
  return target->kind == TC_STRUCT ? false : uses & TC_HANDED_ON || target->size == 1;
}

static bool could_have_length(const struct tc_type *owner, uint32_t index) {
  const struct tc_type *type = type_of(owner, index);
  return is_pointer(type) && !points_to(type, TC_FUNCTION) && !points_to(type, TC_IGNORED) &&
         !points_to(type, TC_OPAQUE) && !is_context(owner, index) &&
         !could_be_length(owner, index) && !is_end_pointer(owner, index) &&
         !is_generable_list_link(owner, index);
}

int length_of(const struct tc_type *owner, uint32_t index) {
  if (!could_have_length(owner, index) || member_suggests(owner, index, HINT_FORMAT))
    return -1;
  if (index + 1 < owner->member_count && is_end_pointer(owner, index + 1))
    return (int)index + 1;
  for (uint32_t i = 0; i < owner->member_count; i++)
    if (could_be_length(owner, i) && is_named_after(owner, i, index))
      return (int)i;
  if (!may_lead_to_several(owner, index))
    return -1;
  int after = length_after(owner, index);
  /* In (a, n, b) the length is that of a, unless a is an object. */
  bool is_length_unclaimed = index < 2 || !is_pointer(type_of(owner, index - 2)) ||
                             member_at(owner, index - 2)->role == TC_OBJECT;
  bool follows_length = index > 0 && could_be_length(owner, index - 1) &&
                        !belongs_to_another(owner, index - 1, index) &&
                        !is_string(type_of(owner, index)) && is_length_unclaimed &&
                        !(member_at(owner, index)->uses & TC_KEPT && index > 1);
  return after < 0 && follows_length ? (int)index - 1 : after;
}
