/* Writes numbers and bytes into the fields of the call that is being encoded. */
#include "encoder.h"

#include "numbers.h"

#include <string.h>

bool tc_misfit(struct tc_encoder *encoder, const char *format, ...) {
  tc_print(encoder->why, "call %zu", encoder->encoding->call_count);
  if (encoder->parameter)
    tc_print(encoder->why, " (%s), parameter %s", encoder->call.callable->name, encoder->parameter);
  tc_print(encoder->why, ": ");
  va_list arguments;
  va_start(arguments, format);
  tc_vprint(encoder->why, format, arguments);
  va_end(arguments);
  encoder->is_refused = true;
  return false;
}

static const struct tc_field *field_at(const struct tc_encoder *encoder, unsigned field) {
  return &encoder->decoded->fields[field - 1];
}

static uint8_t *arguments_of(const struct tc_encoder *encoder) {
  return encoder->encoding->input.bytes + encoder->call.start + TC_CALL_HEADER;
}

static bool grow_to(struct tc_encoder *encoder, size_t size) {
  struct tc_call *call = &encoder->call;
  if (size > call->size &&
      !tc_splice(&encoder->encoding->input, call, tc_end_of(call), 0, NULL, size - call->size))
    return tc_misfit(encoder, "the calls are longer than %d bytes", TC_INPUT_BYTES);
  call->size = tc_max(call->size, size);
  return true;
}

/* Bytes past the end of a call read as zeros, so a large struct costs only what is set in it. */
static uint8_t byte_at(const struct tc_encoder *encoder, size_t at) {
  return at < encoder->call.size ? arguments_of(encoder)[at] : 0;
}

/* Writes the bytes, and returns true only if the call had them already. */
static bool put(struct tc_encoder *encoder, size_t start, const uint8_t *bytes, size_t size) {
  bool was_there = true;
  for (size_t i = size; i-- > 0;) {
    if (byte_at(encoder, start + i) == bytes[i])
      continue;
    if (!grow_to(encoder, start + i + 1))
      return false;
    arguments_of(encoder)[start + i] = bytes[i];
    was_there = false;
  }
  encoder->has_changed |= !was_there;
  return was_there;
}

bool tc_put_byte(struct tc_encoder *encoder, unsigned field, unsigned byte) {
  return put(encoder, field_at(encoder, field)->start, &(uint8_t){byte}, 1);
}

bool tc_put_field(struct tc_encoder *encoder, unsigned field, const void *bytes) {
  return put(encoder, field_at(encoder, field)->start, bytes, field_at(encoder, field)->size);
}

bool tc_reserve_field(struct tc_encoder *encoder, unsigned field) {
  return grow_to(encoder, field_at(encoder, field)->start + field_at(encoder, field)->size);
}

static bool read_number(struct tc_encoder *encoder, const struct tc_type *type,
                        const struct tc_node *node, uint8_t bytes[static TC_SCALAR_BYTES]) {
  if (tc_read_number(node, type, encoder->is_exact, bytes))
    return true;
  if (type->kind == TC_FLOAT)
    return tc_misfit(encoder, "it needs a number that fits %s", tc_name_at(&type->name));
  return tc_misfit(encoder,
                   type->kind == TC_ENUM ? "it needs an enumerator of %s"
                                         : "it needs an integer that fits %s",
                   tc_name_at(&type->name));
}

bool tc_encode_number(struct tc_encoder *encoder, const struct tc_value *value,
                      const struct tc_node *node) {
  const size_t size = tc_size_of_number(value->type);
  const bool is_length = !value->field && !value->choice_field;
  uint8_t wanted[TC_SCALAR_BYTES];
  uint8_t present[TC_SCALAR_BYTES];
  tc_bytes_of_number(value, present);
  if (!read_number(encoder, value->type, node, wanted))
    return false;
  if (memcmp(present, wanted, size) == 0 || (is_length && !encoder->is_verifying))
    return true;
  if (is_length) {
    const struct tc_value *arguments = &encoder->decoded->arguments;
    bool is_parameter = value >= arguments->parts && value < arguments->parts + arguments->count;
    uint64_t length;
    memcpy(&length, present, sizeof length);
    return (!is_parameter && !encoder->is_exact) ||
           tc_misfit(encoder,
                     "it is the length of another argument, which has %lu elements, not %s", length,
                     node->text);
  }
  if (value->choice_field) { /* an element size, which is chosen from a table */
    unsigned choice = byte_at(encoder, field_at(encoder, value->choice_field)->start);
    if (choice < TC_SELECTOR_BITS)
      return tc_put_byte(encoder, value->choice_field, choice + 1);
  } else if (!put(encoder, field_at(encoder, value->field)->start, wanted, size)) {
    return !encoder->is_refused;
  }
  return tc_misfit(encoder, "twincall never passes %s there", node->text);
}

static bool read_bytes(struct tc_encoder *encoder, const struct tc_node *node, uint8_t *bytes) {
  static const struct tc_type byte = {.size = 1, .kind = TC_UNSIGNED};
  memcpy(bytes, node->text, node->size);
  for (const struct tc_node *element = node->first; element; element = element->next) {
    uint8_t number[TC_SCALAR_BYTES];
    if (!tc_read_number(element, &byte, false, number))
      return tc_misfit(encoder, "it needs an integer that fits a byte");
    *bytes++ = *number;
  }
  return true;
}

static bool put_blob(struct tc_encoder *encoder, const struct tc_field *field, const uint8_t *bytes,
                     size_t size) {
  return (field->kind != TC_SIZED_BLOB ||
          put(encoder, field->start - sizeof(uint16_t), (uint8_t[]){size & UINT8_MAX, size >> 8},
              sizeof(uint16_t))) &&
         put(encoder, field->start, bytes, size);
}

static bool encode_pattern(struct tc_encoder *encoder, const struct tc_value *value,
                           const struct tc_node *node) {
  const struct tc_field *field = field_at(encoder, value->field);
  uint8_t blob[TC_LONGEST_BLOB];
  const size_t size = tc_blob_of_pattern_node(node, blob);
  if (size == 0)
    return tc_misfit(
        encoder,
        "a pattern is up to %d short strings, each perhaps as repeat(\"text\", COUNT), "
        "that make 1 to %d bytes",
        TC_MOST_RUNS, TC_LONGEST_TEXT);
  if (field->kind != TC_SIZED_BLOB || (encoder->is_verifying && !value->pattern))
    return tc_misfit(encoder, "it cannot have that pattern");
  return put_blob(encoder, field, blob, size);
}

bool tc_encode_bytes(struct tc_encoder *encoder, const struct tc_value *value,
                     const struct tc_node *node) {
  const struct tc_field *field = field_at(encoder, value->field);
  const size_t size = node->kind == TC_LIST_NODE ? node->count : node->size;
  const bool is_sized = field->kind == TC_SIZED_BLOB;
  uint8_t bytes[TC_INPUT_BYTES];
  if (tc_is_pattern_node(node))
    return encode_pattern(encoder, value, node);
  if (node->kind != TC_LIST_NODE && node->kind != TC_STRING_NODE)
    return tc_misfit(encoder, "it needs a string or a list of bytes");
  if (size > (is_sized ? TC_LONGEST_BLOB : tc_min(field->size, sizeof bytes)))
    return tc_misfit(encoder, "%zu bytes are more than it can have", size);
  if (!read_bytes(encoder, node, bytes))
    return false;
  if (encoder->is_verifying && encoder->is_exact && value->count < size &&
      (is_sized || memchr(bytes, 0, size) == NULL))
    return tc_misfit(encoder, "only %zu of its %zu bytes would be passed", value->count, size);
  return put_blob(encoder, field, bytes, size);
}
