/* What the owner of a walk is asked about each value that differs, before it is described. */
#ifndef TWINCALL_SPOTS_H
#define TWINCALL_SPOTS_H

#include "abi.h"
#include "path.h"

struct tc_spot {
  enum tc_kind kind;
  uint64_t identity;
  bool is_private;
  uint64_t position;  /* unlike the identity, it tells elements, nodes and bytes apart */
  uint64_t old_value; /* or a hash of it */
  bool is_address;
  bool has_value; /* otherwise it is an event, such as a leak, that only the new side can have */
  uint32_t way;   /* a number for the classes of the two values, such as zero and negative */
};

enum tc_interest {
  TC_UNWANTED,
  TC_WANTED,
  TC_EXCUSED, /* it is no difference, so the bytes after it are still compared */
};

static inline struct tc_spot tc_spot_at(const struct tc_path *path, uint64_t old_value,
                                        uint32_t way) {
  return (struct tc_spot){path->kind, path->identity,    path->is_private, path->position,
                          old_value,  .has_value = true, .way = way};
}

uint32_t tc_way_of_numbers(const struct tc_type *const type[TC_SIDES],
                           const long double number[TC_SIDES]);

/* For what may be missing or may have ended: a pointer, a string, a stream, a series of calls. */
static inline uint32_t tc_way_of_presence(bool is_in_old, bool is_in_new) {
  return 2 * is_in_old + is_in_new;
}

enum { TC_WAY_OF_UNSET = 4 };

#endif
