/* Reads the arguments that a side hands to a callback. */
#ifndef TWINCALL_WORKER_HANDED_VALUES_H
#define TWINCALL_WORKER_HANDED_VALUES_H

#include "judge.h"

enum { TC_LONGEST_HANDED = 1 << 16 };

size_t tc_readable_length(struct tc_sides *sides, const uint8_t *bytes, size_t most,
                          bool is_string);

/* Returns a hash of the call, and prints it if `text` is not NULL. */
uint64_t tc_describe_callback(struct tc_judge *judge, struct tc_text *text, const char *name,
                              const struct tc_type *signature, const uint8_t *frame);

#endif
