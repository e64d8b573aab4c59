/* Decodes `.length`, which extends a call's arrays, and `.counting` and `.alternate`. */
#include "decoder.h"

#include "support/memory.h"

static const struct tc_member *parameter_at(const struct tc_decoded *decoded, uint32_t index) {
  return &tc_members_of(decoded->arguments.type)[index];
}

/* Arrays of bytes are excluded: patterns make those long. */
static bool may_be_lengthened(const struct tc_decoded *decoded, uint32_t index) {
  const struct tc_member *parameter = parameter_at(decoded, index);
  const struct tc_value *value = &decoded->arguments.parts[index];
  if (value->kind != TC_ADDRESS || parameter->role != TC_GENERATED || !parameter->length)
    return false;
  const struct tc_type *element = tc_target_of(value->type);
  return !tc_is_byte(element) && element->kind != TC_POINTER &&
         !(element->flags & TC_HOLDS_POINTERS) &&
         parameter_at(decoded, parameter->length - 1)->role == TC_LENGTH;
}

bool tc_is_lengthened(const struct tc_decoded *decoded, uint32_t index) {
  return decoded->tail.length && may_be_lengthened(decoded, index);
}

bool tc_gets_round(const struct tc_decoded *decoded, uint32_t index) {
  const struct tc_member *parameter = parameter_at(decoded, index);
  const struct tc_value *value = &decoded->arguments.parts[index];
  if (!decoded->tail.counting || decoded->tail.times == 1 || parameter->role != TC_GENERATED)
    return false;
  if (value->kind == TC_SCALAR)
    return (value->type->kind == TC_SIGNED || value->type->kind == TC_UNSIGNED) &&
           value->type->size <= sizeof(uint64_t);
  return value->kind == TC_ADDRESS && !parameter->length &&
         value->type->flags & TC_TARGET_IS_CONST && tc_target_of(value->type) &&
         tc_target_of(value->type)->kind == TC_CHAR;
}

bool tc_gets_numerals(const struct tc_decoded *decoded) {
  for (uint32_t i = 0; i < decoded->arguments.count; i++)
    if (decoded->arguments.parts[i].kind == TC_ADDRESS && tc_gets_round(decoded, i))
      return true;
  return false;
}

size_t tc_bulk_of(const struct tc_decoded *decoded) {
  const size_t each = decoded->expanded_count + decoded->tail.length;
  return decoded->tail.times == 1 ? each : (each + 1) * decoded->tail.times;
}

/* The length must suit every array, and no buffer that cannot be extended may share its
 * parameter. */
static bool can_have_length(const struct tc_decoded *decoded, size_t length) {
  for (uint32_t i = 0; i < decoded->arguments.count; i++) {
    if (!may_be_lengthened(decoded, i))
      continue;
    const struct tc_value *array = &decoded->arguments.parts[i];
    const unsigned stated_by = parameter_at(decoded, i)->length;
    if (length <= array->count || length * tc_target_of(array->type)->size > TC_LARGEST_ARRAY ||
        length > tc_largest_length(decoded->arguments.parts[stated_by - 1].type))
      return false;
    for (uint32_t j = 0; j < decoded->arguments.count; j++)
      if (parameter_at(decoded, j)->length == stated_by && !may_be_lengthened(decoded, j) &&
          decoded->arguments.parts[j].kind != TC_NULL)
        return false;
  }
  return true;
}

static void decode_length(struct decoder *decoder) {
  struct tc_decoded *out = decoder->out;
  const int length = tc_take_integer(decoder);
  out->tail.length_field = out->field_count;
  if (length <= 0 || length > TC_LONGEST_TEXT || out->tail.overlaps ||
      !can_have_length(out, length))
    return;
  out->tail.length = length;
  for (uint32_t i = 0; i < out->arguments.count; i++) {
    if (!may_be_lengthened(out, i))
      continue;
    out->arguments.parts[i].capacity = length;
    tc_set_length(decoder, &out->arguments.parts[parameter_at(out, i)->length - 1], length, false);
  }
}

void tc_decode_lengths(struct decoder *decoder) {
  struct tc_decoded *out = decoder->out;
  struct tc_tail *tail = &out->tail;
  tail->length_field = tail->counting_field = 0;
  tail->length = tail->counting = 0;
  tail->alternates = false;
  for (uint32_t i = 0; i < out->arguments.count && !tail->length_field; i++)
    if (may_be_lengthened(out, i))
      decode_length(decoder);
  if (!tail->length && tail->times == 1)
    return;
  const unsigned choice = *tc_take_minor(decoder, TC_CHOICE_FIELD);
  tail->counting_field = out->field_count;
  const unsigned counting = choice & TC_COUNTING_BITS;
  tail->counting = counting == TC_COUNTS_UP ? 1 : counting == TC_COUNTS_DOWN ? -1 : 0;
  tail->alternates = tail->times > 1 && choice & TC_ALTERNATES;
}
