/* C++ exceptions that a side throws, catches or lets out. */
#ifndef TWINCALL_EXCEPTIONS_H
#define TWINCALL_EXCEPTIONS_H

#include "compare/walk.h"
#include "thread.h"

tc_code *tc_exception_model(const char *name);
void tc_forget_exceptions(struct tc_thread *thread); /* those that a replay left in flight */
void tc_print_exception(struct tc_text *text, const struct tc_outcome *outcome);
void tc_compare_exceptions(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES]);

#endif
