/* Turns the bytes of one call into values of its parameters' types. */
#include "input.h"

#include "report.h"

#include <string.h>

/* Where no length is stated and the code indexes the pointer, it gets this much to work in. */
enum { UNSTATED_BYTES = 256, UNSTATED_ELEMENTS = 64, UNSTATED_STRUCTS = 8, NULL_BITS = 7 };
enum { TERMINATED_BIT = 8, NULL_LENGTH_STEP = 64 };

struct decoder {
  const uint8_t *bytes;
  size_t size;
  struct tc_decoded *out;
  bool is_full;
  bool has_guessed_length;
};

static uint8_t *take_room(struct decoder *decoder, size_t size) {
  struct tc_decoded *out = decoder->out;
  decoder->is_full |= out->byte_count + size > sizeof out->bytes;
  if (decoder->is_full)
    return out->bytes;
  out->byte_count += size;
  return memset(out->bytes + out->byte_count - size, 0, size);
}

static uint8_t *take_bytes(struct decoder *decoder, size_t size) {
  uint8_t *bytes = take_room(decoder, tc_max(size, TC_SCALAR_BYTES));
  size_t at = decoder->out->consumed;
  if (at < decoder->size && !decoder->is_full)
    memcpy(bytes, decoder->bytes + at, tc_min(size, decoder->size - at));
  decoder->out->consumed += size;
  return bytes;
}

static uint8_t *take_field(struct decoder *decoder, enum tc_field_kind kind,
                           const struct tc_type *type, size_t size) {
  struct tc_decoded *out = decoder->out;
  if (out->field_count < TC_MOST_VALUES)
    out->fields[out->field_count++] = (struct tc_field){kind, type, out->consumed, size};
  return take_bytes(decoder, size);
}

static void add_parts(struct decoder *decoder, struct tc_value *value, size_t count) {
  struct tc_decoded *out = decoder->out;
  decoder->is_full |= out->value_count + count > TC_MOST_VALUES;
  value->count = decoder->is_full ? 0 : count;
  value->parts = memset(out->values + out->value_count, 0, value->count * sizeof *value);
  out->value_count += value->count;
}

/* A value that is no enumerator picks one, so that every input is a valid one. */
static void choose_enumerator(const struct tc_type *type, uint8_t *bytes) {
  for (uint32_t i = 0; i < type->member_count; i++)
    if (memcmp(&tc_members_of(type)[i].position, bytes, tc_min(type->size, sizeof(int64_t))) == 0)
      return;
  if (type->member_count)
    memcpy(bytes, &tc_members_of(type)[bytes[0] % type->member_count].position,
           tc_min(type->size, sizeof(int64_t)));
}

static void decode_scalar(struct decoder *decoder, struct tc_value *value) {
  const struct tc_type *type = value->type;
  bool is_x87 = type->kind == TC_FLOAT && type->size > sizeof(double);
  /* Many patterns of a long double's bits are no number at all, so it is given a double's value. */
  uint8_t *bytes = take_field(decoder, TC_NUMBER_FIELD, type,
                              is_x87 ? sizeof(double) : tc_min(type->size, TC_SCALAR_BYTES));
  if (type->kind == TC_BOOL)
    bytes[0] &= 1;
  else if (type->kind == TC_ENUM)
    choose_enumerator(type, bytes);
  if (is_x87) {
    double narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    long double wide = narrow;
    memcpy(bytes, &wide, 10);
  }
  value->bytes = bytes;
}

static void decode_value(struct decoder *decoder, struct tc_value *value);

static void decode_elements(struct decoder *decoder, struct tc_value *value, size_t count) {
  const struct tc_type *element = tc_target_of(value->type);
  if (tc_is_byte(element)) {
    value->bytes = take_field(decoder, TC_FIXED_BLOB, element, count);
    value->count = count;
    return;
  }
  add_parts(decoder, value, count);
  for (size_t i = 0; i < value->count; i++) {
    value->parts[i].type = element;
    decode_value(decoder, &value->parts[i]);
  }
}

static void decode_counted(struct decoder *decoder, struct tc_value *value, size_t most) {
  const struct tc_type *element = tc_target_of(value->type);
  if (!tc_is_byte(element)) {
    decode_elements(decoder, value, tc_min(*take_field(decoder, TC_COUNT_FIELD, NULL, 1), most));
    return;
  }
  const uint8_t *length = take_bytes(decoder, sizeof(uint16_t));
  size_t size = tc_min(length[0] | length[1] << 8, TC_LONGEST_BLOB);
  value->bytes = take_field(decoder, TC_SIZED_BLOB, element, size);
  value->count = tc_min(size, most);
}

static void decode_unmeasured(struct decoder *decoder, struct tc_value *value, unsigned uses) {
  const struct tc_type *element = tc_target_of(value->type);
  if (element && element->kind == TC_CHAR) {
    decode_counted(decoder, value, SIZE_MAX);
    value->count = strnlen((const char *)value->bytes, value->count);
    value->capacity = value->count + (value->type->flags & TC_TARGET_IS_CONST ? 1 : UNSTATED_BYTES);
  } else if (element &&
             !(uses & (element->kind == TC_STRUCT ? TC_INDEXED : TC_INDEXED | TC_HANDED_ON))) {
    decode_elements(decoder, value, 1);
    value->capacity = 1;
  } else if (element && element->flags & TC_HOLDS_POINTERS) {
    decode_elements(decoder, value, UNSTATED_STRUCTS);
    value->capacity = UNSTATED_STRUCTS + 1; /* such a list may end with a null pointer */
  } else {
    size_t room = tc_is_byte(element) ? UNSTATED_BYTES : UNSTATED_ELEMENTS;
    decode_counted(decoder, value, room);
    value->capacity = room + 1;
    decoder->has_guessed_length = true;
  }
}

static size_t largest_length(const struct tc_type *type) {
  const struct tc_type *number = type->kind == TC_POINTER ? tc_target_of(type) : type;
  if (!number || number->size > 1 || type->kind == TC_POINTER)
    return SIZE_MAX;
  return number->kind == TC_SIGNED ? INT8_MAX : UINT8_MAX;
}

static void set_length(struct decoder *decoder, struct tc_value *length, size_t count,
                       bool is_end) {
  struct tc_value *number = length;
  if (is_end) {
    length->kind = TC_END;
    return;
  }
  if (length->type->kind == TC_POINTER) {
    *length = (struct tc_value){.kind = TC_ADDRESS, .type = length->type, .capacity = 1};
    add_parts(decoder, length, 1);
    if (decoder->is_full)
      return;
    number = length->parts;
    number->type = tc_target_of(length->type);
  }
  number->bytes = memcpy(take_room(decoder, TC_SCALAR_BYTES), &count, sizeof count);
}

/* What the members of one struct or signature say about each other's lengths. */
static const int *lengths_in(const struct tc_type *owner) {
  static struct tc_table known;
  static struct tc_vector lists;
  static struct tc_arena room;
  uint32_t position = tc_table_get(&known, (uintptr_t)owner);
  if (position)
    return ((int **)lists.items)[position - 1];
  int *lengths = tc_arena_take(&room, (owner->member_count + 1) * sizeof *lengths);
  int **entry = tc_vector_push(&lists, sizeof lengths);
  if (!lengths || !entry || !tc_table_put(&known, (uintptr_t)owner, lists.count))
    tc_die("out of memory");
  for (uint32_t i = 0; i < owner->member_count; i++)
    lengths[i] = tc_length_of(owner, i);
  return *entry = lengths;
}

static const struct tc_value *first_with_length(const struct tc_value *whole, const int *lengths,
                                                uint32_t index) {
  for (uint32_t i = 0; i < index; i++)
    if (lengths[i] == lengths[index] && whole->parts[i].kind == TC_ADDRESS)
      return &whole->parts[i];
  return NULL;
}

static void decode_pointer_member(struct decoder *decoder, struct tc_value *whole, uint32_t index) {
  const int *lengths = lengths_in(whole->type);
  unsigned uses = tc_members_of(whole->type)[index].uses;
  struct tc_value *value = &whole->parts[index];
  const struct tc_type *element = tc_target_of(value->type);
  bool is_measured_text = lengths[index] >= 0 && element && element->kind == TC_CHAR;
  unsigned choices = uses & TC_TESTED_FOR_NULL || is_measured_text
                         ? *take_field(decoder, TC_CHOICE_FIELD, NULL, 1)
                         : 0;
  const struct tc_value *sharer =
      lengths[index] < 0 ? NULL : first_with_length(whole, lengths, index);
  bool is_null = uses & TC_TESTED_FOR_NULL && (choices & NULL_BITS) == NULL_BITS;
  value->kind = is_null ? TC_NULL : TC_ADDRESS;
  if (lengths[index] < 0) {
    if (!is_null)
      decode_unmeasured(decoder, value, uses);
    return;
  }
  struct tc_value *length = &whole->parts[lengths[index]];
  if (sharer && !is_null)
    decode_elements(decoder, value, sharer->count);
  else if (!is_null)
    decode_counted(decoder, value, largest_length(length->type));
  /* Text with a length may or may not have a terminator after it; code is written for either. */
  value->capacity = value->count + (is_measured_text && choices & TERMINATED_BIT);
  /* Code that tests for null may do so before it looks at the length. */
  bool is_end = tc_is_end_pointer(whole->type, lengths[index]);
  if (!sharer)
    set_length(decoder, length, is_null ? choices / NULL_LENGTH_STEP : value->count, is_end);
}

static bool is_a_length(const struct tc_type *owner, uint32_t index) {
  const int *lengths =
      owner->flags & TC_HOLDS_POINTERS || owner->kind == TC_FUNCTION ? lengths_in(owner) : NULL;
  for (uint32_t i = 0; lengths && i < owner->member_count; i++)
    if (lengths[i] == (int)index)
      return true;
  return false;
}

static void decode_members(struct decoder *decoder, struct tc_value *whole) {
  whole->kind = TC_PARTS;
  add_parts(decoder, whole, whole->type->member_count);
  for (uint32_t i = 0; i < whole->count; i++)
    whole->parts[i].type = tc_type_of(&tc_members_of(whole->type)[i]);
  for (uint32_t i = 0; i < whole->count && !decoder->is_full; i++) {
    if (is_a_length(whole->type, i))
      continue;
    if (whole->parts[i].type->kind == TC_POINTER)
      decode_pointer_member(decoder, whole, i);
    else
      decode_value(decoder, &whole->parts[i]);
  }
}

/* An array of char in a struct is nearly always a string. */
static void decode_array(struct decoder *decoder, struct tc_value *value) {
  const struct tc_type *element = tc_target_of(value->type);
  size_t count = element->size ? value->type->size / element->size : 0;
  value->kind = tc_is_byte(element) ? TC_BYTES : TC_PARTS;
  decode_elements(decoder, value, count - (element->kind == TC_CHAR && count > 1));
  if (element->kind == TC_CHAR)
    value->count = strnlen((const char *)value->bytes, value->count);
}

static void decode_value(struct decoder *decoder, struct tc_value *value) {
  switch (value->type->kind) {
  case TC_STRUCT:
    decode_members(decoder, value);
    break;
  case TC_ARRAY:
    decode_array(decoder, value);
    break;
  case TC_UNION:
    value->kind = TC_BYTES;
    value->count = value->type->size;
    value->bytes = take_field(decoder, TC_FIXED_BLOB, NULL, value->count);
    break;
  case TC_POINTER:
    value->kind = TC_ADDRESS;
    decode_unmeasured(decoder, value, 0);
    break;
  default:
    decode_scalar(decoder, value);
  }
}

/* So that a matrix fits the room that an array of unstated length gets. */
static void fit_dimensions(const struct tc_value *arguments) {
  enum { LARGEST_DIMENSION = 8 };
  for (uint32_t i = 0; i < arguments->count; i++) {
    const struct tc_value *value = &arguments->parts[i];
    if ((value->type->kind == TC_SIGNED || value->type->kind == TC_UNSIGNED) &&
        tc_is_dimension(tc_name_at(&tc_members_of(arguments->type)[i].name))) {
      uint8_t *bytes = (uint8_t *)value->bytes;
      bytes[0] %= LARGEST_DIMENSION + 1;
      memset(bytes + 1, 0, TC_SCALAR_BYTES - 1);
    }
  }
}

bool tc_decode(const struct tc_sequence *input, const struct tc_call *call,
               struct tc_decoded *decoded) {
  struct decoder decoder = {input->bytes + call->start + TC_CALL_HEADER, call->size, decoded, false,
                            false};
  decoded->consumed = decoded->field_count = decoded->value_count = decoded->byte_count = 0;
  decoded->arguments = (struct tc_value){.type = call->callable->side[TC_NEW].signature};
  decode_members(&decoder, &decoded->arguments);
  if (decoder.has_guessed_length && !decoder.is_full)
    fit_dimensions(&decoded->arguments);
  return !decoder.is_full;
}

bool tc_decode_for_change(struct tc_sequence *input, struct tc_call *call,
                          struct tc_decoded *decoded) {
  if (!tc_decode(input, call, decoded))
    return false;
  size_t kept = tc_min(call->size, decoded->consumed);
  if (!tc_splice(input, call, call->start + TC_CALL_HEADER + kept, call->size - kept, NULL,
                 decoded->consumed - kept))
    return false;
  call->size = decoded->consumed;
  return true;
}
