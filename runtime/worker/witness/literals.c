/* Prints decoded values as C expressions and initialisers. */
#include "printing.h"

#include "compare/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_LIST = 4 }; /* trailing zeros past this many elements are left out */

static void print_real(struct tc_text *text, const struct tc_value *value) {
  bool is_single = value->type->size == sizeof(float);
  double real = (double)tc_float_at(value->bytes, value->type->size);
  if (!isfinite(real)) {
    tc_print(text, "%s%s", signbit(real) ? "-" : "", isnan(real) ? "NAN" : "INFINITY");
    return;
  }
  char digits[32];
  for (int precision = 6; precision <= 17; precision++) {
    (void)snprintf(digits, sizeof digits, "%.*g", precision, real);
    if (is_single ? strtof(digits, NULL) == (float)real : strtod(digits, NULL) == real)
      break;
  }
  tc_print(text, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", is_single ? "f" : "");
}

static void print_integer(struct tc_text *text, const struct tc_value *value, unsigned bit_width) {
  const struct tc_type *type = value->type;
  uint64_t words[2] = {0};
  memcpy(words, value->bytes, tc_min(type->size, sizeof words));
  unsigned bits = bit_width ? bit_width : 8 * type->size;
  words[0] &= bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
  bool is_least =
      type->kind == TC_SIGNED && bits >= 32 && words[0] == (uint64_t)1 << (bits - 1) % 64;
  if (bits > 64)
    tc_print(text, "(unsigned __int128)%#lx << 64 | %#lx", words[1], words[0]);
  else if (is_least)
    tc_print(text, "-%lu - 1", words[0] - 1); /* the magnitude alone would not fit the type */
  else if (type->kind == TC_UNSIGNED && words[0] > UINT16_MAX)
    tc_print(text, "%#lx", words[0]);
  else
    tc_print_number(text, type, words, bits);
}

static bool reads_as_text(const struct tc_value *value) {
  const struct tc_type *element = tc_target_of(value->type);
  return value->bytes && value->type->kind != TC_UNION && element && element->kind == TC_CHAR;
}

static bool is_zero(const struct tc_value *array, size_t index) {
  static const uint8_t zeros[TC_SCALAR_BYTES];
  if (array->bytes)
    return array->bytes[index] == 0;
  return array->parts[index].kind == TC_SCALAR &&
         memcmp(array->parts[index].bytes, zeros, sizeof zeros) == 0;
}

void tc_print_elements(struct tc_caller *caller, struct tc_text *text,
                       const struct tc_value *value) {
  if (reads_as_text(value)) {
    tc_print_quoted(text, value->bytes, value->count);
    return;
  }
  size_t count = value->count;
  while (count > SHORT_LIST && is_zero(value, count - 1))
    count--;
  tc_print(text, "{%s", count ? "" : "0");
  for (size_t i = 0; i < count; i++) {
    tc_print(text, "%s", i ? ", " : "");
    if (value->bytes)
      tc_print(text, "0x%02x", value->bytes[i]);
    else
      tc_print_literal(caller, text, &value->parts[i], 0);
  }
  tc_print(text, "}");
}

void tc_print_type(struct tc_text *text, const struct tc_type *type) {
  static const char *const keywords[] = {
      [TC_ENUM] = "enum ", [TC_STRUCT] = "struct ", [TC_UNION] = "union "};
  if (type && type->kind == TC_POINTER) {
    tc_print_type(text, tc_target_of(type));
    tc_print(text, " *");
  } else if (type) {
    bool is_tagged = keywords[type->kind] && !(type->flags & TC_IS_NAMED_BY_TYPEDEF);
    tc_print(text, "%s%s", is_tagged ? keywords[type->kind] : "", tc_name_at(&type->name));
  } else {
    tc_print(text, "unsigned char");
  }
}

void tc_print_declarator(struct tc_text *text, const char *spelling, const char *name) {
  bool ends_in_star = *spelling && spelling[strlen(spelling) - 1] == '*';
  tc_print(text,
           strpbrk(spelling, "([") ? "__typeof__(%s) %s"
           : ends_in_star          ? "%s%s"
                                   : "%s %s",
           spelling, name);
}

bool tc_is_literal(const struct tc_value *value) {
  return reads_as_text(value) && !value->pattern && value->type->flags & TC_TARGET_IS_CONST &&
         value->capacity == value->count + 1;
}

static void print_fields(struct tc_caller *caller, struct tc_text *text,
                         const struct tc_value *value) {
  tc_print(text, "{");
  for (uint32_t i = 0; i < value->count; i++) {
    const struct tc_member *member = &tc_members_of(value->type)[i];
    const char *name = tc_name_at(&member->name);
    tc_print(text, *name ? "%s.%s = " : "%s%s", i ? ", " : "", name);
    tc_print_literal(caller, text, &value->parts[i], member->bit_width);
  }
  tc_print(text, "}");
}

void tc_print_literal(struct tc_caller *caller, struct tc_text *text, const struct tc_value *value,
                      unsigned bit_width) {
  if (value->kind == TC_SCALAR && value->type->kind == TC_FLOAT) {
    print_real(text, value);
  } else if (value->kind == TC_SCALAR) {
    print_integer(text, value, bit_width);
  } else if (value->kind == TC_NULL || value->kind == TC_PAST_END) {
    tc_print(text, value->kind == TC_NULL ? "NULL" : "/* the end of the field before */");
  } else if (value->kind == TC_DESCRIPTOR) {
    tc_print(text, "&%s", value->descriptor->name);
  } else if (value->kind == TC_LINKED) {
    tc_print_link(caller, text, value);
  } else if (value->pattern) {
    tc_print_pattern_name(caller, text, value);
  } else if (value->type->kind == TC_STRUCT) {
    print_fields(caller, text, value);
  } else {
    if (value->kind == TC_ADDRESS && !tc_is_literal(value)) {
      tc_print(text, "(");
      tc_print_type(text, tc_target_of(value->type));
      tc_print(text, "[%zu])", value->capacity);
    }
    tc_print_elements(caller, text, value);
  }
}
