/* Finds the parts of a patch that never became bitcode, about which the plugin can say nothing. */
#ifndef TWINCALL_COMPILE_UNSEEN_H
#define TWINCALL_COMPILE_UNSEEN_H

#include "subject/subject.h"

/* Adds gaps and notes for files that no configuration compiled, and for public macros whose change
 * no compiled code shows. */
void find_unseen_changes(Subject *subject);

#endif
