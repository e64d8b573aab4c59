/* The memory of both sides after a call, as the comparison sees it. */
#ifndef TWINCALL_WORLD_H
#define TWINCALL_WORLD_H

#include "abi.h"

/* The bits of a pointer that hold its address. A program may keep a tag in the others. */
#define TC_ADDRESS_BITS (((uintptr_t)1 << 47) - 1)

enum { TC_LOWEST_ADDRESS = 1 << 16 };

struct tc_sample {
  uint8_t bytes[TC_LINE];
  uint8_t unknown[TC_LINE]; /* the bits that this side left uninitialised */
};

enum tc_region_kind {
  TC_ELSEWHERE, /* memory that both sides share, or no memory at all */
  TC_FRESH,     /* a block that this side allocated and still holds */
  TC_OUTLIVED,  /* an older block that only the other side freed */
  TC_DEAD,      /* freed memory or a finished stack frame */
  TC_NAMED,     /* a variable that both revisions have */
  TC_PRIVATE,   /* a literal, or a variable of this revision alone */
};

struct tc_region {
  enum tc_region_kind kind;
  uintptr_t start;
  size_t size;    /* 0 if it is not known */
  size_t carried; /* the leading bytes that realloc copied into it */
  const char *name;
  uint64_t identity; /* equal on both sides for the same variable */
};

struct tc_placed_global;
struct tc_region tc_region_of_global(const struct tc_placed_global *placed, bool is_in_both);

struct tc_world {
  /* At most TC_LINE bytes of one object. Bytes that cannot be read are unknown. */
  void (*read)(struct tc_world *world, enum tc_side side, uintptr_t address, size_t size,
               struct tc_sample *sample);
  /* `thorough` also tells literals from shared memory, which takes longer. */
  struct tc_region (*region_of)(struct tc_world *world, enum tc_side side, uintptr_t address,
                                bool thorough);
  /* Called when there is no memory. It does not return. */
  void (*fail)(struct tc_world *world);
};

#endif
