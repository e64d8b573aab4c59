/* Makes an input half as large, to see how the work on it grows. */
#include "input.h"

#include "support/memory.h"

#include <string.h>

static struct tc_decoded decoded;

static void halve_number(uint8_t *bytes, const struct tc_field *field) {
  int64_t value =
      field->type && field->type->kind == TC_SIGNED && bytes[field->size - 1] >> 7 ? -1 : 0;
  const size_t size = tc_min(field->size, sizeof value);
  memcpy(&value, bytes, size);
  value /= 2;
  memcpy(bytes, &value, size);
}

static size_t halve_blob(const uint8_t *blob, size_t size, enum tc_measure measure, uint8_t *half) {
  struct tc_pattern pattern;
  if (!tc_read_pattern(blob, size, &pattern) || measure != TC_BY_BULK) {
    const bool is_cut = measure == TC_BY_LENGTHS && !tc_read_pattern(blob, size, &pattern);
    memcpy(half, blob, size);
    return is_cut ? size / 2 : size;
  }
  for (size_t i = 0; i < pattern.run_count; i++)
    pattern.runs[i].count = (pattern.runs[i].count + 1) / 2;
  return tc_write_pattern(&pattern, half);
}

/* From the last field to the first, since resizing a blob moves the fields after it. */
static void halve_arguments(struct tc_sequence *input, struct tc_call *call,
                            enum tc_measure measure) {
  for (size_t i = decoded.field_count; i-- > 0;) {
    const struct tc_field *field = &decoded.fields[i];
    uint8_t *bytes = input->bytes + call->start + TC_CALL_HEADER + field->start;
    uint8_t half[TC_LONGEST_BLOB];
    if (field->kind == TC_SIZED_BLOB) {
      const size_t size = halve_blob(bytes, field->size, measure, half);
      tc_replace_blob(input, call, field, half, size);
      call->size -= field->size - size;
    } else if (measure == TC_BY_NUMBERS && field->kind == TC_NUMBER_FIELD && !field->is_minor &&
               (field->type->kind == TC_SIGNED || field->type->kind == TC_UNSIGNED)) {
      halve_number(bytes, field);
    }
  }
}

static void put_count(struct tc_sequence *input, const struct tc_call *call, unsigned field,
                      size_t count) {
  memcpy(input->bytes + call->start + TC_CALL_HEADER + decoded.fields[field - 1].start,
         &(int){(int)count}, sizeof(int));
}

struct tc_input tc_halve_calls(struct tc_input whole, enum tc_measure measure,
                               struct tc_sequence *input) {
  struct tc_call calls[TC_MOST_CALLS];
  tc_load(input, whole);
  for (size_t i = tc_split_input(tc_view(input), calls); i-- > 0;) {
    if (!tc_decode_for_change(input, &calls[i], &decoded))
      continue;
    if (measure == TC_BY_BULK && decoded.tail.times > 1)
      put_count(input, &calls[i], decoded.tail.manner_field + 1, tc_max(decoded.tail.times / 2, 2));
    if (measure == TC_BY_BULK && decoded.tail.length)
      put_count(input, &calls[i], decoded.tail.length_field, decoded.tail.length / 2);
    halve_arguments(input, &calls[i], measure);
  }
  return tc_view(input);
}
