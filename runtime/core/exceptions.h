/* C++ exceptions that a side throws, catches or lets out. */
#ifndef TWINCALL_EXCEPTIONS_H
#define TWINCALL_EXCEPTIONS_H

#include "thread.h"

enum { TC_EXCEPTION_HEADER = 128 }; /* bytes before the thrown object in its heap block */

tc_code *tc_exception_model(const char *name);
void tc_expect_exceptions(struct tc_thread *thread); /* before a replay may throw one */
void tc_forget_exceptions(struct tc_thread *thread); /* those that a replay left in flight */

#endif
