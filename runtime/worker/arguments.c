/* Lays decoded values out in memory, as one side's types want them. */
#include "input.h"

#include "memory.h"
#include "model.h"

#include <string.h>

typedef unsigned __int128 wide;

static void build(const struct tc_value *value, const struct tc_type *type, uint8_t *at);

static wide integer_in(const void *bytes, const struct tc_type *type) {
  size_t size = tc_min(type->size, sizeof(wide));
  bool is_signed = type->kind == TC_SIGNED || type->kind == TC_CHAR;
  bool is_negative = is_signed && ((const uint8_t *)bytes)[size - 1] >> 7;
  wide number = is_negative ? ~(wide)0 : 0;
  memcpy(&number, bytes, size);
  return number;
}

static void build_bit_field(const struct tc_value *value, const struct tc_member *member,
                            uint8_t *object) {
  wide number = integer_in(value->bytes, value->type);
  for (unsigned bit = 0; bit < member->bit_width; bit++)
    object[(member->position + bit) / 8] |= (number >> bit & 1) << (member->position + bit) % 8;
}

static void build_elements(const struct tc_value *value, const struct tc_type *element,
                           uint8_t *at) {
  if (value->bytes)
    memcpy(at, value->bytes, value->count);
  else
    for (size_t i = 0; i < value->count; i++)
      build(&value->parts[i], element, at + i * element->size);
}

static size_t size_of_element(const struct tc_type *pointer) {
  return tc_target_of(pointer) ? tc_target_of(pointer)->size : 1;
}

static void build_members(const struct tc_value *value, const struct tc_type *type, uint8_t *at) {
  uint8_t *previous = NULL;
  for (uint32_t i = 0; i < value->count; i++) {
    const struct tc_value *part = &value->parts[i];
    const struct tc_member *member = type->kind == TC_FUNCTION
                                         ? &tc_members_of(type)[i]
                                         : tc_counterpart_of(type, value->type, i);
    uint8_t *place = at + member->position / 8;
    if (member->flags & TC_MEMBER_INDIRECT) {
      uint8_t *copy = tc_allocate_zeroed(tc_type_of(member)->size);
      memcpy(place, (void *)&copy, sizeof copy);
      place = copy;
    }
    if (member->bit_width) {
      build_bit_field(part, member, at);
    } else if (part->kind == TC_END && previous) {
      uintptr_t end;
      memcpy(&end, previous, sizeof end);
      end += part[-1].count * size_of_element(tc_type_of(member));
      memcpy(place, &end, sizeof end);
    } else {
      build(part, tc_type_of(member), place);
    }
    previous = place;
  }
}

static void build(const struct tc_value *value, const struct tc_type *type, uint8_t *at) {
  if (value->kind == TC_SCALAR) {
    wide number = integer_in(value->bytes, value->type);
    memcpy(at, &number, tc_min(type->size, sizeof number));
  } else if (value->kind == TC_ADDRESS) {
    uint8_t *block = tc_allocate_zeroed(value->capacity * size_of_element(type));
    memcpy(at, (void *)&block, sizeof block);
    build_elements(value, tc_target_of(type), block);
  } else if (type->kind == TC_STRUCT) {
    build_members(value, type, at);
  } else if (value->kind == TC_BYTES || value->kind == TC_PARTS) {
    build_elements(value, tc_target_of(type), at);
  }
}

void tc_build_arguments(const struct tc_value *arguments, const struct tc_callable_side *side,
                        uint8_t *frame) {
  memset(frame, 0, TC_FRAME_BYTES);
  if (side->result_in_memory) {
    void *result = tc_allocate(TC_MALLOC, side->result_size, 0);
    memcpy(frame, (void *)&result, sizeof result);
  }
  build_members(arguments, side->signature, frame);
}
