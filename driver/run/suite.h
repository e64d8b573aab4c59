/* Runs the user's test command in the shadow build. Its output goes to our stderr as it comes. */
#ifndef TWINCALL_RUN_SUITE_H
#define TWINCALL_RUN_SUITE_H

#include "run/build.h"

/* Fails before anything is built if the command is a name that PATH does not have. */
bool suite_verify(const Options *options, GError **error);

/* Is called again and again while the command runs, and once after it. */
typedef void SuiteWatcher(void *data, double seconds);

/* A command that fails, hangs or is interrupted becomes a gap. Only one that cannot start is an
 * error. */
bool suite_run(Subject *subject, const Build *build, SuiteWatcher *watch, void *data,
               GError **error);

#endif
