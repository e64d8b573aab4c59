/* Has the plugin join the bitcode of both sides, and links the worker. */
#ifndef TWINCALL_COMPILE_LINK_H
#define TWINCALL_COMPILE_LINK_H

#include "subject/subject.h"

/* Sets the subject's analysis, and its worker if there is anything to run. */
bool link_worker(Subject *subject, GError **error);

#endif
