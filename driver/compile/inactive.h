/* A change under an #if that is false here leaves the bitcode as it was, yet is a change. */
#ifndef TWINCALL_COMPILE_INACTIVE_H
#define TWINCALL_COMPILE_INACTIVE_H

#include "subject.h"

/* Names the first such line of each file. */
bool find_inactive_changes(Subject *subject, GError **error);

#endif
