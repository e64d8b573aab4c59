/* Prints an input in the text form of a program, which means the same calls in any build. */
#ifndef TWINCALL_PRINT_H
#define TWINCALL_PRINT_H

#include "worker/calls/calls.h"

/* Prints the calls up to `last_call`. `stock` comes from running them, and says which objects they
 * got. */
void tc_print_program(struct tc_text *text, struct tc_input input, size_t last_call,
                      const struct tc_stock *stock);

/* tail.c: each prints what comes after the other arguments or settings. */
void tc_spell_tail(struct tc_text *text, const struct tc_decoded *decoded);
void tc_spell_inner_call(struct tc_text *text, const struct tc_inner_call *inner);

/* circumstances.c: after the tail. `has_failure` is whether the input's failure is this call's. */
void tc_spell_circumstances(struct tc_text *text, const struct tc_decoded *decoded,
                            bool has_failure);

/* patterns.c */
void tc_print_pattern(struct tc_text *text, const struct tc_pattern *pattern);

#endif
