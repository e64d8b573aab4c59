/* Decides whether two numbers are the same, and prints values for people. */
#ifndef TWINCALL_VALUES_H
#define TWINCALL_VALUES_H

#include "support/options.h"
#include "world.h"

long double tc_float_at(const void *bytes, size_t size);
bool tc_floats_agree(const void *old, const void *new, size_t size,
                     const struct tc_tolerance *tolerance);

/* For bool, integer, enum and floating types; `bits` is the width of an integer. */
long double tc_number_at(const void *bytes, const struct tc_type *type, unsigned bits);
void tc_print_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                     unsigned bits);

void tc_print_pointer(struct tc_text *text, struct tc_world *world, enum tc_side side,
                      uintptr_t value, const struct tc_type *pointee);

/* Any value in brief: structs and arrays are cut short, and only strings are followed. */
void tc_print_value(struct tc_text *text, struct tc_world *world, enum tc_side side,
                    uintptr_t address, const struct tc_type *type);

/* Moves a bit-field, or a whole scalar, to the start of the sample. */
struct tc_sample tc_read_scalar(struct tc_world *world, enum tc_side side, uintptr_t address,
                                const struct tc_type *type, const struct tc_member *bit_field);

#endif
