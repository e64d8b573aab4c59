#include "numbers.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_signed(const struct tc_type *type) {
  return type->kind == TC_SIGNED || type->kind == TC_CHAR || type->kind == TC_ENUM;
}

static bool is_real(const struct tc_type *type) {
  return type->kind == TC_FLOAT && type->size >= sizeof(float);
}

size_t tc_size_of_number(const struct tc_type *type) {
  return tc_min(type->size, type->kind == TC_FLOAT ? sizeof(double) : TC_SCALAR_BYTES);
}

void tc_bytes_of_number(const struct tc_value *value, uint8_t bytes[static TC_SCALAR_BYTES]) {
  memset(bytes, 0, TC_SCALAR_BYTES);
  memcpy(bytes, value->bytes, tc_min(value->type->size, TC_SCALAR_BYTES));
  if (value->type->kind != TC_FLOAT || value->type->size <= sizeof(double))
    return;
  long double wide;
  memcpy(&wide, bytes, sizeof wide);
  memcpy(bytes, &(double){(double)wide}, sizeof(double));
}

static bool read_real(const char *word, const struct tc_type *type, uint8_t *bytes) {
  char *end = NULL;
  double real = strtod(word, &end);
  float narrow = (float)real;
  if (type->size != sizeof narrow) {
    memcpy(bytes, &real, sizeof real);
    return *word && !*end;
  }
  memcpy(bytes, &narrow, sizeof narrow);
  return *word && !*end && !isinf(narrow) == !isinf(real) && (narrow == 0) == (real == 0);
}

static bool read_integer(const char *word, const struct tc_type *type, bool keeps_sign,
                         uint8_t *bytes) {
  char *end = NULL;
  errno = 0;
  __int128 number = *word == '-' ? (__int128)strtoll(word, &end, 0) : strtoull(word, &end, 0);
  memcpy(bytes, &number, tc_size_of_number(type));
  const __int128 half = (__int128)1 << (8 * tc_min(tc_max(type->size, 1), sizeof(long) + 1) - 1);
  bool is_either = !keeps_sign || type->kind == TC_ENUM;
  return *word && !*end && !errno && number >= (is_either || is_signed(type) ? -half : 0) &&
         number < (is_either || !is_signed(type) ? 2 * half : half);
}

bool tc_read_number(const struct tc_node *node, const struct tc_type *type, bool keeps_sign,
                    uint8_t bytes[static TC_SCALAR_BYTES]) {
  memset(bytes, 0, TC_SCALAR_BYTES);
  if (node->kind == TC_CALL_NODE) {
    bool fits = tc_is_same_name(node->text, "bits") && node->count == 1 &&
                node->first->kind == TC_STRING_NODE && node->first->size == tc_size_of_number(type);
    if (fits)
      memcpy(bytes, node->first->text, node->first->size);
    return fits;
  }
  const struct tc_member *enumerator =
      type->kind == TC_ENUM && node->size ? tc_member_named(type, node->text) : NULL;
  if (enumerator) {
    memcpy(bytes, &enumerator->position, tc_min(type->size, sizeof enumerator->position));
    return true;
  }
  if (node->kind == TC_STRING_NODE) {
    *bytes = (uint8_t)*node->text;
    return node->size == 1 && type->size == 1;
  }
  return node->kind == TC_WORD_NODE &&
         (is_real(type) ? read_real(node->text, type, bytes)
                        : read_integer(node->text, type, keeps_sign, bytes));
}

/* A float is printed with a double's precision, so that it keeps its value if the parameter becomes
 * a double. */
static void spell_real(char *word, size_t room, const struct tc_type *type, const uint8_t *bytes) {
  float narrow;
  double real;
  memcpy(&narrow, bytes, sizeof narrow);
  memcpy(&real, bytes, sizeof real);
  real = type->size == sizeof narrow ? narrow : real;
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    (void)snprintf(word, room, "%.*g", digits, real);
    if (strtod(word, NULL) == real)
      return;
  }
}

static void spell_integer(char *word, size_t room, const struct tc_type *type,
                          const uint8_t *bytes) {
  size_t size = tc_min(type->size, sizeof(uint64_t));
  uint64_t number = is_signed(type) && size && bytes[size - 1] > INT8_MAX ? UINT64_MAX : 0;
  memcpy(&number, bytes, size);
  (void)snprintf(word, room, is_signed(type) ? "%ld" : "%lu", number);
}

static const char *enumerator_of(const struct tc_type *type, const uint8_t *bytes) {
  for (uint32_t i = 0; type->kind == TC_ENUM && i < type->member_count; i++)
    if (memcmp(&tc_members_of(type)[i].position, bytes, tc_min(type->size, sizeof(int64_t))) == 0)
      return tc_name_at(&tc_members_of(type)[i].name);
  return NULL;
}

/* What no word spells exactly, such as a NaN with a payload, is given by its bytes. */
void tc_spell_number(struct tc_text *text, const struct tc_value *value) {
  const struct tc_type *type = value->type;
  uint8_t bytes[TC_SCALAR_BYTES];
  uint8_t read_back[TC_SCALAR_BYTES];
  char word[32];
  tc_bytes_of_number(value, bytes);
  if (enumerator_of(type, bytes)) {
    tc_print_name(text, enumerator_of(type, bytes));
    return;
  }
  (is_real(type) ? spell_real : spell_integer)(word, sizeof word, type, bytes);
  if (tc_read_number(&(struct tc_node){.text = word}, type, true, read_back) &&
      memcmp(bytes, read_back, tc_size_of_number(type)) == 0) {
    tc_print(text, "%s", word);
    return;
  }
  tc_print(text, "bits(");
  tc_print_quoted(text, bytes, tc_size_of_number(type));
  tc_print(text, ")");
}
