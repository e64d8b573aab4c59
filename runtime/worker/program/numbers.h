/* Numbers and enumerators in the text form of a program. */
#ifndef TWINCALL_NUMBERS_H
#define TWINCALL_NUMBERS_H

#include "syntax.h"
#include "worker/input/input.h"

/* The size and the bytes of a number as an input stores it. A long double is stored as a double. */
size_t tc_size_of_number(const struct tc_type *type);
void tc_bytes_of_number(const struct tc_value *value, uint8_t bytes[static TC_SCALAR_BYTES]);

void tc_spell_number(struct tc_text *text, const struct tc_value *value);

/* False if the node is no value of the type. With `keeps_sign`, a value that would wrap is refused
 * too, such as -1 for an unsigned type or 200 for a signed char. */
bool tc_read_number(const struct tc_node *node, const struct tc_type *type, bool keeps_sign,
                    uint8_t bytes[static TC_SCALAR_BYTES]);

#endif
