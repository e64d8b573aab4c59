/* Prints an input as the C statements that make the same calls. */
#include "input.h"

#include "compare/values.h"
#include "memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_value(struct tc_text *text, const struct tc_value *value, unsigned bit_width);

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
    tc_print(text, "-%lu - 1", words[0] - 1); /* its magnitude is no literal of the type */
  else if (type->kind == TC_UNSIGNED && words[0] > UINT16_MAX)
    tc_print(text, "%#lx", words[0]);
  else
    tc_print_number(text, type, words, bits);
}

static bool reads_as_text(const struct tc_value *value) {
  const struct tc_type *element = tc_target_of(value->type);
  return value->bytes && value->type->kind != TC_UNION && element && element->kind == TC_CHAR;
}

static void print_elements(struct tc_text *text, const struct tc_value *value) {
  if (reads_as_text(value)) {
    tc_print_quoted(text, value->bytes, value->count);
    return;
  }
  tc_print(text, "{%s", value->count ? "" : "0");
  for (size_t i = 0; i < value->count; i++) {
    tc_print(text, "%s", i ? ", " : "");
    if (value->bytes)
      tc_print(text, "0x%02x", value->bytes[i]);
    else
      print_value(text, &value->parts[i], 0);
  }
  tc_print(text, "}");
}

static void print_type(struct tc_text *text, const struct tc_type *type) {
  static const char *const keywords[] = {
      [TC_ENUM] = "enum ", [TC_STRUCT] = "struct ", [TC_UNION] = "union "};
  if (type && type->kind == TC_POINTER) {
    print_type(text, tc_target_of(type));
    tc_print(text, " *");
  } else if (type) {
    bool is_tagged = keywords[type->kind] && !(type->flags & TC_IS_NAMED_BY_TYPEDEF);
    tc_print(text, "%s%s", is_tagged ? keywords[type->kind] : "", tc_name_at(&type->name));
  } else {
    tc_print(text, "unsigned char");
  }
}

static bool is_literal(const struct tc_value *value) {
  return reads_as_text(value) && value->type->flags & TC_TARGET_IS_CONST &&
         value->capacity == value->count + 1;
}

static void print_fields(struct tc_text *text, const struct tc_value *value) {
  tc_print(text, "{");
  for (uint32_t i = 0; i < value->count; i++) {
    const struct tc_member *member = &tc_members_of(value->type)[i];
    const char *name = tc_name_at(&member->name);
    tc_print(text, *name ? "%s.%s = " : "%s%s", i ? ", " : "", name);
    print_value(text, &value->parts[i], member->bit_width);
  }
  tc_print(text, "}");
}

static void print_value(struct tc_text *text, const struct tc_value *value, unsigned bit_width) {
  if (value->kind == TC_SCALAR && value->type->kind == TC_FLOAT) {
    print_real(text, value);
  } else if (value->kind == TC_SCALAR) {
    print_integer(text, value, bit_width);
  } else if (value->kind == TC_NULL || value->kind == TC_END) {
    tc_print(text, value->kind == TC_NULL ? "NULL" : "/* the end of the field before */");
  } else if (value->type->kind == TC_STRUCT) {
    print_fields(text, value);
  } else {
    if (value->kind == TC_ADDRESS && !is_literal(value)) {
      tc_print(text, "(");
      print_type(text, tc_target_of(value->type));
      tc_print(text, "[%zu])", value->capacity);
    }
    print_elements(text, value);
  }
}

static bool is_one_object(const struct tc_value *value) {
  return value->capacity == 1 && value->count == 1 && value->parts;
}

struct call_printer {
  struct tc_text *text;
  const struct tc_value *arguments;
  size_t number; /* tells apart the variables of several calls; 0 if there is one */
};

static void print_variable(const struct call_printer *printer, uint32_t index) {
  const char *name = tc_name_at(&tc_members_of(printer->arguments->type)[index].name);
  tc_print(printer->text, "%s", *name ? name : "argument");
  if (printer->number || !*name)
    tc_print(printer->text, "%zu", *name ? printer->number : 100 * printer->number + index);
}

static bool needs_variable(const struct tc_value *arguments, uint32_t index) {
  const struct tc_value *value = &arguments->parts[index];
  bool has_end = index + 1 < arguments->count && value[1].kind == TC_END;
  return value->kind == TC_ADDRESS && (has_end || !is_literal(value));
}

static void print_declaration(const struct call_printer *printer, uint32_t index) {
  struct tc_text *text = printer->text;
  const struct tc_value *value = &printer->arguments->parts[index];
  const char *spelling = tc_name_at(&tc_members_of(printer->arguments->type)[index].spelling);
  size_t length = strlen(spelling);
  if (length > 1 && spelling[length - 1] == '*' && tc_target_of(value->type)) {
    tc_print(text, "%.*s", (int)length - 1, spelling);
  } else {
    print_type(text, tc_target_of(value->type));
    tc_print(text, " ");
  }
  print_variable(printer, index);
  if (is_one_object(value)) {
    tc_print(text, " = ");
    print_value(text, value->parts, 0);
  } else {
    tc_print(text, "[%zu] = ", tc_max(value->capacity, 1));
    print_elements(text, value);
  }
  tc_print(text, ";\n");
}

static void print_argument(const struct call_printer *printer, uint32_t index) {
  const struct tc_value *value = &printer->arguments->parts[index];
  if (needs_variable(printer->arguments, index)) {
    tc_print(printer->text, "%s", is_one_object(value) ? "&" : "");
    print_variable(printer, index);
  } else if (value->kind == TC_END) {
    print_argument(printer, index - 1);
    if (value[-1].count)
      tc_print(printer->text, " + %zu", value[-1].count);
  } else {
    if (value->type->kind == TC_STRUCT || value->type->kind == TC_UNION)
      tc_print(printer->text, "(%s)",
               tc_name_at(&tc_members_of(printer->arguments->type)[index].spelling));
    print_value(printer->text, value, 0);
  }
}

void tc_print_witness(struct tc_text *text, const struct tc_sequence *input, size_t count) {
  static struct tc_decoded decoded;
  struct tc_call calls[TC_MOST_CALLS];
  count = tc_min(count, tc_split_input(input, calls));
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    /* The last call keeps its parameters' own names, which the path of the finding uses. */
    struct call_printer printer = {text, &decoded.arguments, i + 1 < count ? i + 1 : 0};
    tc_print(text, "%s", i ? "\n" : "");
    for (uint32_t j = 0; j < decoded.arguments.count; j++)
      if (needs_variable(&decoded.arguments, j))
        print_declaration(&printer, j);
    tc_print(text, "%s(", calls[i].callable->name);
    for (uint32_t j = 0; j < decoded.arguments.count; j++) {
      tc_print(text, "%s", j ? ", " : "");
      print_argument(&printer, j);
    }
    tc_print(text, ");");
  }
}
