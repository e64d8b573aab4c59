#include "values.h"

#include "core/registry.h"
#include "support/excerpt.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

enum { X87_BYTES = 10, SHOWN_PARTS = 6, SHOWN_DEPTH = 3 };

/* A string is shown from its start if the marked byte is near it, and else from a little before. */
enum { SHOWN_CHARACTERS = 48, NEAR_START = 40, CONTEXT = 24 };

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
  if (size == X87_BYTES) /* unlike float and double, it stores the leading 1 of its mantissa */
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

/* With enough digits to tell it from every other float of its width. */
static void print_digits(struct tc_text *text, long double value, size_t size) {
  tc_print(text, "%.*Lg", size == sizeof(float) ? 9 : size == sizeof(double) ? 17 : 21, value);
}

static void print_float(struct tc_text *text, const void *bytes, size_t size) {
  long double value = tc_float_at(bytes, size);
  print_digits(text, value, size);
  if (isfinite(value) && size > sizeof(double))
    tc_print(text, " (%La)", value);
  else if (isfinite(value))
    tc_print(text, " (%a)", (double)value);
}

static void print_exact_float(struct tc_text *text, const void *bytes, size_t size) {
  long double value = tc_float_at(bytes, size);
  const char *digits = text->bytes + text->length;
  if (!isfinite(value)) {
    tc_print(text, "%s", isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY");
    return;
  }
  print_digits(text, value, size);
  const char *suffix = size == sizeof(float) ? "f" : size == sizeof(double) ? "" : "L";
  tc_print(text, "%s%s", strpbrk(digits, ".e") ? "" : ".0", suffix);
}

long double tc_number_at(const void *bytes, const struct tc_type *type, unsigned bits) {
  if (type->kind == TC_FLOAT)
    return tc_float_at(bytes, type->size);
  wide value = 0;
  tc_copy(&value, bytes, tc_min(type->size, sizeof value));
  if (!tc_is_signed(type) || bits == 0 || bits > 8 * sizeof value || !(value >> (bits - 1) & 1))
    return (long double)value;
  return (long double)(__int128)(value | ~(wide)0 << (bits - 1));
}

/* Of at most 64 bits, with its sign extended. */
static uint64_t integer_at(const void *bytes, const struct tc_type *type, unsigned bits) {
  uint64_t value = 0;
  tc_copy(&value, bytes, tc_min(type->size, sizeof value));
  bool is_negative = tc_is_signed(type) && bits > 0 && bits < 64 && value >> (bits - 1) & 1;
  return is_negative ? value | UINT64_MAX << bits : value;
}

static bool is_one_bit(uint64_t value) {
  return value && !(value & (value - 1));
}

/* The bits that have an enumerator of their own, if the enum is a set of flags; else 0. It is one
 * if the other enumerators only combine those bits, unless it merely counts, as {A, B, C, D} does.
 */
static uint64_t flags_of(const struct tc_type *type) {
  const struct tc_member *members = tc_members_of(type);
  uint64_t single = 0;
  uint64_t all = 0;
  bool counts = type->member_count > 2;
  for (uint32_t i = 0; i < type->member_count; i++) {
    uint64_t value = members[i].position;
    single |= is_one_bit(value) ? value : 0;
    all |= value;
    counts &= i == 0 || value == (uint64_t)members[i - 1].position + 1;
  }
  return counts || all != single || is_one_bit(single) ? 0 : single;
}

static const char *enumerator_for(const struct tc_type *type, uint64_t value) {
  for (uint32_t i = 0; i < type->member_count; i++)
    if ((uint64_t)tc_members_of(type)[i].position == value)
      return tc_name_at(&tc_members_of(type)[i].name);
  return NULL;
}

static uint64_t number_without_name(const struct tc_type *type) {
  uint64_t bits = 0;
  uint64_t number = 0;
  for (uint32_t i = 0; i < type->member_count; i++)
    bits |= tc_members_of(type)[i].position;
  if (flags_of(type))
    return ~bits & (bits + 1);
  while (enumerator_for(type, number))
    number++;
  return number;
}

/* An enumerator that `to` lacks was renamed if its number has a name there that `from` lacks. */
static uint64_t enumerator_as(const struct tc_type *to, const struct tc_type *from,
                              uint64_t value) {
  bool is_kept = false;
  const struct tc_member *moved = NULL;
  for (uint32_t i = 0; i < from->member_count; i++) {
    const struct tc_member *own = &tc_members_of(from)[i];
    const struct tc_member *namesake =
        (uint64_t)own->position == value ? tc_member_named(to, tc_name_at(&own->name)) : NULL;
    is_kept |= namesake && namesake->position == own->position;
    moved = moved ? moved : namesake;
  }
  if (moved)
    return is_kept ? value : (uint64_t)moved->position;
  const char *occupant = enumerator_for(to, value);
  return occupant && tc_member_named(from, occupant) ? number_without_name(to) : value;
}

uint64_t tc_enum_value_as(const struct tc_type *to, const struct tc_type *from, const void *bytes,
                          unsigned bits) {
  const uint64_t value = integer_at(bytes, from, bits);
  if (to == from)
    return value;
  if (enumerator_for(from, value))
    return enumerator_as(to, from, value);
  uint64_t flags = (int64_t)value < 0 ? 0 : value & flags_of(from);
  uint64_t result = value & ~flags;
  for (; flags; flags &= flags - 1)
    result |= enumerator_as(to, from, flags & -flags);
  return result;
}

bool tc_integers_agree(const struct tc_type *const type[TC_SIDES], const void *old, const void *new,
                       const unsigned bits[TC_SIDES]) {
  if (type[TC_OLD]->kind == TC_ENUM && type[TC_NEW]->kind == TC_ENUM && bits[TC_OLD] <= 64 &&
      bits[TC_NEW] <= 64)
    return tc_enum_value_as(type[TC_NEW], type[TC_OLD], old, bits[TC_OLD]) ==
           integer_at(new, type[TC_NEW], bits[TC_NEW]);
  /* A long double cannot hold all 128 bits. */
  const bool is_alike = bits[TC_OLD] == bits[TC_NEW];
  if (is_alike && memcmp(old, new, (bits[TC_NEW] + 7) / 8) != 0)
    return false;
  return (is_alike && tc_is_signed(type[TC_OLD]) == tc_is_signed(type[TC_NEW])) ||
         tc_number_at(old, type[TC_OLD], bits[TC_OLD]) ==
             tc_number_at(new, type[TC_NEW], bits[TC_NEW]);
}

static bool print_enumerators(struct tc_text *text, const struct tc_type *type, uint64_t value) {
  if (enumerator_for(type, value)) {
    tc_print(text, "%s", enumerator_for(type, value));
    return true;
  }
  uint64_t named = value & flags_of(type);
  if (!named || (int64_t)value < 0)
    return false;
  for (uint64_t left = named; left; left &= left - 1)
    tc_print(text, "%s%s", left == named ? "" : " | ", enumerator_for(type, left & -left));
  if (value != named)
    tc_print(text, " | %#lx", value & ~named);
  return true;
}

void tc_print_character(struct tc_text *text, uint8_t byte) {
  static const char special[] = "'\\\n\r\t";
  const char *escape = byte ? strchr(special, byte) : NULL;
  if (escape)
    tc_print(text, "'\\%c'", "'\\nrt"[escape - special]);
  else
    tc_print(text, byte >= ' ' && byte <= '~' ? "'%c'" : "'\\%o'", byte);
}

bool tc_print_name_of_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                             unsigned bits) {
  uint64_t value = integer_at(bytes, type, bits);
  if (type->kind == TC_ENUM && bits <= 64)
    return print_enumerators(text, type, value);
  if (type->kind == TC_BOOL && value <= 1)
    tc_print(text, value ? "true" : "false");
  else if (type->kind == TC_CHAR && value >= ' ' && value <= '~')
    tc_print_character(text, (uint8_t)value);
  else
    return false;
  return true;
}

void tc_print_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                     unsigned bits) {
  uint64_t words[2] = {0};
  tc_copy(words, bytes, tc_min(type->size, sizeof words));
  if (type->kind == TC_FLOAT)
    print_float(text, bytes, type->size);
  else if (bits > 64)
    tc_print(text, "0x%016lx%016lx", words[1], words[0]);
  else if (!tc_print_name_of_number(text, type, bytes, bits))
    tc_print(text, tc_is_signed(type) ? "%ld" : "%lu", integer_at(bytes, type, bits));
}

void tc_print_exact_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                           unsigned bits) {
  uint64_t words[2] = {0};
  tc_copy(words, bytes, tc_min(type->size, sizeof words));
  uint64_t value = integer_at(bytes, type, bits);
  if (type->kind == TC_FLOAT)
    print_exact_float(text, bytes, type->size);
  else if (bits > 64)
    tc_print(text, "((unsigned __int128)%#lxu << 64 | %#lxu)", words[1], words[0]);
  else if (tc_is_signed(type))
    tc_print(text, (int64_t)value == INT64_MIN ? "INT64_MIN" : "%ld", (int64_t)value);
  else
    tc_print(text, value > INT64_MAX ? "%luu" : "%lu", value);
}

int tc_byte_at(struct tc_world *world, enum tc_side side, uintptr_t address) {
  struct tc_sample sample;
  world->read(world, side, address, 1, &sample);
  return sample.unknown[0] ? -1 : sample.bytes[0];
}

static bool has_letter_at(struct tc_world *world, const struct tc_string *string, size_t index) {
  return index < string->room && tc_byte_at(world, string->side, string->address + index) > 0;
}

size_t tc_print_string_around(struct tc_text *text, struct tc_world *world,
                              const struct tc_string *string) {
  size_t least = string->marked < NEAR_START ? 0 : string->marked - CONTEXT;
  size_t most = tc_max(least + SHOWN_CHARACTERS, string->marked + CONTEXT);
  size_t start = string->marked;
  while (start > least && has_letter_at(world, string, start - 1))
    start--;
  char letters[NEAR_START + SHOWN_CHARACTERS];
  size_t end = start;
  for (; end < most && has_letter_at(world, string, end); end++)
    letters[end - start] = (char)tc_byte_at(world, string->side, string->address + end);
  return tc_print_excerpt(
      text, (struct tc_excerpt){letters, end - start, string->marked - start,
                                .is_cut_before = start && has_letter_at(world, string, start - 1),
                                .is_cut_after = has_letter_at(world, string, end)});
}

size_t tc_print_string(struct tc_text *text, struct tc_world *world,
                       const struct tc_string *string) {
  bool is_there = string->room && tc_byte_at(world, string->side, string->address) >= 0;
  return is_there ? tc_print_string_around(text, world, string) : 0;
}

struct tc_string tc_string_behind(struct tc_world *world, enum tc_side side, uintptr_t pointer) {
  struct tc_sample sample;
  struct tc_string string = {.side = side};
  world->read(world, side, pointer, sizeof(void *), &sample);
  tc_copy(&string.address, sample.bytes, sizeof(void *));
  struct tc_region region = world->region_of(world, side, string.address, true);
  if (region.kind != TC_DEAD && !sample.unknown[0])
    string.room = region.size ? region.start + region.size - string.address : SIZE_MAX;
  return string;
}

void tc_print_place(struct tc_text *text, const struct tc_region *region, uintptr_t value) {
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
             tc_print_string(text, world,
                             &(struct tc_string){side, value,
                                                 .room = region.size
                                                             ? region.start + region.size - value
                                                             : SIZE_MAX})) {
    if (region.kind != TC_PRIVATE) {
      tc_print(text, " at ");
      tc_print_place(text, &region, value);
    }
  } else {
    tc_print_place(text, &region, value);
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
      tc_print_string(printer->text, printer->world,
                      &(struct tc_string){printer->side, address, .room = type->size}))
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
