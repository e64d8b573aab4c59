/* The text form of a launch. docs/programs.md describes it. */
#ifndef TWINCALL_PROGRAM_LAUNCHES_H
#define TWINCALL_PROGRAM_LAUNCHES_H

#include "syntax.h"
#include "worker/input/launch.h"

void tc_print_launch_program(struct tc_text *text, struct tc_input input);

bool tc_is_launch_program(const struct tc_node *program);

/* The input lasts until the next call. False, and says why, if the program does not fit. */
bool tc_encode_launch_program(const struct tc_node *program, struct tc_input *input,
                              struct tc_text *why);

#endif
