/* Decides whether two numbers are the same, and prints values for people. */
#ifndef TWINCALL_VALUES_H
#define TWINCALL_VALUES_H

#include "support/options.h"
#include "support/text.h"
#include "world.h"

long double tc_float_at(const void *bytes, size_t size);
bool tc_floats_agree(const void *old, const void *new, size_t size,
                     const struct tc_tolerance *tolerance);

/* For bool, integer, enum and floating types; `bits` is the width of an integer. */
long double tc_number_at(const void *bytes, const struct tc_type *type, unsigned bits);
void tc_print_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                     unsigned bits);

/* By value, and enumerators by name. */
bool tc_integers_agree(const struct tc_type *const type[TC_SIDES], const void *old, const void *new,
                       const unsigned bits[TC_SIDES]);

/* The number that the same enumerator, or the same flags, have in another revision of an enum. For
 * one that it lacks, a number that names nothing there. */
uint64_t tc_enum_value_as(const struct tc_type *to, const struct tc_type *from, const void *bytes,
                          unsigned bits);

/* Only if it has a name, such as `true`, `'a'` or `READ | WRITE`; returns whether it has. */
bool tc_print_name_of_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                             unsigned bits);

/* As a C literal that has exactly this value. */
void tc_print_exact_number(struct tc_text *text, const struct tc_type *type, const void *bytes,
                           unsigned bits);
void tc_print_character(struct tc_text *text, uint8_t byte);

/* -1 if it is uninitialised or cannot be read. */
int tc_byte_at(struct tc_world *world, enum tc_side side, uintptr_t address);

struct tc_string {
  enum tc_side side;
  uintptr_t address;
  size_t room;   /* the most bytes that may be read */
  size_t marked; /* the index of a byte that must be shown */
};

/* The string that the pointer at this address leads to. */
struct tc_string tc_string_behind(struct tc_world *world, enum tc_side side, uintptr_t pointer);

/* Both print the text around the marked byte, and return that byte's column. The second prints
 * nothing and returns 0 if the string cannot be read. */
size_t tc_print_string_around(struct tc_text *text, struct tc_world *world,
                              const struct tc_string *string);
size_t tc_print_string(struct tc_text *text, struct tc_world *world,
                       const struct tc_string *string);

/* An address by the variable or the block that holds it. */
void tc_print_place(struct tc_text *text, const struct tc_region *region, uintptr_t value);
void tc_print_pointer(struct tc_text *text, struct tc_world *world, enum tc_side side,
                      uintptr_t value, const struct tc_type *pointee);

/* Any value in brief: structs and arrays are cut short, and only strings are followed. */
void tc_print_value(struct tc_text *text, struct tc_world *world, enum tc_side side,
                    uintptr_t address, const struct tc_type *type);

/* Moves a bit-field, or a whole scalar, to the start of the sample. */
struct tc_sample tc_read_scalar(struct tc_world *world, enum tc_side side, uintptr_t address,
                                const struct tc_type *type, const struct tc_member *bit_field);

#endif
