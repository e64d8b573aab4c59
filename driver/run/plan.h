/* What the plugin needs to know of the patch, and the options that it builds into the programs. */
#ifndef TWINCALL_RUN_PLAN_H
#define TWINCALL_RUN_PLAN_H

#include "subject/subject.h"

/* `constants` has the extern constants that are known to have changed as its keys. */
bool plan_write(const Subject *subject, json_t *constants, GError **error);

/* For the runtime, in the form of TWINCALL_OPTIONS. */
char *plan_runtime_options(const Subject *subject);

#endif
