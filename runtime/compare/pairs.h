/* What walk.c and pairs.c share. */
#ifndef TWINCALL_PAIRS_H
#define TWINCALL_PAIRS_H

#include "walk.h"

enum { TC_VALUE_TEXT = 256, TC_PATH_TEXT = 512 };

/* A block of each side that stand for each other. */
struct tc_pair {
  struct tc_region block[TC_SIDES];
  size_t size;      /* the smaller one; the rest is spare capacity */
  uint8_t *covered; /* a bit for each byte that a type has accounted for */
  /* The pointer that leads furthest forward, and so says most about the rest of the block. */
  size_t offset;
  const struct tc_type *type[TC_SIDES];
  const struct tc_path *path;
};

/* Whether two pointers are equal so far; what they lead to is queued. */
bool tc_pointers_agree(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                       const struct tc_type *const pointee[TC_SIDES], const struct tc_path *path);

/* For a word of unknown type: whether both values are pointers of a kind that may differ. If so, a
 * tag that both carry in their top bits is taken off. */
bool tc_are_movable_pointers(struct tc_walk *walk, uintptr_t value[TC_SIDES]);

enum tc_bytes_kind {
  TC_RAW_BYTES,     /* of unknown type; the path is a pointer to them */
  TC_OBJECT_BYTES,  /* the path is a union, or another object without parts to name */
  TC_BYTE_ARRAY,    /* the path is the array */
  TC_POINTED_BYTES, /* the path is a pointer to char */
};
void tc_compare_bytes(struct tc_walk *walk, const struct tc_subject *subject,
                      enum tc_bytes_kind kind, int64_t first_index);

#endif
