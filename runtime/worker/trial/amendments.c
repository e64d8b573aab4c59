/* An *amendment* replaces one argument of a test's call with another that a caller may pass: any
 * plain number, a shorter length, or other bytes for a constant buffer, with its length
 * adjusted. */
#include "launch.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBER_TEXT = 128 };
enum way { STAYS, AS_NUMBER, AS_LENGTH, AS_BYTES };

struct call {
  const struct tc_sides *sides;
  const struct tc_callable *callable;
  const uint8_t *frame;
};

/* Only the new side's types have roles. One test compiles against both sides, so the parameters are
 * in the same order. */
static const struct tc_type *roles_of(const struct call *call) {
  return call->callable->side[TC_NEW].signature;
}

static const struct tc_member *own_parameter(const struct call *call, uint32_t index) {
  return &tc_members_of(call->callable->side[call->sides->thread->side].signature)[index];
}

static uint64_t word_at(const struct call *call, uint32_t index) {
  return tc_word_of(call->frame, own_parameter(call, index));
}

static bool keeps_arguments(const struct tc_callable *callable) {
  const struct tc_callable *first =
      __twincall_plan.callables + __twincall_plan.callable_count + __twincall_executables.count;
  return __twincall_executables.watched[callable - first].keeps_arguments ||
         callable->side[TC_OLD].signature->member_count !=
             callable->side[TC_NEW].signature->member_count;
}

static bool has_size_that_can_follow(const struct call *call, const struct tc_member *parameter) {
  const struct tc_type *signature = roles_of(call);
  const struct tc_type *element = tc_target_of(tc_type_of(parameter));
  if (tc_member_with_role(signature, TC_ELEMENT_SIZE) || tc_member_with_role(signature, TC_END) ||
      tc_member_with_role(signature, TC_DIMENSION))
    return false;
  if (!parameter->length)
    return element && element->kind == TC_CHAR;
  size_t sharers = 0;
  for (uint32_t i = 0; i < signature->member_count; i++)
    sharers += tc_members_of(signature)[i].length == parameter->length;
  return sharers == 1 &&
         tc_is_integer(tc_type_of(&tc_members_of(signature)[parameter->length - 1])) &&
         word_at(call, parameter->length - 1) <= TC_LONGEST_DETAIL;
}

/* A buffer that the project allocated is not replaced: it may have a hidden header before it. */
static bool is_plain_buffer(const struct call *call, uint32_t index) {
  const struct tc_member *parameter = &tc_members_of(roles_of(call))[index];
  const struct tc_type *type = tc_type_of(parameter);
  const uintptr_t address = word_at(call, index);
  return type->kind == TC_POINTER && type->flags & TC_TARGET_IS_CONST &&
         tc_is_byte(tc_target_of(type)) && address &&
         !(parameter->uses & (TC_WRITTEN | TC_FREED | TC_LOOKED_BEHIND | TC_OPENED)) &&
         (!tc_block_around(call->sides, address) || tc_is_callers(call->sides, address)) &&
         has_size_that_can_follow(call, parameter);
}

static enum way way_of(const struct call *call, uint32_t index) {
  const struct tc_member *parameter = &tc_members_of(roles_of(call))[index];
  const struct tc_type *type = tc_type_of(parameter);
  if (keeps_arguments(call->callable) || parameter->flags & TC_MEMBER_INDIRECT)
    return STAYS;
  if (parameter->role == TC_LENGTH)
    return tc_is_integer(type) && (int64_t)word_at(call, index) > 0 ? AS_LENGTH : STAYS;
  if (parameter->role != TC_GENERATED)
    return STAYS;
  if (tc_is_integer(type) || type->kind == TC_FLOAT)
    return type->size <= sizeof(uint64_t) ? AS_NUMBER : STAYS;
  return is_plain_buffer(call, index) ? AS_BYTES : STAYS;
}

static void print_number(struct tc_text *text, const struct tc_type *type, uint64_t word) {
  union {
    uint64_t word;
    double wide;
    float narrow;
  } real = {word};
  if (type->kind == TC_FLOAT)
    tc_print(text, "%.17g", type->size == sizeof(float) ? real.narrow : real.wide);
  else
    tc_print(text, type->kind == TC_UNSIGNED ? "%lu" : "%ld", word);
}

/* Accepts only what print_number would print, so that a witness shows the value that is passed. */
static bool read_number(const char *text, const struct tc_type *type, uint64_t *word) {
  if (type->kind == TC_ENUM) {
    const struct tc_member *enumerator = tc_member_named(type, text);
    *word = enumerator ? enumerator->position : 0;
    return enumerator;
  }
  char *end = NULL;
  if (type->kind == TC_FLOAT) {
    double wide = strtod(text, &end);
    float narrow = (float)wide;
    memcpy(word, type->size == sizeof narrow ? (void *)&narrow : &wide, type->size);
    return end > text && !*end;
  }
  const bool is_signed = type->kind == TC_SIGNED || type->kind == TC_CHAR;
  const unsigned spare = type->kind == TC_BOOL ? 63 : 64 - 8 * type->size;
  *word = is_signed ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
  return end > text && !*end &&
         (is_signed ? (uint64_t)((int64_t)(*word << spare) >> spare) : *word << spare >> spare) ==
             *word;
}

static void put_word(const struct call *call, uint8_t *frame, uint32_t index, uint64_t word) {
  const struct tc_member *parameter = own_parameter(call, index);
  memcpy(frame + parameter->position / 8, &word, tc_type_of(parameter)->size);
}

/* The copy is terminated even if it has a length, since the test's own buffer may have been. */
static bool amend_bytes(const struct call *call, uint8_t *frame, uint32_t index,
                        struct tc_input value) {
  const struct tc_member *parameter = &tc_members_of(roles_of(call))[index];
  if (parameter->length) {
    size_t width = tc_type_of(own_parameter(call, parameter->length - 1))->size;
    if (width < sizeof(int) && value.size >> (8 * width - 1))
      return false;
    put_word(call, frame, parameter->length - 1, value.size);
  } else if (strlen((const char *)value.bytes) < value.size) {
    return false;
  }
  void *copy = __twincall_open_local(value.size + 1, 0);
  tc_will_write(copy, value.size + 1);
  tc_copy(copy, value.bytes, value.size + 1);
  put_word(call, frame, index, (uintptr_t)copy);
  return true;
}

bool tc_amend(const struct tc_sides *sides, const struct tc_callable *callable, uint8_t *frame,
              const struct tc_detail *amendment) {
  const struct call call = {sides, callable, frame};
  const struct tc_member *parameter = tc_member_named(roles_of(&call), amendment->parameter);
  const uint32_t index = parameter ? parameter - tc_members_of(roles_of(&call)) : 0;
  const enum way way = parameter ? way_of(&call, index) : STAYS;
  if (way == AS_BYTES)
    return amend_bytes(&call, frame, index, amendment->value);
  uint64_t word = 0;
  if (way == STAYS ||
      !read_number((const char *)amendment->value.bytes, tc_type_of(own_parameter(&call, index)),
                   &word) ||
      (way == AS_LENGTH && word > word_at(&call, index)))
    return false;
  put_word(&call, frame, index, word);
  return true;
}

/* A test may pass a bad pointer on purpose. Reading it faults here, which is harmless, since this
 * run only lists the arguments and compares nothing. */
static struct tc_input bytes_at(const struct call *call, uint32_t index) {
  const char *bytes = (const char *)word_at(call, index);
  const uint16_t length = tc_members_of(roles_of(call))[index].length;
  if (!length)
    tc_will_read_string(bytes, TC_LONGEST_DETAIL);
  size_t size = length ? word_at(call, length - 1) : strnlen(bytes, TC_LONGEST_DETAIL);
  tc_will_read(bytes, size);
  return (struct tc_input){(const uint8_t *)bytes, size};
}

void tc_each_opening(const struct tc_sides *sides, const struct tc_callable *callable,
                     const uint8_t *frame, const struct tc_headway *headway,
                     void (*visit)(const struct tc_opening *opening)) {
  const struct call call = {sides, callable, frame};
  for (uint32_t i = 0; i < roles_of(&call)->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(roles_of(&call))[i];
    const enum way way = way_of(&call, i);
    if (way == STAYS)
      continue;
    char digits[NUMBER_TEXT];
    struct tc_text number = tc_text_in(digits, sizeof digits);
    if (way != AS_BYTES)
      print_number(&number, tc_type_of(parameter), word_at(&call, i));
    const struct tc_input value =
        way == AS_BYTES ? bytes_at(&call, i) : (struct tc_input){(uint8_t *)digits, number.length};
    visit(&(struct tc_opening){{TC_AMENDMENT, callable->name, value, tc_name_at(&parameter->name),
                                headway->occurrence, headway->history},
                               callable,
                               tc_type_of(parameter),
                               way == AS_LENGTH,
                               parameter->length != 0,
                               headway->last_amended == headway->calls});
  }
}
