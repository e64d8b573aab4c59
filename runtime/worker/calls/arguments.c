/* Lays decoded values out in memory, as one side's types want them. */
#include "calls.h"
#include "compare/values.h"

#include <stdio.h>
#include <string.h>

typedef unsigned __int128 wide;

enum { WIDENING = 64 };

static void build(struct tc_caller *caller, const struct tc_value *value,
                  const struct tc_type *type, uint8_t *at);

static wide integer_in(const void *bytes, const struct tc_type *type) {
  size_t size = tc_min(type->size, sizeof(wide));
  bool is_signed = type->kind == TC_SIGNED || type->kind == TC_CHAR;
  bool is_negative = is_signed && ((const uint8_t *)bytes)[size - 1] >> 7;
  wide number = is_negative ? ~(wide)0 : 0;
  memcpy(&number, bytes, size);
  return number;
}

/* An enumerator is matched by its name, since the sides may number it differently. */
static wide integer_for(const struct tc_value *value, const struct tc_type *type) {
  if (type->kind == TC_ENUM && value->type->kind == TC_ENUM && type->size <= sizeof(uint64_t))
    return tc_enum_value_as(type, value->type, value->bytes, 8 * value->type->size);
  return integer_in(value->bytes, value->type);
}

static void build_bit_field(const struct tc_value *value, const struct tc_member *member,
                            uint8_t *object) {
  wide number = integer_for(value, tc_type_of(member));
  for (unsigned bit = 0; bit < member->bit_width; bit++)
    object[(member->position + bit) / 8] |= (number >> bit & 1) << (member->position + bit) % 8;
}

static void build_elements(struct tc_caller *caller, const struct tc_value *value,
                           const struct tc_type *element, uint8_t *at) {
  if (value->bytes)
    memcpy(at, value->bytes, value->count);
  else
    for (size_t i = 0; i < value->count; i++)
      build(caller, &value->parts[i], element, at + i * element->size);
}

static size_t size_of_element(const struct tc_type *pointer) {
  return tc_target_of(pointer) ? tc_target_of(pointer)->size : 1;
}

/* A struct may need more alignment than malloc gives. Its size is a multiple of its alignment, so
 * the largest power of two that divides the size is enough. */
size_t tc_alignment_for(const struct tc_type *type) {
  enum { OF_MALLOC = 16, MOST = 4096 };
  const size_t alignment = type && (type->kind == TC_STRUCT || type->kind == TC_UNION)
                               ? tc_min(type->size & -type->size, MOST)
                               : 0;
  return alignment > OF_MALLOC ? alignment : 0;
}

static size_t widened(const struct tc_sides *sides, size_t guess) {
  return sides->trial->widens_guesses ? WIDENING * guess : guess;
}

static int given(const struct tc_caller *caller, const struct tc_value *value) {
  return caller->stock.turns[caller->sides->call].given[value->link];
}

const struct tc_member *tc_key_of_node(const struct tc_member *parameter) {
  const struct tc_type *type = tc_target_of(tc_type_of(parameter));
  bool is_node = parameter->role == TC_ZEROED && parameter->uses & TC_KEPT && type;
  for (uint32_t i = 0; is_node && i < type->member_count; i++)
    if (tc_members_of(type)[i].flags & TC_MEMBER_IS_KEY)
      return &tc_members_of(type)[i];
  return NULL;
}

/* A struct that its initialiser fills in starts out unset, so that a forgotten field shows. */
static void *build_callers_object(const struct tc_caller *caller, const struct tc_value *value,
                                  const struct tc_type *type) {
  struct tc_sides *sides = caller->sides;
  enum tc_role role = value->member->role;
  if (role == TC_STORAGE && value->member->uses & TC_FILLED_IN)
    return tc_allocate(TC_MALLOC, type->size, tc_alignment_for(type));
  void *block = tc_allocate_aligned_zeros(
      role == TC_ITEM ? widened(sides, TC_ITEM_BYTES) : type->size, tc_alignment_for(type));
  if (role == TC_ITEM) {
    memcpy(block, value->bytes, sizeof(int));
    if (tc_block_around(sides, (uintptr_t)block))
      tc_note_of(sides, tc_block_around(sides, (uintptr_t)block))->item =
          (int16_t)(given(caller, value) + 1);
  } else if (tc_key_of_node(value->member)) {
    const struct tc_member *key =
        tc_member_named(type, tc_name_at(&tc_key_of_node(value->member)->name));
    if (key)
      memcpy((char *)block + key->position / 8, &(int64_t){*(const int *)value->bytes},
             tc_type_of(key)->size);
  }
  if (role == TC_ZEROED && !tc_keeps_invariants(sides, (uintptr_t)block, type)) {
    __twincall_drop();
  }
  return block;
}

static void build_object(struct tc_caller *caller, const struct tc_value *value,
                         const struct tc_type *type, uint8_t *at) {
  struct tc_sides *sides = caller->sides;
  enum tc_side side = sides->thread->side;
  struct tc_object *object =
      given(caller, value) == TC_NONE ? NULL : &caller->stock.objects[given(caller, value)];
  if (object && object->call == sides->call) {
    object->type[side] = type->kind == TC_POINTER ? tc_target_of(type) : type;
    object->address[side] = (uintptr_t)build_callers_object(caller, value, object->type[side]);
  }
  uintptr_t address = object ? object->address[side] : 0;
  if (value->member->role == TC_SLOT) {
    address = (uintptr_t)memcpy(tc_allocate_zeroed(sizeof address), &address, sizeof address);
    caller->stock.slots[value->link][side] = address;
    if (tc_block_around(sides, address))
      tc_note_of(sides, tc_block_around(sides, address))->is_slot = true;
  }
  if (type->kind == TC_POINTER)
    memcpy(at, &address, sizeof address);
  else
    tc_copy(at, (void *)address, type->size);
}

void tc_name_file(char name[static TC_SCALAR_BYTES], int number) {
  (void)snprintf(name, TC_SCALAR_BYTES, number == TC_NONE ? "missing/file" : "file%d", number + 1);
}

static void *build_file(const struct tc_caller *caller, const struct tc_value *value) {
  char name[TC_SCALAR_BYTES];
  tc_name_file(name, given(caller, value));
  FILE *file = tc_makes_file(value) ? TC_LIBC(fopen)(name, "w+") : NULL;
  if (file)
    TC_LIBC(fwrite)(value->bytes, 1, value->count, file);
  if (file && value->member->role == TC_STREAM) {
    TC_LIBC(rewind)(file);
    return file;
  }
  if (file)
    TC_LIBC(fclose)(file);
  return memcpy(tc_allocate_zeroed(strlen(name) + 1), name, strlen(name) + 1);
}

static void build_link(struct tc_caller *caller, const struct tc_value *value,
                       const struct tc_type *type, uint8_t *at) {
  if (tc_is_object_role(value->member)) {
    build_object(caller, value, type, at);
    return;
  }
  void *pointer = value->member->role == TC_CALLBACK
                      ? (void *)tc_address_of_callback(given(caller, value))
                      : build_file(caller, value);
  memcpy(at, (void *)&pointer, sizeof pointer);
}

static void build_members(struct tc_caller *caller, const struct tc_value *value,
                          const struct tc_type *type, uint8_t *at) {
  uint8_t *previous = NULL;
  for (uint32_t i = 0; i < value->count; i++) {
    const struct tc_value *part = &value->parts[i];
    const struct tc_member *member = type->kind == TC_FUNCTION
                                         ? &tc_members_of(type)[i]
                                         : tc_counterpart_of(type, value->type, i);
    uint8_t *place = at + member->position / 8;
    if (member->flags & TC_MEMBER_INDIRECT) {
      uint8_t *copy =
          tc_allocate_aligned_zeros(tc_type_of(member)->size, tc_alignment_for(tc_type_of(member)));
      memcpy(place, (void *)&copy, sizeof copy);
      place = copy;
    }
    if (member->bit_width) {
      build_bit_field(part, member, at);
    } else if (part->kind == TC_PAST_END && previous) {
      uintptr_t end;
      memcpy(&end, previous, sizeof end);
      end += part[-1].count * size_of_element(tc_type_of(member));
      memcpy(place, &end, sizeof end);
    } else {
      build(caller, part, tc_type_of(member), place);
    }
    previous = place;
  }
}

static void build(struct tc_caller *caller, const struct tc_value *value,
                  const struct tc_type *type, uint8_t *at) {
  if (value->kind == TC_SCALAR) {
    wide number = integer_for(value, type);
    memcpy(at, &number, tc_min(type->size, sizeof number));
  } else if (value->kind == TC_LINKED) {
    build_link(caller, value, type, at);
  } else if (value->kind == TC_DESCRIPTOR) {
    memcpy(at, (const void *)&value->descriptor->address[caller->sides->thread->side],
           sizeof(void *));
  } else if (value->kind == TC_ADDRESS) {
    size_t capacity = value->is_guessed ? widened(caller->sides, value->capacity) : value->capacity;
    uint8_t *block = tc_allocate_aligned_zeros(capacity * size_of_element(type),
                                               tc_alignment_for(tc_target_of(type)));
    memcpy(at, (void *)&block, sizeof block);
    /* Only the journal's rewind zeroes a large block again, and a later calloc relies on that. */
    if (value->count > 0)
      tc_will_write(block, value->count * size_of_element(type));
    build_elements(caller, value, tc_target_of(type), block);
  } else if (type->kind == TC_STRUCT) {
    build_members(caller, value, type, at);
  } else if (value->kind == TC_BYTES || value->kind == TC_PARTS) {
    build_elements(caller, value, tc_target_of(type), at);
  }
}

void tc_build_value(struct tc_caller *caller, const struct tc_value *value, uint8_t *at) {
  build(caller, value, value->type, at);
}

void tc_build_arguments(struct tc_caller *caller, const struct tc_decoded *decoded,
                        const struct tc_callable_side *side, uint8_t *frame) {
  memset(frame, 0, TC_FRAME_BYTES);
  if (side->result_in_memory) {
    void *result =
        tc_allocate(TC_MALLOC, side->result_size, tc_alignment_for(tc_target_of(side->signature)));
    memcpy(frame, (void *)&result, sizeof result);
  }
  build_members(caller, &decoded->arguments, side->signature, frame);
  tc_overlap_arguments(decoded, side->signature, frame);
}

uintptr_t tc_pointer_argument(const struct tc_sides *sides, enum tc_side side, uint32_t index) {
  const struct tc_type *signature = tc_signature(sides, side);
  const struct tc_member *parameter = &tc_members_of(signature)[index];
  return index < signature->member_count && tc_type_of(parameter)->kind == TC_POINTER
             ? tc_word_of(sides->state[side].frame, parameter)
             : 0;
}
