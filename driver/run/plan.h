/* What the plugin needs to know of the patch, and the options that it builds into the programs. */
#ifndef TWINCALL_RUN_PLAN_H
#define TWINCALL_RUN_PLAN_H

#include "subject/subject.h"

/* `constants` names the extern constants that are known to have changed. */
bool plan_write(const Subject *subject, const GPtrArray *constants, GError **error);

/* For the runtime, in the form of TWINCALL_OPTIONS. */
char *plan_runtime_options(const Subject *subject);

#endif
