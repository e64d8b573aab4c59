/* Ties pointers to the parameters or fields that say how much lies behind them. */
#include "shapes.h"

#include <string.h>

bool sounds_like_length(const char *name) {
  return is_one_of(name, "n sz cap max argc cb nb cnt") ||
         has_part(name, "len size count num capacity nmemb nelem _sz bytes _cap nitems") ||
         (name[0] == 'n' && (name[1] == '_' || g_ascii_isupper(name[1])));
}

static bool counts_channels(const char *name) {
  return is_one_of(name, "comp bpp ncomp") || has_part(name, "channels components");
}

bool is_dimension(const struct tc_type *owner, uint32_t index) {
  const char *name = name_of(owner, index);
  for (uint32_t i = 0; is_one_of(name, "x y") && i < owner->member_count; i++)
    if (counts_channels(name_of(owner, i)))
      return true;
  return is_one_of(name, "w h rows cols columns") || counts_channels(name) ||
         has_part(name, "nrow ncol _rows _cols width height stride");
}

static bool sounds_like_position(const char *name) {
  return is_one_of(name, "i j k at from to start row col") ||
         has_part(name, "index idx pos off shift key value");
}

bool is_end_pointer(const struct tc_type *owner, uint32_t index) {
  if (index == 0 || !is_pointer(type_of(owner, index)) || !is_pointer(type_of(owner, index - 1)))
    return false;
  const char *name = name_of(owner, index);
  const char *suffix = strrchr(name, '_');
  return tc_target_of(type_of(owner, index)) == tc_target_of(type_of(owner, index - 1)) &&
         (is_one_of(suffix ? suffix + 1 : name, "end last limit stop") ||
          (is_one_of(name, "e") && is_one_of(name_of(owner, index - 1), "b s p")));
}

static bool counts_elements(const struct tc_type *owner, uint32_t index) {
  return index < owner->member_count && is_count(type_of(owner, index)) &&
         (is_one_of(name_of(owner, index), "n nel nmemb nelem nelems nitems") ||
          has_word(name_of(owner, index), "count num"));
}

/* As in vector_new(item_size), qsort(base, count, size, ...) and fwrite(data, size, count, ...). */
bool is_element_size(const struct tc_type *owner, uint32_t index) {
  const char *name = name_of(owner, index);
  if (is_count(type_of(owner, index)) && is_one_of(name, "es esz esize isize"))
    return true;
  if (!is_count(type_of(owner, index)) || !has_part(name, "size sz width"))
    return false;
  bool follows_array = (index > 0 && is_void_pointer(type_of(owner, index - 1)) &&
                        counts_elements(owner, index + 1)) ||
                       (index > 1 && is_void_pointer(type_of(owner, index - 2)) &&
                        counts_elements(owner, index - 1));
  bool measures_pointer = index > 0 && is_void_pointer(type_of(owner, index - 1)) &&
                          !has_part(name_of(owner, index - 1), "mem buf storage array base");
  return follows_array ||
         (!measures_pointer && has_part(name, "elem elt item member obj record key value") &&
          (index == 0 || !is_pointer(type_of(owner, index - 1)) ||
           !tc_is_byte(tc_target_of(type_of(owner, index - 1)))));
}

bool is_context(const struct tc_type *owner, uint32_t index) {
  if (!is_void_pointer(type_of(owner, index)))
    return false;
  bool has_callback = false;
  for (uint32_t i = 0; i < owner->member_count; i++)
    has_callback |= points_to(type_of(owner, i), TC_FUNCTION);
  return has_callback &&
         (has_part(name_of(owner, index), "ctx context user opaque cookie closure") ||
          has_word(name_of(owner, index), "arg ud udata priv state self"));
}

static bool could_be_length(const struct tc_type *owner, uint32_t index) {
  const struct tc_member *member = member_at(owner, index);
  const struct tc_type *type = tc_type_of(member);
  const char *name = name_of(owner, index);
  if (is_pointer(type))
    return is_count(tc_target_of(type)) && tc_target_of(type)->size >= sizeof(int) &&
           !(member->uses & (TC_INDEXED | TC_FILLED_IN)) && sounds_like_length(name);
  return is_count(type) && !member->bit_width && !is_dimension(owner, index) &&
         !is_element_size(owner, index) &&
         (sounds_like_length(name) ||
          (strcmp(spelling_of(owner, index), "size_t") == 0 && !sounds_like_position(name)));
}

/* As src_len belongs to src. */
static bool is_named_after(const struct tc_type *owner, uint32_t length, uint32_t pointer) {
  const char *name = name_of(owner, pointer);
  const char *found = *name ? strcasestr(name_of(owner, length), name) : NULL;
  const char *rest = found == name_of(owner, length) ? found + strlen(name) : NULL;
  return found &&
         (strlen(name) > 2 || (rest && (!g_ascii_isalpha(*rest) || is_one_of(rest, "len"))));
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
        has_word(name_of(owner, index), "key item"))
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
  if (!could_have_length(owner, index) || has_word(name_of(owner, index), "fmt format"))
    return -1;
  if (index + 1 < owner->member_count && is_end_pointer(owner, index + 1))
    return (int)index + 1;
  for (uint32_t i = 0; i < owner->member_count; i++)
    if (could_be_length(owner, i) && is_named_after(owner, i, index))
      return (int)i;
  if (!may_lead_to_several(owner, index))
    return -1;
  int after = length_after(owner, index);
  bool is_own_predecessor = index < 2 || !is_pointer(type_of(owner, index - 2)) ||
                            member_at(owner, index - 2)->role == TC_OBJECT;
  bool follows_length = index > 0 && could_be_length(owner, index - 1) &&
                        !belongs_to_another(owner, index - 1, index) &&
                        !is_string(type_of(owner, index)) && is_own_predecessor &&
                        !(member_at(owner, index)->uses & TC_KEPT && index > 1);
  return after < 0 && follows_length ? (int)index - 1 : after;
}
