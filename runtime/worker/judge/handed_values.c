#include "handed_values.h"

#include "compare/describe.h"
#include "compare/pairs.h"
#include "compare/values.h"
#include "core/registry.h"
#include "support/asan.h"

#include <string.h>

enum { DEEPEST_FIELD = 3, MOST_NODES = 256 /* of a tree, in one call */ };

static size_t nodes_described;

size_t tc_readable_length(struct tc_sides *sides, const uint8_t *bytes, size_t most,
                          bool is_string) {
  if (!is_string && tc_is_plainly_clean((uintptr_t)bytes, most) &&
      tc_can_read(&sides->readable_page, (uintptr_t)bytes, most))
    return most;
  size_t length = 0;
  while (length < tc_min(most, TC_LONGEST_HANDED) &&
         tc_can_read(&sides->readable_page, (uintptr_t)bytes + length, 1) &&
         (tc_is_plainly_clean((uintptr_t)bytes + length, 1) ||
          !__asan_region_is_poisoned((void *)(bytes + length), 1)) &&
         (!is_string || bytes[length]))
    length++;
  return length;
}

static uint64_t describe_bytes(struct tc_text *text, const uint8_t *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t i = 0; i < size; i++)
    hash = tc_mix(hash, bytes[i]);
  if (text)
    tc_print_quoted(text, bytes, size);
  return hash;
}

static uint64_t describe_word(struct tc_text *text, const char *word) {
  if (text)
    tc_print(text, "%s", word);
  return tc_mix_text(0, word);
}

static uint64_t describe(struct tc_judge *judge, struct tc_text *text, uintptr_t at,
                         const struct tc_type *type, const struct tc_member *bit_field, int depth);

static uint64_t describe_fields(struct tc_judge *judge, struct tc_text *text, uintptr_t at,
                                const struct tc_type *type, int depth);

/* For a field that points to an array of the struct's own type, the count held in an integer field
 * whose name contains this one's, as `child_count` for `child`. Otherwise 0. */
static size_t count_of_children(struct tc_judge *judge, uintptr_t at, const struct tc_type *type,
                                const struct tc_member *field) {
  const char *name = tc_name_at(&field->name);
  if (tc_type_of(field)->kind != TC_POINTER || tc_target_of(tc_type_of(field)) != type || !*name)
    return 0;
  for (const struct tc_member *other = tc_members_of(type);
       other < tc_members_of(type) + type->member_count; other++) {
    const struct tc_type *number = tc_type_of(other);
    if (number && tc_is_integer(number) && !other->bit_width &&
        strcasestr(tc_name_at(&other->name), name))
      return tc_min(
          tc_word_in(
              tc_read_scalar(&judge->world, TC_NEW, at + other->position / 8, number, NULL).bytes),
          MOST_NODES);
  }
  return 0;
}

static uint64_t describe_children(struct tc_judge *judge, struct tc_text *text, uintptr_t first,
                                  const struct tc_type *type, size_t count) {
  count =
      tc_readable_length(judge->sides, (uint8_t *)first, count * type->size, false) / type->size;
  uint64_t hash = describe_word(text, "{");
  for (size_t i = 0; i < count && nodes_described < MOST_NODES; i++) {
    nodes_described++;
    describe_word(text, i ? ", " : "");
    hash = tc_mix(hash, describe_fields(judge, text, first + i * type->size, type, 1));
  }
  return hash + describe_word(text, "}");
}

/* The other side's struct of that name, if it lacks a field of this one; otherwise NULL. */
static const struct tc_type *lesser_counterpart(const struct tc_type *type, enum tc_side side) {
  static struct tc_table complete[TC_SIDES];
  if (tc_table_get(&complete[side], (uintptr_t)type))
    return NULL;
  const struct tc_type *other = tc_struct_named(tc_name_at(&type->name), !side);
  for (uint32_t i = 0; other && i < type->member_count; i++)
    if (!tc_member_named(other, tc_name_at(&tc_members_of(type)[i].name)))
      return other;
  tc_put(&complete[side], (uintptr_t)type, 1);
  return NULL;
}

static uint32_t hash_of_name(const char *name) {
  static struct tc_table hashes;
  if (!tc_table_get(&hashes, (uintptr_t)name))
    tc_put(&hashes, (uintptr_t)name, (uint32_t)tc_mix_text(0, name) | 1);
  return tc_table_get(&hashes, (uintptr_t)name);
}

/* Fields are hashed by name, so their order does not matter. Those that one side lacks are
 * skipped. */
static uint64_t describe_fields(struct tc_judge *judge, struct tc_text *text, uintptr_t at,
                                const struct tc_type *type, int depth) {
  const struct tc_type *other = lesser_counterpart(type, judge->sides->thread->side);
  uint64_t hash = describe_word(text, "{");
  for (uint32_t i = 0, shown = 0; i < type->member_count; i++) {
    const struct tc_member *field = &tc_members_of(type)[i];
    const char *name = tc_name_at(&field->name);
    if (field->flags & TC_MEMBER_IGNORED || !tc_type_of(field) ||
        (other && !tc_member_named(other, name)))
      continue;
    if (text)
      tc_print(text, "%s.%s = ", shown++ ? ", " : "", name);
    const uintptr_t place = at + field->position / 8;
    const size_t children = count_of_children(judge, at, type, field);
    hash +=
        tc_mix(hash_of_name(name),
               children ? describe_children(judge, text, *(const uintptr_t *)place, type, children)
                        : describe(judge, text, place, tc_type_of(field),
                                   field->bit_width ? field : NULL, depth + 1));
  }
  return hash + describe_word(text, "}");
}

/* A callback may get a pointer to each word of a long text, and each is read to the text's end.
 * That is quadratic, so long reads are charged to the limit on steps. */
static size_t length_of_string(struct tc_sides *sides, const uint8_t *text) {
  enum { LONGEST_FREE = 4096 };
  const size_t length = tc_readable_length(sides, text, SIZE_MAX, true);
  if (length > LONGEST_FREE)
    tc_will_read(text, length);
  return length;
}

/* A string in a struct may have its length in another field, and no terminator. So only its first
 * character counts, unless it is a literal or exactly fills its block. */
static size_t length_in_struct(struct tc_sides *sides, const uint8_t *text,
                               const struct tc_block *block) {
  size_t length = length_of_string(sides, text);
  bool is_whole =
      block ? (const char *)text == block->address && length + 1 == block->use[TC_OLD].size
            : length > 1 && tc_is_read_only(text);
  return is_whole ? length : tc_min(length, 1);
}

/* Whether a callback's argument is an opaque handle, whose contents are not compared. In a project
 * without headers every type looks private, so there only one on the heap is taken for a handle. */
static bool is_handle(const struct tc_sides *sides, const struct tc_type *type,
                      const struct tc_block *block) {
  return type->flags & TC_IS_PRIVATE && (block || !(sides->callable->flags & TC_HAS_NO_HEADER));
}

static uint64_t describe_pointer(struct tc_judge *judge, struct tc_text *text, uintptr_t address,
                                 const struct tc_type *pointee, int depth) {
  struct tc_sides *sides = judge->sides;
  const struct tc_block *block = tc_block_around(sides, address);
  const struct tc_type *own = pointee && pointee->kind == TC_STRUCT
                                  ? tc_struct_named(tc_name_at(&pointee->name), sides->thread->side)
                                  : NULL;
  pointee = own ? own : pointee;
  if (!address || (block && !tc_is_held(block)))
    return describe_word(text, address ? "a freed block" : "NULL");
  if (block && tc_note_of(sides, block)->item) {
    if (text)
      tc_print_object_name(judge->caller, text, tc_note_of(sides, block)->item - 1);
    return tc_note_of(sides, block)->item;
  }
  if (pointee && pointee->kind == TC_CHAR)
    return describe_bytes(text, (uint8_t *)address,
                          depth ? length_in_struct(sides, (uint8_t *)address, block)
                                : length_of_string(sides, (uint8_t *)address));
  size_t size = pointee ? pointee->size : judge->caller->stock.element_size;
  if (depth > 0 || !size ||
      (pointee && (!tc_has_layout(pointee) || is_handle(sides, pointee, block))) ||
      tc_readable_length(sides, (uint8_t *)address, size, false) < size)
    return describe_word(text, "...");
  describe_word(text, "&");
  return pointee ? describe(judge, text, address, pointee, NULL, depth + 1)
                 : describe_bytes(text, (uint8_t *)address, size);
}

/* The lowest 64 bits of an integer or bit-field. The memory must be readable. */
static uint64_t bits_at(uintptr_t at, const struct tc_type *type,
                        const struct tc_member *bit_field) {
  const unsigned shift = bit_field ? bit_field->position % 8 : 0;
  const unsigned width = tc_min(bit_field ? bit_field->bit_width : 8 * type->size, 64);
  __uint128_t bits = 0;
  for (size_t i = (shift + width + 7) / 8; i-- > 0;)
    bits = bits << 8 | ((const uint8_t *)at)[i];
  return (uint64_t)(bits >> shift) & UINT64_MAX >> (64 - width);
}

static uint64_t describe(struct tc_judge *judge, struct tc_text *text, uintptr_t at,
                         const struct tc_type *type, const struct tc_member *bit_field, int depth) {
  if (type->kind == TC_POINTER)
    return describe_pointer(judge, text, *(const uintptr_t *)at, tc_target_of(type), depth);
  if (type->kind == TC_STRUCT && depth < DEEPEST_FIELD)
    return describe_fields(judge, text, at, type, depth);
  if (type->kind == TC_ARRAY && tc_is_char(tc_target_of(type)))
    return describe_bytes(text, (uint8_t *)at,
                          tc_readable_length(judge->sides, (uint8_t *)at, type->size, true));
  if (!tc_is_integer(type) && type->kind != TC_FLOAT)
    return describe_word(text, "...");
  if (text)
    tc_print_number(text, type, tc_read_scalar(&judge->world, TC_NEW, at, type, bit_field).bytes,
                    bit_field ? bit_field->bit_width : 8 * type->size);
  if (type->kind != TC_FLOAT)
    return tc_mix(bits_at(at, type, bit_field), 0);
  double real = (double)tc_float_at((const uint8_t *)at, type->size);
  real = __builtin_isnan(real) ? __builtin_nan("") : real + 0.0;
  return tc_word_in((const uint8_t *)&real);
}

static uint64_t describe_argument(struct tc_judge *judge, struct tc_text *text,
                                  const struct tc_type *signature,
                                  const struct tc_member *parameter, const uint8_t *frame) {
  const struct tc_type *type = tc_type_of(parameter);
  const uint8_t *pointer = (const uint8_t *)tc_word_of(frame, parameter);
  if (!type)
    return describe_word(text, "...");
  if (!parameter->length || !pointer)
    return describe(judge, text, tc_argument_at(frame, parameter), type, NULL, 0);
  const struct tc_type *element = tc_target_of(type);
  size_t count = tc_word_of(frame, &tc_members_of(signature)[parameter->length - 1]);
  if (tc_is_byte(element))
    return describe_bytes(text, pointer, tc_readable_length(judge->sides, pointer, count, false));
  uint64_t hash = describe_word(text, "{");
  count = element->size ? tc_readable_length(judge->sides, pointer, count * element->size, false) /
                              element->size
                        : 0;
  for (size_t i = 0; i < count; i++) {
    describe_word(text, i ? ", " : "");
    hash = tc_mix(hash,
                  describe(judge, text, (uintptr_t)pointer + i * element->size, element, NULL, 0));
  }
  return hash + describe_word(text, "}");
}

uint64_t tc_describe_callback(struct tc_judge *judge, struct tc_text *text, const char *name,
                              const struct tc_type *signature, const uint8_t *frame) {
  nodes_described = 0;
  uint64_t hash = describe_word(text, name) + describe_word(text, "(");
  for (uint32_t i = 0; i < signature->member_count; i++) {
    describe_word(text, i ? ", " : "");
    hash = tc_mix(hash,
                  describe_argument(judge, text, signature, &tc_members_of(signature)[i], frame));
  }
  describe_word(text, ")");
  return hash;
}
