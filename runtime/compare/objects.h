/* Prints what a pointer leads to by its type and the fields that say most about it. */
#ifndef TWINCALL_OBJECTS_H
#define TWINCALL_OBJECTS_H

#include "support/text.h"
#include "world.h"

struct tc_pointee {
  enum tc_side side;
  uintptr_t address;
  const struct tc_type *type;
  size_t room; /* to the end of its block; 0 if that is not known */
};

/* Such as `struct node {.key = 3, .name = "a", ...}` or `int[3] {1, 2, 3}`. Fields that tell it
 * from `other`, whose address may be 0, are chosen first; then strings, then what is not zero. */
void tc_print_object(struct tc_text *text, struct tc_world *world, const struct tc_pointee *object,
                     const struct tc_pointee *other);

#endif
