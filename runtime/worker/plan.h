/* What the plugin tells the worker of `twincall check`, on top of abi.h. */
#ifndef TWINCALL_PLAN_H
#define TWINCALL_PLAN_H

#include "abi.h"

enum { TC_FRAME_BYTES = 512, TC_MOST_PARAMETERS = 24, TC_LARGEST_OBJECT = 1 << 16 };

enum tc_callable_flag {
  TC_IS_TARGET = 1 << 0, /* otherwise it only sets up state */
  TC_HAS_STATE = 1 << 1, /* it reaches a variable, so earlier calls matter */
  TC_IS_STRICT = 1 << 2, /* named or marked, so private state counts too */
};

struct tc_callable_side {
  tc_thunk *run;
  const struct tc_type *signature;
  uint64_t result_size;
  uint64_t result_in_memory;
};

struct tc_callable {
  const char *name;
  const char *file;
  uint64_t line;
  uint64_t flags;
  struct tc_callable_side side[TC_SIDES];
};

struct tc_plan {
  const struct tc_callable *callables;
  uint64_t callable_count;
  tc_code *const *constructors[TC_SIDES]; /* then NULL */
  uint8_t *probes;                        /* each is set when its block runs */
  uint64_t probe_count;
  const uint64_t *constants; /* of the changed code */
  uint64_t constant_count;
};

extern const struct tc_plan __twincall_plan;

/* shapes.c, which the plugin shares: what the pointers among parameters and fields stand for. */

/* The member of a signature or struct that says how long the pointer at `index` is: a number, a
 * pointer to one, or a pointer to its end. -1 if there is none. */
int tc_length_of(const struct tc_type *owner, uint32_t index);
bool tc_is_dimension(const char *name); /* of a matrix, whose length it does not give alone */
bool tc_is_end_pointer(const struct tc_type *owner, uint32_t index);

/* NULL if values of the member can be generated; else the type that stands in the way. */
const struct tc_type *tc_ungenerable_part(const struct tc_type *owner, uint32_t index);

/* Whether a value that was generated for the new type can be given to the old one too. */
bool tc_can_share_values(const struct tc_type *old_type, const struct tc_type *new_type);

#endif
