/* Turns the bytes of one call into values of its parameters' types. */
#include "decoder.h"

#include "support/memory.h"

#include <string.h>

/* Where no length is stated and the code indexes the pointer, it gets this much to work in. */
enum { UNSTATED_BYTES = 256, UNSTATED_ELEMENTS = 64, UNSTATED_STRUCTS = 8 };
enum { LONGEST_LIST = 64 };

uint8_t *tc_take_room(struct decoder *decoder, size_t size) {
  struct tc_decoded *out = decoder->out;
  decoder->is_full |= out->byte_count + size > sizeof out->bytes;
  if (decoder->is_full)
    return out->bytes;
  out->byte_count += size;
  uint8_t *room = out->bytes + out->byte_count - size;
  tc_fill(room, 0, size);
  return room;
}

static uint8_t *take_bytes(struct decoder *decoder, size_t size) {
  uint8_t *bytes = tc_take_room(decoder, tc_max(size, TC_SCALAR_BYTES));
  size_t at = decoder->out->consumed;
  if (at < decoder->size && !decoder->is_full)
    tc_copy(bytes, decoder->bytes + at, tc_min(size, decoder->size - at));
  decoder->out->consumed += size;
  return bytes;
}

uint8_t *tc_take_field(struct decoder *decoder, enum tc_field_kind kind, const struct tc_type *type,
                       size_t size) {
  struct tc_decoded *out = decoder->out;
  if (out->field_count < TC_MOST_VALUES)
    out->fields[out->field_count++] = (struct tc_field){kind, type, false, out->consumed, size};
  return take_bytes(decoder, size);
}

static void add_parts(struct decoder *decoder, struct tc_value *value, size_t count) {
  struct tc_decoded *out = decoder->out;
  decoder->is_full |= out->value_count + count > TC_MOST_VALUES;
  value->count = decoder->is_full ? 0 : count;
  value->parts = out->values + out->value_count;
  tc_fill(value->parts, 0, value->count * sizeof *value);
  out->value_count += value->count;
}

/* Maps a value that is no enumerator to one that is, so that every input is valid. */
static void choose_enumerator(const struct tc_type *type, uint8_t *bytes) {
  for (uint32_t i = 0; i < type->member_count; i++)
    if (memcmp(&tc_members_of(type)[i].position, bytes, tc_min(type->size, sizeof(int64_t))) == 0)
      return;
  if (type->member_count)
    memcpy(bytes, &tc_members_of(type)[bytes[0] % type->member_count].position,
           tc_min(type->size, sizeof(int64_t)));
}

void tc_make_valid(const struct tc_type *type, uint8_t *bytes) {
  if (type->kind == TC_BOOL)
    bytes[0] &= 1;
  else if (type->kind == TC_ENUM)
    choose_enumerator(type, bytes);
}

static void decode_scalar(struct decoder *decoder, struct tc_value *value) {
  const struct tc_type *type = value->type;
  bool is_x87 = type->kind == TC_FLOAT && type->size > sizeof(double);
  /* Many patterns of a long double's bits are no number at all, so it is given a double's value. */
  uint8_t *bytes = tc_take_field(decoder, TC_NUMBER_FIELD, type,
                                 is_x87 ? sizeof(double) : tc_min(type->size, TC_SCALAR_BYTES));
  tc_make_valid(type, bytes);
  if (is_x87) {
    double narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    long double wide = narrow;
    memcpy(bytes, &wide, 10);
  }
  value->bytes = bytes;
  value->field = decoder->out->field_count;
}

static void decode_elements(struct decoder *decoder, struct tc_value *value, size_t count) {
  const struct tc_type *element = tc_target_of(value->type);
  if (tc_is_byte(element)) {
    value->bytes = tc_take_field(decoder, TC_FIXED_BLOB, element, count);
    value->field = decoder->out->field_count;
    value->count = count;
    return;
  }
  add_parts(decoder, value, count);
  for (size_t i = 0; i < value->count; i++) {
    value->parts[i].type = element;
    tc_decode_value(decoder, &value->parts[i]);
  }
}

const uint8_t *tc_take_blob(struct decoder *decoder, const struct tc_type *element, size_t *size) {
  const uint8_t *length = take_bytes(decoder, sizeof(uint16_t));
  *size = tc_min(length[0] | length[1] << 8, TC_LONGEST_BLOB);
  return tc_take_field(decoder, TC_SIZED_BLOB, element, *size);
}

static void note_pattern(struct tc_decoded *out, struct tc_value *value,
                         const struct tc_pattern *pattern) {
  out->patterned[out->pattern_count] = value;
  out->patterns[out->pattern_count] = *pattern;
  value->pattern = &out->patterns[out->pattern_count++];
}

/* If the blob is a pattern, expands it. One whose text could not be passed whole, say because it is
 * too long, is left as raw bytes. */
static void expand_pattern(struct decoder *decoder, struct tc_value *value, size_t most) {
  struct tc_decoded *out = decoder->out;
  struct tc_pattern pattern;
  if (!decoder->expands_patterns || decoder->is_full || out->pattern_count == TC_MOST_PATTERNS ||
      !tc_read_pattern(value->bytes, value->count, &pattern))
    return;
  const struct tc_type *element = tc_target_of(value->type);
  const size_t length = tc_length_of_pattern(&pattern);
  if (length > most || out->expanded_count + length > TC_LONGEST_TEXT ||
      (element ? element->kind == TC_CHAR && tc_pattern_has_zero(&pattern)
               : length % tc_max(out->element_size, 1) != 0))
    return;
  note_pattern(out, value, &pattern);
  tc_expand_pattern(&pattern, out->expanded + out->expanded_count);
  value->bytes = out->expanded + out->expanded_count;
  value->count = length;
  out->expanded_count += length;
}

/* Decodes a buffer that shares its length parameter with `first`. If `first` is a pattern, the
 * input has no room for that many bytes, so both get the same contents. */
static void decode_sharer(struct decoder *decoder, struct tc_value *value,
                          const struct tc_value *first) {
  if (!first->pattern || !tc_is_byte(tc_target_of(value->type)) ||
      decoder->out->pattern_count == TC_MOST_PATTERNS) {
    decode_elements(decoder, value, first->count);
    return;
  }
  note_pattern(decoder->out, value, first->pattern);
  value->bytes = first->bytes;
  value->count = first->count;
  value->field = first->field;
}

static void decode_counted(struct decoder *decoder, struct tc_value *value, size_t most) {
  const struct tc_type *element = tc_target_of(value->type);
  value->field = decoder->out->field_count + 1;
  if (!tc_is_byte(element)) {
    decode_elements(decoder, value, tc_min(*tc_take_field(decoder, TC_COUNT_FIELD, NULL, 1), most));
    return;
  }
  value->bytes = tc_take_blob(decoder, element, &value->count);
  expand_pattern(decoder, value, most);
  value->count = tc_min(value->count, most);
}

static void decode_unmeasured(struct decoder *decoder, struct tc_value *value, unsigned uses) {
  const struct tc_type *element = tc_target_of(value->type);
  if (element && element->kind == TC_CHAR) {
    decode_counted(decoder, value, SIZE_MAX);
    value->count = strnlen((const char *)value->bytes, value->count);
    value->is_guessed = !(value->type->flags & TC_TARGET_IS_CONST);
    value->capacity = value->count + (value->is_guessed ? UNSTATED_BYTES : 1);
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
    decoder->has_guessed_length = value->is_guessed = true;
  }
}

size_t tc_largest_length(const struct tc_type *type) {
  const struct tc_type *number = type->kind == TC_POINTER ? tc_target_of(type) : type;
  if (number && number->size == sizeof(uint16_t))
    return number->kind == TC_SIGNED ? INT16_MAX : UINT16_MAX;
  if (!number || number->size > 1 || type->kind == TC_POINTER)
    return SIZE_MAX;
  return number->kind == TC_SIGNED ? INT8_MAX : UINT8_MAX;
}

void tc_set_length(struct decoder *decoder, struct tc_value *length, size_t count, bool is_end) {
  struct tc_value *number = length;
  if (is_end) {
    length->kind = TC_PAST_END;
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
  number->bytes = memcpy(tc_take_room(decoder, TC_SCALAR_BYTES), &count, sizeof count);
}

static const struct tc_value *first_with_length(const struct tc_value *whole, uint32_t index) {
  const struct tc_member *members = tc_members_of(whole->type);
  for (uint32_t i = 0; i < index; i++)
    if (members[i].length == members[index].length && whole->parts[i].kind == TC_ADDRESS)
      return &whole->parts[i];
  return NULL;
}

static unsigned take_choices(struct decoder *decoder, struct tc_value *value) {
  value->choice_field = decoder->out->field_count + 1;
  return *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1);
}

static bool chooses_null(struct decoder *decoder, const struct tc_member *member,
                         unsigned choices) {
  bool is_null = member->uses & TC_TESTED_FOR_NULL && choices >> TC_MODE_SHIFT == TC_NULL_MODE;
  decoder->out->is_doubtful |= is_null;
  return is_null;
}

static void decode_pointer_member(struct decoder *decoder, struct tc_value *whole, uint32_t index) {
  const struct tc_member *member = &tc_members_of(whole->type)[index];
  struct tc_value *value = &whole->parts[index];
  const struct tc_type *element = tc_target_of(value->type);
  bool is_measured_text = member->length && element && element->kind == TC_CHAR;
  unsigned choices =
      member->uses & TC_TESTED_FOR_NULL || is_measured_text ? take_choices(decoder, value) : 0;
  const struct tc_value *sharer = member->length ? first_with_length(whole, index) : NULL;
  bool is_null = chooses_null(decoder, member, choices);
  value->kind = is_null ? TC_NULL : TC_ADDRESS;
  if (!member->length) {
    if (!is_null)
      decode_unmeasured(decoder, value, member->uses);
    return;
  }
  struct tc_value *length = &whole->parts[member->length - 1];
  if (sharer && !is_null)
    decode_sharer(decoder, value, sharer);
  else if (!is_null)
    decode_counted(decoder, value, tc_largest_length(length->type));
  size_t each = element ? 1 : tc_max(decoder->out->element_size, 1);
  value->count -= value->count % each;
  /* Text with a length may or may not have a terminator after it; code is written for either. */
  value->capacity = value->count + (is_measured_text && choices & TC_TERMINATED);
  /* A null pointer may get a small length other than 0, since code may test for null first. */
  if (!sharer)
    tc_set_length(decoder, length, is_null ? choices % TC_NULL_LENGTHS : value->count / each,
                  tc_members_of(whole->type)[member->length - 1].role == TC_END);
}

static void decode_next_node(struct decoder *decoder, struct tc_value *value) {
  bool goes_on = *tc_take_field(decoder, TC_COUNT_FIELD, NULL, 1) && decoder->depth < LONGEST_LIST;
  value->field = decoder->out->field_count;
  value->kind = goes_on ? TC_ADDRESS : TC_NULL;
  if (!goes_on)
    return;
  value->capacity = 1;
  decoder->depth++;
  decode_elements(decoder, value, 1);
  decoder->depth--;
}

static void decode_answers(struct decoder *decoder, struct tc_value *value) {
  const struct tc_type *result = tc_target_of(tc_target_of(value->type));
  if (value->member->variety == TC_READS) {
    value->bytes = tc_take_blob(decoder, NULL, &value->count);
  } else if (value->member->variety == TC_VISITS && result && result->kind != TC_POINTER) {
    struct tc_value answer = {.type = result};
    value->count = *tc_take_field(decoder, TC_COUNT_FIELD, NULL, 1);
    decode_scalar(decoder, &answer);
    for (size_t i = value->choice_field - 1; i < decoder->out->field_count; i++)
      decoder->out->fields[i].is_minor = true;
    value->bytes = answer.bytes;
  }
}

static void decode_link(struct decoder *decoder, struct tc_value *value,
                        const struct tc_member *member) {
  static const struct tc_type key = {.size = sizeof(int), .kind = TC_SIGNED};
  static const struct tc_type letter = {.size = 1, .kind = TC_CHAR};
  struct tc_decoded *out = decoder->out;
  value->member = member;
  value->choices = member->role == TC_STORAGE ? 0 : take_choices(decoder, value);
  bool may_be_null = value->type->kind == TC_POINTER && member->role != TC_SLOT;
  value->kind = may_be_null && chooses_null(decoder, member, value->choices) ? TC_NULL : TC_LINKED;
  value->field = out->field_count + 1;
  const bool is_file = member->role == TC_STREAM || member->role == TC_PATH;
  if (member->role == TC_ITEM || (member->role == TC_ZEROED && member->uses & TC_KEPT))
    value->bytes = tc_take_field(decoder, TC_NUMBER_FIELD, &key, key.size);
  else if (member->role == TC_CALLBACK)
    decode_answers(decoder, value);
  else if (is_file)
    value->bytes = tc_take_blob(decoder, &letter, &value->count);
  if (is_file && value->kind == TC_LINKED && tc_makes_file(value))
    expand_pattern(decoder, value, SIZE_MAX);
  decoder->is_full |= out->link_count == TC_MOST_LINKS;
  if (value->kind == TC_LINKED && !decoder->is_full) {
    value->link = out->link_count;
    out->links[out->link_count++] = value;
  }
}

/* An array of objects that earlier calls made. */
static void decode_objects(struct decoder *decoder, struct tc_value *whole, uint32_t index) {
  enum { MOST_OBJECTS = 6 };
  const struct tc_member *member = &tc_members_of(whole->type)[index];
  struct tc_value *value = &whole->parts[index];
  value->kind = TC_ADDRESS;
  add_parts(decoder, value, tc_min(*tc_take_field(decoder, TC_COUNT_FIELD, NULL, 1), MOST_OBJECTS));
  value->field = decoder->out->field_count;
  value->capacity = value->count;
  for (size_t i = 0; i < value->count; i++) {
    value->parts[i].type = tc_target_of(value->type);
    decode_link(decoder, &value->parts[i], member);
  }
  tc_set_length(decoder, &whole->parts[member->length - 1], value->count, false);
}

static void decode_element_size(struct decoder *decoder, struct tc_value *value) {
  static const uint64_t sizes[] = {4, 8, 1, 2, 12, 16, 24, TC_ITEM_BYTES};
  decoder->out->element_size = sizes[take_choices(decoder, value) % (sizeof sizes / sizeof *sizes)];
  value->bytes =
      memcpy(tc_take_room(decoder, TC_SCALAR_BYTES), &decoder->out->element_size, sizeof(size_t));
}

static void decode_members(struct decoder *decoder, struct tc_value *whole) {
  const struct tc_member *members = tc_members_of(whole->type);
  whole->kind = TC_PARTS;
  add_parts(decoder, whole, whole->type->member_count);
  for (uint32_t i = 0; i < whole->count; i++) {
    whole->parts[i].type = tc_type_of(&members[i]);
    if (members[i].role == TC_ELEMENT_SIZE)
      decode_element_size(decoder, &whole->parts[i]);
  }
  for (uint32_t i = 0; i < whole->count && !decoder->is_full; i++) {
    enum tc_role role = members[i].role;
    if (role == TC_LINK)
      decode_next_node(decoder, &whole->parts[i]);
    else if (role == TC_FORMAT)
      tc_decode_plain_format(decoder, &whole->parts[i]);
    else if (role == TC_OBJECT && members[i].length)
      decode_objects(decoder, whole, i);
    else if (role >= TC_OBJECT && role != TC_CONSTANT)
      decode_link(decoder, &whole->parts[i], &members[i]);
    else if (role == TC_GENERATED && whole->parts[i].type->kind == TC_POINTER)
      decode_pointer_member(decoder, whole, i);
    else if (role == TC_GENERATED || role == TC_DIMENSION)
      tc_decode_value(decoder, &whole->parts[i]);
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

void tc_decode_value(struct decoder *decoder, struct tc_value *value) {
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
    value->bytes = tc_take_field(decoder, TC_FIXED_BLOB, NULL, value->count);
    value->field = decoder->out->field_count;
    break;
  case TC_POINTER:
    value->kind = TC_ADDRESS;
    decode_unmeasured(decoder, value, 0);
    break;
  default:
    decode_scalar(decoder, value);
  }
}

/* Caps rows, columns and the like, so that a matrix fits in an array of unstated length. */
static void fit_dimensions(const struct tc_value *arguments) {
  enum { LARGEST_DIMENSION = 8 };
  for (uint32_t i = 0; i < arguments->count; i++) {
    const struct tc_value *value = &arguments->parts[i];
    if (tc_members_of(arguments->type)[i].role == TC_DIMENSION) {
      uint8_t *bytes = (uint8_t *)value->bytes;
      bytes[0] %= LARGEST_DIMENSION + 1;
      memset(bytes + 1, 0, TC_SCALAR_BYTES - 1);
    }
  }
}

bool tc_decode(struct tc_input input, const struct tc_call *call, struct tc_decoded *decoded) {
  struct decoder decoder = {.bytes = input.bytes + call->start + TC_CALL_HEADER,
                            .size = call->size,
                            .out = decoded,
                            .expands_patterns = true};
  decoded->pattern_count = decoded->expanded_count = 0;
  decoded->element_size = decoded->link_count = decoded->extra_count = 0;
  decoded->callable = call->callable;
  decoded->is_doubtful = false;
  decoded->consumed = decoded->field_count = decoded->value_count = decoded->byte_count = 0;
  decoded->arguments = (struct tc_value){.type = call->callable->side[TC_NEW].signature};
  decoded->tail.numbers.count = decoded->tail.numbers.taken = 0;
  decoded->tail.pointers.count = decoded->tail.pointers.taken = 0;
  tc_decode_circumstances(&decoder);
  decode_members(&decoder, &decoded->arguments);
  if (!decoder.is_full)
    tc_decode_tail(&decoder);
  if (decoder.has_guessed_length && !decoder.is_full)
    fit_dimensions(&decoded->arguments);
  return !decoder.is_full;
}

bool tc_decode_for_change(struct tc_sequence *input, struct tc_call *call,
                          struct tc_decoded *decoded) {
  if (!tc_decode(tc_view(input), call, decoded))
    return false;
  size_t kept = tc_min(call->size, decoded->consumed);
  if (!tc_splice(input, call, call->start + TC_CALL_HEADER + kept, call->size - kept, NULL,
                 decoded->consumed - kept))
    return false;
  call->size = decoded->consumed;
  return true;
}
