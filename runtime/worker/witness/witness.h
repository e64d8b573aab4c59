/* Prints the input that has just run as C. */
#ifndef TWINCALL_WORKER_WITNESS_H
#define TWINCALL_WORKER_WITNESS_H

#include "worker/calls/calls.h"

void tc_print_calls(struct tc_caller *caller, struct tc_text *text, struct tc_input input);
/* Where in that text the last call begins. It runs to the semicolon that ends the text. */
size_t tc_start_of_last_call(void);
void tc_print_harness_call(struct tc_text *text, struct tc_input input);
/* What the calls need at file scope. With `logs`, the callbacks keep what they are handed. */
void tc_print_prelude(struct tc_caller *caller, struct tc_text *text, bool logs);

size_t tc_number_of_call(const struct tc_caller *caller,
                         size_t call); /* among those that were made, from 1 */
/* `place` counts all the arguments of the call, from 0. */
void tc_print_name_of_extra(struct tc_text *text, size_t place, size_t number_of_call);
void tc_print_object_name(const struct tc_caller *caller, struct tc_text *text, int index);

#endif
