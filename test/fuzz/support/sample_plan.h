/* Stands in for the plugin and the rest of the worker: a plan whose functions take every kind of
 * parameter, for the real decoder and encoder to work on. */
#ifndef TWINCALL_SAMPLE_PLAN_H
#define TWINCALL_SAMPLE_PLAN_H

#include "worker/input/input.h"

enum { SAMPLE_CALLABLE_COUNT = 14 };

char *sample_print(struct tc_input input);

/* Returns why the program does not fit, or NULL. */
const char *sample_encode(const char *text, size_t size, struct tc_sequence *encoded);

/* Printing the input, encoding the text and printing that must give the same text. */
void sample_require_round_trip(struct tc_input input);

#endif
