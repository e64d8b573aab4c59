/* What the plugin prepares, besides the callables, for the worker to stand in for a caller. */
#ifndef TWINCALL_SUPPLIES_H
#define TWINCALL_SUPPLIES_H

#include "abi.h"

/* A reading is the type in which a `va_arg` takes an argument. These ones come first in
 * `tc_supplies.readings`. */
enum tc_plain_reading {
  TC_READS_INT,
  TC_READS_LONG,
  TC_READS_DOUBLE,
  TC_READS_STRING,
  TC_READS_ONLY_NULL, /* a pointer to what cannot be generated, or is never looked at */
  TC_PLAIN_READINGS,
};
enum { TC_READS_UNKNOWN = UINT16_MAX };

enum { TC_MOST_SUPPLIED = 8 };

/* A public constant of the project that is meant to be passed by address, such as `sha256_desc`. */
struct tc_descriptor {
  const char *name;
  const char *type_name;
  const void *address[TC_SIDES];
};

struct tc_supplies {
  const struct tc_type *const *readings; /* each is a signature with one parameter */
  const struct tc_descriptor *descriptors;
  uint64_t descriptor_count;
  /* A member for each function that the project leaves to its user to define; or NULL. */
  const struct tc_type *functions;
};

#pragma GCC visibility push(default)

extern const struct tc_supplies __twincall_supplies;

/* Called before `va_arg` loads from the slot, and before libc's printf gets the list. */
void __twincall_va_arg(uint64_t *slot, uint64_t reading);
void __twincall_va_printf(const char *format, const void *list);

/* The generated callback that stands in for a member of `functions`. */
tc_code *__twincall_supplied(uint64_t index);

#pragma GCC visibility pop

static inline const struct tc_member *tc_reading(unsigned index) {
  return tc_members_of(__twincall_supplies.readings[index]);
}

#endif
