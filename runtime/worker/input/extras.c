/* Decodes formats and variable arguments. A format for printf has two parts. The plain part has
 * only simple conversions, each decoded with its own value. The rest may hold anything. */
#include "decoder.h"

#include "support/memory.h"

#include <stdio.h>
#include <string.h>

enum { ROOM_TO_WRITE = 256, LONGEST_CONVERSION = 16 };

static const uint8_t zeros[TC_SCALAR_BYTES];
static const struct tc_type letter = {.size = 1, .kind = TC_CHAR};

#define CHOSEN(table, choice) (table)[(choice) % (sizeof(table) / sizeof *(table))]

static const char *take_string(struct decoder *decoder, size_t *length) {
  const char *text = (const char *)tc_take_blob(decoder, &letter, length);
  *length = strnlen(text, *length);
  return text;
}

static void append(struct decoder *decoder, struct tc_value *format, const char *text,
                   size_t length) {
  uint8_t *joined = tc_take_room(decoder, format->count + length + 1);
  memmove(joined, format->bytes, format->count);
  memmove(joined + format->count, text, length);
  format->bytes = joined;
  format->count += length;
  format->capacity = format->count + 1;
}

static void take_plain_extra(struct decoder *decoder, char conversion) {
  static const struct tc_type number = {.size = sizeof(int), .kind = TC_SIGNED};
  struct tc_tail *tail = &decoder->out->tail;
  struct tc_spare spare = {.real = zeros};
  spare.bytes = conversion == 's' ? (const uint8_t *)take_string(decoder, &spare.size)
                                  : tc_take_field(decoder, TC_NUMBER_FIELD, &number, number.size);
  struct tc_spares *spares = conversion == 's' ? &tail->pointers : &tail->numbers;
  spares->items[spares->count++] = spare;
}

/* Keeps %s, %i, %u, %d, %c, %x and %%. In any other conversion, '_' replaces the percent sign. */
void tc_decode_plain_format(struct decoder *decoder, struct tc_value *value) {
  static const char *const endings[] = {"", "%s", "%i", "%u", "%d", "%c", "%x", "%%"};
  const char *ending = CHOSEN(endings, *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1));
  value->kind = TC_ADDRESS;
  value->bytes = (const uint8_t *)take_string(decoder, &value->count);
  value->field = decoder->out->field_count;
  append(decoder, value, ending, strlen(ending));
  size_t count = 0;
  for (char *at = strchr((char *)value->bytes, '%'); at && !decoder->is_full;
       at = strchr(at + 1, '%')) {
    if (at[1] == '%')
      at++;
    else if (at[1] && strchr("siudcx", at[1]) && count++ < TC_MOST_PLAIN_EXTRAS)
      take_plain_extra(decoder, at[1]);
    else
      *at = '_';
  }
}

static void decode_rest_of_format(struct decoder *decoder, struct tc_value *format) {
  static const char *const conversions[] = {"",   "f",  "g",   "e",   "d",  "s",  "x",   "u",
                                            "ld", "lu", "lld", "llx", "zu", "hd", "hhu", "o",
                                            "X",  "c",  "p",   "G",   "F",  "E",  "a",   "jd"};
  static const char *const flags[] = {"", "", "-", "0", "+", " ", "#", "0"};
  static const char *const widths[] = {"", "4", "20", "*"};
  static const char *const precisions[] = {"", ".0", ".1", ".2", ".5", ".9", ".17", ".*"};
  const char *conversion = CHOSEN(conversions, *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1));
  const unsigned style = *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1);
  size_t length;
  const char *text = take_string(decoder, &length);
  decoder->out->tail.format_field = decoder->out->field_count;
  append(decoder, format, text, length);
  if (!*conversion)
    return;
  char ending[LONGEST_CONVERSION];
  length = (size_t)snprintf(ending, sizeof ending, "%%%s%s%s%s", CHOSEN(flags, style >> 5),
                            CHOSEN(widths, style >> 3), CHOSEN(precisions, style), conversion);
  append(decoder, format, ending, length);
}

/* There is always at least one spare, so that a single mutation can give it a value. */
static size_t take_count(struct decoder *decoder, struct tc_spares *spares) {
  size_t count = 1 + tc_min(*tc_take_field(decoder, TC_COUNT_FIELD, NULL, 1), TC_MOST_EXTRAS - 1);
  spares->count_field = decoder->out->field_count;
  return count;
}

void tc_decode_spares(struct decoder *decoder) {
  static const struct tc_type integer = {.size = sizeof(long), .kind = TC_SIGNED};
  static const struct tc_type real = {.size = sizeof(double), .kind = TC_FLOAT};
  struct tc_decoded *out = decoder->out;
  struct tc_tail *tail = &out->tail;
  if (tc_member_with_role(out->arguments.type, TC_FORMAT))
    decode_rest_of_format(decoder, &out->arguments.parts[out->arguments.count - 1]);
  for (size_t left = take_count(decoder, &tail->pointers); left > 0; left--) {
    struct tc_spare *spare = &tail->pointers.items[tail->pointers.count++];
    spare->is_null =
        *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1) >> TC_MODE_SHIFT == TC_NULL_MODE;
    spare->field = out->field_count;
    spare->bytes = tc_take_blob(decoder, &letter, &spare->size);
  }
  for (size_t left = take_count(decoder, &tail->numbers); left > 0; left--) {
    struct tc_spare *spare = &tail->numbers.items[tail->numbers.count++];
    spare->bytes = tc_take_field(decoder, TC_NUMBER_FIELD, &integer, integer.size);
    spare->field = out->field_count;
    spare->real = tc_take_field(decoder, TC_NUMBER_FIELD, &real, real.size);
  }
}

/* Decodes what a variable argument points to, from the spare's bytes. The fields that this reports
 * are discarded, since their offsets are not those of the call. */
static void decode_target(struct tc_decoded *decoded, const struct tc_spare *spare,
                          struct tc_value *value) {
  static struct tc_value targets[TC_MOST_EXTRAS];
  struct tc_value *target = &targets[value - decoded->extras];
  *target = (struct tc_value){.kind = TC_NULL, .type = tc_target_of(value->type)};
  value->parts = target;
  value->count = value->capacity = 1;
  if (target->type->kind == TC_POINTER)
    return;
  const size_t consumed = decoded->consumed;
  const size_t field_count = decoded->field_count;
  struct decoder decoder = {.bytes = spare->bytes, .size = spare->size, .out = decoded};
  decoded->consumed = 0;
  target->kind = TC_SCALAR;
  tc_decode_value(&decoder, target);
  decoded->consumed = consumed;
  decoded->field_count = field_count;
  value->count = !decoder.is_full;
}

/* When the spares run out, there are zeros and null pointers, which end a list of arguments. */
void tc_add_extra(struct tc_decoded *decoded, const struct tc_member *reading) {
  static const struct tc_spare none = {.bytes = zeros, .real = zeros, .is_null = true};
  const struct tc_type *type = tc_type_of(reading);
  const struct tc_type *target = type->kind == TC_POINTER ? tc_target_of(type) : NULL;
  struct tc_tail *tail = &decoded->tail;
  struct tc_spares *spares = type->kind == TC_POINTER ? &tail->pointers : &tail->numbers;
  const struct tc_spare *spare =
      spares->taken < spares->count ? &spares->items[spares->taken++] : &none;
  tail->sources[decoded->extra_count] = spare;
  struct tc_value *value = &decoded->extras[decoded->extra_count++];
  *value = (struct tc_value){.kind = TC_ADDRESS, .type = type, .member = reading};
  decoded->is_doubtful = true; /* a length among them need not fit its pointer */
  if (type->kind != TC_POINTER) {
    value->kind = TC_SCALAR;
    value->bytes = type->kind == TC_FLOAT ? spare->real : spare->bytes;
  } else if (!target || (spare->is_null && reading->uses & TC_TESTED_FOR_NULL)) {
    value->kind = TC_NULL;
  } else if (tc_is_byte(target)) {
    value->bytes = spare->bytes;
    value->count =
        target->kind == TC_CHAR ? strnlen((const char *)spare->bytes, spare->size) : spare->size;
    value->capacity = value->count + (type->flags & TC_TARGET_IS_CONST ? 1 : ROOM_TO_WRITE);
  } else {
    decode_target(decoded, spare, value);
  }
}
