/* What the files behind walk.h share. */
#ifndef TWINCALL_PAIRS_H
#define TWINCALL_PAIRS_H

#include "walk.h"

enum { TC_VALUE_TEXT = 256, TC_PATH_TEXT = 512 };

/* An old and a new block that the same pointer leads to. */
struct tc_pair {
  struct tc_region block[TC_SIDES];
  ptrdiff_t shift;  /* by which the new header is longer; `block` leaves that surplus out */
  size_t size;      /* the smaller one; the rest is spare capacity */
  uint8_t *covered; /* a bit for each byte that a type has accounted for */
  size_t lowest;    /* offset that any pointer leads to */
  /* The typed pointer nearest to the start of the block. The rest is taken to have its type. */
  size_t offset;
  const struct tc_type *type[TC_SIDES];
  const struct tc_path *path;
};

/* walk.c */

uintptr_t tc_word_in(const uint8_t *bytes);
bool tc_any_set(const uint8_t *bytes, size_t size);
bool tc_was_only_carried(struct tc_walk *walk, uintptr_t old_address, bool is_zero);
void tc_compare_pointers(struct tc_walk *walk, const struct tc_path *path,
                         const struct tc_type *type, const uintptr_t at[TC_SIDES],
                         const uintptr_t value[TC_SIDES],
                         const struct tc_type *const pointee[TC_SIDES]);

/* pairs.c */

bool tc_is_covered(const struct tc_pair *pair, size_t offset);
size_t tc_end_of_run(const struct tc_pair *pair, size_t offset,
                     bool is_covered); /* of such bytes */
void tc_cover(struct tc_pair *pair, size_t offset, size_t size);

/* The length of the old side's string with its terminator, or `room` if it has none. */
size_t tc_length_of_string(struct tc_walk *walk, uintptr_t address, size_t room);

static inline bool tc_is_char(const struct tc_type *type) {
  return type && type->kind == TC_CHAR;
}

/* Whether two pointers are equal so far; what they lead to is queued. */
bool tc_pointers_agree(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                       const struct tc_type *const pointee[TC_SIDES], const struct tc_path *path);

/* For a word of unknown type: whether both values point into blocks, variables or functions, whose
 * addresses may differ between the sides. If so, a tag in the top bits of both is taken off. */
bool tc_are_movable_pointers(struct tc_walk *walk, uintptr_t value[TC_SIDES]);

/* extents.c: the rest of two blocks, once no pointer says any more about them. */

void tc_extend(struct tc_walk *walk, struct tc_pair *pair);
void tc_compare_remainder(struct tc_walk *walk, struct tc_pair *pair);

/* bytes.c */

enum tc_bytes_kind {
  TC_RAW_BYTES,     /* of unknown type; the path is a pointer to them */
  TC_OBJECT_BYTES,  /* the path is a union, or another object without parts to name */
  TC_BYTE_ARRAY,    /* the path is the array */
  TC_POINTED_BYTES, /* the path is a pointer to char */
};
void tc_compare_bytes(struct tc_walk *walk, const struct tc_subject *subject,
                      enum tc_bytes_kind kind, int64_t first_index);

#endif
