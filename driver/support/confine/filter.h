/* The system calls that a confined child may make. Landlock guards only the contents and names of
 * files; this guards the rest. */
#ifndef TWINCALL_SUPPORT_CONFINE_FILTER_H
#define TWINCALL_SUPPORT_CONFINE_FILTER_H

#include <stdbool.h>

/* Compiles the filter, which cannot be done between fork and exec. */
bool filter_prepare(void);

/* Returns the descriptor of the requests that need a Supervisor, or -1 on failure. */
int filter_install(void);

#endif
