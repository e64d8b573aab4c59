/* Numbers and enumerators in the text form of a program. */
#ifndef TWINCALL_NUMBERS_H
#define TWINCALL_NUMBERS_H

#include "syntax.h"
#include "worker/input/input.h"

/* What an input holds for a number of this type: a long double is given as a double. */
size_t tc_size_of_number(const struct tc_type *type);
void tc_bytes_of_number(const struct tc_value *value, uint8_t bytes[static TC_SCALAR_BYTES]);

void tc_spell_number(struct tc_text *text, const struct tc_value *value);

/* False if the node is no value of the type. With `keeps_sign`, neither is -1 of an unsigned type,
 * nor 200 of a signed char. */
bool tc_read_number(const struct tc_node *node, const struct tc_type *type, bool keeps_sign,
                    uint8_t bytes[static TC_SCALAR_BYTES]);

#endif
