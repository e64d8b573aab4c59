#include "values.h"

#include "core/registry.h"
#include "support/memory.h"

#include <math.h>

enum { X87_BYTES = 10, SHOWN_CHARACTERS = 48, SHOWN_PARTS = 6, SHOWN_DEPTH = 3 };

typedef unsigned __int128 wide;

long double tc_float_at(const void *bytes, size_t size) {
  union {
    float single;
    double twice;
    long double extended;
  } value = {0};
  tc_copy(&value, bytes, tc_min(size, X87_BYTES));
  if (size == sizeof(float))
    return value.single;
  return size == sizeof(double) ? value.twice : value.extended;
}

/* Numbers the floats of one width in order, so that neighbours differ by one. */
static __int128 rank_of(const void *bytes, size_t size) {
  wide bits = 0;
  size = tc_min(size, X87_BYTES);
  tc_copy(&bits, bytes, size);
  wide sign = (wide)1 << (8 * size - 1);
  wide magnitude = bits & (sign - 1);
  if (size == X87_BYTES) /* its leading bit is stored, not implied */
    magnitude = magnitude >> 64 << 63 | (magnitude & INT64_MAX);
  return bits & sign ? -(__int128)magnitude : (__int128)magnitude;
}

bool tc_floats_agree(const void *old, const void *new, size_t size,
                     const struct tc_tolerance *tolerance) {
  long double a = tc_float_at(old, size);
  long double b = tc_float_at(new, size);
  if (isnan(a) || isnan(b))
    return isnan(a) && isnan(b);
  if (a == b)
    return !tolerance->signed_zero || !signbit(a) == !signbit(b);
  __int128 apart = rank_of(old, size) - rank_of(new, size);
  if ((apart < 0 ? -apart : apart) <= tolerance->ulps)
    return true;
  long double distance = fabsl(a - b);
  return isfinite(distance) && (distance <= tolerance->absolute ||
                                distance <= tolerance->relative * fmaxl(fabsl(a), fabsl(b)));
}

static void print_float(struct tc_text *text, const void *bytes, size_t size) {
  long double value = tc_float_at(bytes, size);
  int digits = size == sizeof(float) ? 9 : 17;
  if (size > sizeof(double))
    tc_print(text, isfinite(value) ? "%.21Lg (%La)" : "%Lg", value, value);
  else
    tc_print(text, isfinite(value) ? "%.*g (%a)" : "%.*g", digits, (double)value, (double)value);
}

static bool is_signed(const struct tc_type *type) {
  if (type->kind == TC_ENUM)
    return !tc_target_of(type) || is_signed(tc_target_of(type));
  return type->kind == TC_SIGNED || type->kind == TC_CHAR;
}

long double tc_number_at(const void *bytes, const struct tc_type *type, unsigned bits) {
  if (type->kind == TC_FLOAT)
    return tc_float_at(bytes, type->size);
  wide value = 0;
  tc_copy(&value, bytes, tc_min(type->size, sizeof value));
  if (!is_signed(type) || bits == 0 || bits > 8 * sizeof value || !(value >> (bits - 1) & 1))
    return (long double)value;
  return (long double)(__int128)(value | ~(wide)0 << (bits - 1));
}

void tc_print_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                     unsigned bits) {
  if (type->kind == TC_FLOAT) {
    print_float(text, bytes, type->size);
    return;
  }
  uint64_t words[2] = {0};
  tc_copy(words, bytes, tc_min(type->size, sizeof words));
  if (bits > 64) {
    tc_print(text, "0x%016lx%016lx", words[1], words[0]);
    return;
  }
  uint64_t value = words[0];
  if (is_signed(type) && bits > 0 && bits < 64 && value >> (bits - 1) & 1)
    value |= UINT64_MAX << bits;
  for (uint32_t i = 0; type->kind == TC_ENUM && i < type->member_count; i++) {
    if ((uint64_t)tc_members_of(type)[i].position == value) {
      tc_print(text, "%s", tc_name_at(&tc_members_of(type)[i].name));
      return;
    }
  }
  if (type->kind == TC_BOOL && value <= 1)
    tc_print(text, value ? "true" : "false");
  else if (type->kind == TC_CHAR && value >= ' ' && value <= '~')
    tc_print(text, value == '\'' || value == '\\' ? "'\\%c'" : "'%c'", (int)value);
  else
    tc_print(text, is_signed(type) ? "%ld" : "%lu", value);
}

static bool print_string(struct tc_text *text, struct tc_world *world, enum tc_side side,
                         uintptr_t address, size_t limit) {
  struct tc_sample sample;
  limit = tc_min(limit, SHOWN_CHARACTERS);
  world->read(world, side, address, limit, &sample);
  size_t length = 0;
  while (length < limit && !sample.unknown[length] && sample.bytes[length])
    length++;
  if (limit == 0 || sample.unknown[0])
    return false;
  tc_print_quoted(text, sample.bytes, length);
  if (length == SHOWN_CHARACTERS)
    tc_print(text, "...");
  return true;
}

static void print_place(struct tc_text *text, const struct tc_region *region, uintptr_t value) {
  size_t offset = value - region->start;
  if (region->kind == TC_FRESH && !region->name)
    tc_print(text, "a new block of %zu bytes", region->size);
  else if (region->name)
    tc_print(text, "%s%s%s", offset ? "(char *)" : "", region->kind == TC_FRESH ? "" : "&",
             region->name);
  else
    tc_print(text, "%#lx", value);
  if (offset && (region->kind == TC_FRESH || region->name))
    tc_print(text, " + %zu", offset);
}

void tc_print_pointer(struct tc_text *text, struct tc_world *world, enum tc_side side,
                      uintptr_t value, const struct tc_type *pointee) {
  struct tc_region region = world->region_of(world, side, value, true);
  const char *function = value && (!pointee || pointee->kind == TC_FUNCTION)
                             ? tc_name_of_function((tc_code *)value)
                             : NULL;
  if (!value || function) {
    tc_print(text, "%s", value ? function : "NULL");
  } else if (region.kind == TC_DEAD) {
    tc_print(text, "%s", region.size ? "a freed block" : "a finished stack frame");
  } else if (pointee && pointee->kind == TC_CHAR &&
             print_string(text, world, side, value,
                          region.size ? region.start + region.size - value : SIZE_MAX)) {
    if (region.kind != TC_PRIVATE) {
      tc_print(text, " at ");
      print_place(text, &region, value);
    }
  } else {
    print_place(text, &region, value);
  }
}

static void extract_bits(uint8_t *bytes, unsigned shift, unsigned width) {
  wide bits = 0;
  tc_copy(&bits, bytes, tc_min(sizeof bits, (shift + width + 7) / 8));
  bits = bits >> shift & (width < 128 ? ((wide)1 << width) - 1 : ~(wide)0);
  tc_copy(bytes, &bits, sizeof bits);
}

struct tc_sample tc_read_scalar(struct tc_world *world, enum tc_side side, uintptr_t address,
                                const struct tc_type *type, const struct tc_member *bit_field) {
  struct tc_sample sample = {0};
  if (!bit_field) {
    bool is_x87 = type->kind == TC_FLOAT && type->size > sizeof(double);
    world->read(world, side, address, is_x87 ? X87_BYTES : tc_min(type->size, TC_LINE), &sample);
    return sample;
  }
  unsigned shift = bit_field->position % 8;
  world->read(world, side, address, (shift + bit_field->bit_width + 7) / 8, &sample);
  extract_bits(sample.bytes, shift, bit_field->bit_width);
  extract_bits(sample.unknown, shift, bit_field->bit_width);
  return sample;
}

struct printer {
  struct tc_text *text;
  struct tc_world *world;
  enum tc_side side;
};

static void print_any(const struct printer *printer, uintptr_t address, const struct tc_type *type,
                      const struct tc_member *bit_field, int depth);

static void print_parts(const struct printer *printer, uintptr_t address,
                        const struct tc_type *type, int depth) {
  const struct tc_type *element = type->kind == TC_ARRAY ? tc_target_of(type) : NULL;
  if (element && element->kind == TC_CHAR &&
      print_string(printer->text, printer->world, printer->side, address, type->size))
    return;
  size_t count = element && element->size ? type->size / element->size : type->member_count;
  size_t shown = depth < SHOWN_DEPTH && type->kind != TC_UNION ? tc_min(count, SHOWN_PARTS) : 0;
  tc_print(printer->text, "{");
  for (size_t i = 0; i < shown; i++) {
    tc_print(printer->text, "%s", i ? ", " : "");
    if (element) {
      print_any(printer, address + i * element->size, element, NULL, depth + 1);
      continue;
    }
    const struct tc_member *member = &tc_members_of(type)[i];
    if (*tc_name_at(&member->name))
      tc_print(printer->text, ".%s = ", tc_name_at(&member->name));
    print_any(printer, address + member->position / 8, tc_type_of(member),
              member->bit_width ? member : NULL, depth + 1);
  }
  tc_print(printer->text, "%s%s}", shown && shown < count ? ", " : "", shown < count ? "..." : "");
}

static void print_any(const struct printer *printer, uintptr_t address, const struct tc_type *type,
                      const struct tc_member *bit_field, int depth) {
  if (!type || type->kind == TC_OPAQUE || type->kind == TC_IGNORED) {
    tc_print(printer->text, "...");
  } else if (type->kind == TC_STRUCT || type->kind == TC_UNION || type->kind == TC_ARRAY) {
    print_parts(printer, address, type, depth);
  } else {
    struct tc_sample sample =
        tc_read_scalar(printer->world, printer->side, address, type, bit_field);
    uintptr_t word;
    tc_copy(&word, sample.bytes, sizeof word);
    if (type->kind == TC_POINTER)
      tc_print_pointer(printer->text, printer->world, printer->side, word, tc_target_of(type));
    else
      tc_print_number(printer->text, type, sample.bytes,
                      bit_field ? bit_field->bit_width : 8 * type->size);
  }
}

void tc_print_value(struct tc_text *text, struct tc_world *world, enum tc_side side,
                    uintptr_t address, const struct tc_type *type) {
  print_any(&(struct printer){text, world, side}, address, type, NULL, 0);
}
