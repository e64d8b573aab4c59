/* Source types as the pass writes them and the runtime reads them. A table is one block of bytes
 * whose references are relative to where they stand, so it needs no relocations. */
#ifndef TWINCALL_TYPES_H
#define TWINCALL_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t tc_reference; /* bytes from this field to its target; 0 for none */

enum tc_type_kind {
  TC_OPAQUE, /* declared, but not defined in this file */
  TC_IGNORED,
  TC_BOOL,
  TC_CHAR, /* plain char, the one that strings are made of */
  TC_SIGNED,
  TC_UNSIGNED,
  TC_FLOAT,    /* float, double or the x87 long double */
  TC_ENUM,     /* members are the enumerators */
  TC_POINTER,  /* target is none for void */
  TC_FUNCTION, /* target is the result, name its spelling, members are the parameters */
  TC_ARRAY,    /* size is 0 if it has no stated length */
  TC_STRUCT,
  TC_UNION,
};

enum tc_type_flag {
  TC_HOLDS_POINTERS = 1 << 0,
  TC_TARGET_IS_CONST = 1 << 1,
  TC_IS_PRIVATE = 1 << 2, /* a struct that is defined outside headers */
  TC_IS_NAMED_BY_TYPEDEF = 1 << 3,
};

struct tc_type {
  uint64_t size;
  uint16_t kind;
  uint16_t flags;
  uint32_t member_count;
  tc_reference name;
  tc_reference target;
  tc_reference members;
};

enum tc_member_flag {
  TC_MEMBER_IGNORED = 1 << 0,
  TC_MEMBER_INDIRECT = 1 << 1, /* a parameter whose slot holds the address of its value */
  TC_MEMBER_IS_KEY = 1 << 2,   /* of a node that `twincall check` makes for the project to link */
  TC_MEMBER_IS_COUNT = 1 << 3, /* an out-parameter that is named like a length */
  TC_MEMBER_MAY_OVERLAP = 1 << 4,     /* a parameter, with the other that has this flag */
  TC_MEMBER_HAS_DESCRIPTORS = 1 << 5, /* a parameter that a public constant fits */
};

struct tc_member {
  int64_t position; /* in bits, from the start of the struct or argument frame; an enum's value */
  tc_reference name;
  tc_reference type;
  tc_reference spelling; /* of its type, as its declaration has it */
  uint16_t bit_width;    /* 0 unless it is a bit-field */
  uint16_t flags;

  /* How `twincall check` gives it a value; see worker/plan.h. */
  uint16_t uses;
  uint16_t length; /* one more than the index of the member that says how long it is; or 0 */
  uint8_t role;
  uint8_t variety; /* the kind of an object, or the style of a callback */
};

static inline const void *tc_follow(const tc_reference *reference) {
  return *reference ? (const char *)reference + *reference : NULL;
}

static inline const char *tc_name_at(const tc_reference *reference) {
  return *reference ? tc_follow(reference) : "";
}

/* Not strcmp: in a worker, libFuzzer would take the names for words that inputs should have. */
static inline bool tc_is_same_name(const char *one, const char *other) {
  while (one != other && *one && *one == *other)
    one++, other++;
  return *one == *other;
}

static inline const struct tc_type *tc_target_of(const struct tc_type *type) {
  return tc_follow(&type->target);
}

static inline const struct tc_member *tc_members_of(const struct tc_type *type) {
  return tc_follow(&type->members);
}

static inline const struct tc_type *tc_type_of(const struct tc_member *member) {
  return tc_follow(&member->type);
}

static inline bool tc_has_layout(const struct tc_type *type) {
  return type && type->kind != TC_OPAQUE && type->kind != TC_FUNCTION && type->size > 0;
}

static inline bool tc_is_integer(const struct tc_type *type) {
  return type->kind == TC_BOOL || type->kind == TC_CHAR || type->kind == TC_SIGNED ||
         type->kind == TC_UNSIGNED || type->kind == TC_ENUM;
}

static inline bool tc_is_signed(const struct tc_type *type) {
  if (type->kind == TC_ENUM)
    return !tc_target_of(type) || tc_is_signed(tc_target_of(type));
  return type->kind == TC_SIGNED || type->kind == TC_CHAR;
}

/* What a void pointer leads to, which has no type, counts as bytes too. */
static inline bool tc_is_byte(const struct tc_type *type) {
  return !type || (type->size == 1 &&
                   (type->kind == TC_CHAR || type->kind == TC_SIGNED || type->kind == TC_UNSIGNED));
}

const struct tc_member *tc_member_named(const struct tc_type *type, const char *name);

/* The old struct's member that stands for the new one's at `index`, or NULL. */
const struct tc_member *tc_counterpart_of(const struct tc_type *old_type,
                                          const struct tc_type *new_type, uint32_t index);

/* A struct that ends in an array of at most one element, which may run on to the end of its block.
 */
bool tc_has_open_end(const struct tc_type *type);

/* The bytes that a member takes up in a struct that has `room` bytes. */
size_t tc_room_of_member(const struct tc_type *type, uint32_t index, size_t room);

/* Can code written for one type use memory that was laid out for the other? */
enum tc_fit {
  TC_FITS,
  TC_FITS_RENAMED, /* same shape, but a field has another name and so perhaps another meaning */
  TC_DOES_NOT_FIT,
};

enum tc_depth { TC_SHALLOW, TC_THROUGH_POINTERS };

enum tc_fit tc_type_fit(const struct tc_type *old_type, const struct tc_type *new_type,
                        enum tc_depth depth);

/* Whether the same bits stand for another value now: a number has another sign, or an enumerator
 * or a field has another's place. It follows no pointer to a struct. Either type may be NULL. */
bool tc_has_other_meaning(const struct tc_type *old_type, const struct tc_type *new_type);
bool tc_member_has_other_meaning(const struct tc_type *old_type, const struct tc_type *new_type,
                                 uint32_t index);

#endif
