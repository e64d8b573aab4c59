/* Stops the programs that a build has made, and that then run for too long. A default target may
 * run the tests, and the patch may make one of them hang. */
#ifndef TWINCALL_BUILDS_WATCHDOG_H
#define TWINCALL_BUILDS_WATCHDOG_H

#include "support/process.h"

typedef struct {
  const char *folder; /* our scratch folder: only programs within it are watched */
  double seconds_for_each;
  double seconds_in_all;
  bool has_stopped_program;
  bool has_stopped_build;
} Watchdog;

/* Waits for the build. Fails if the user interrupts. */
bool watchdog_wait(Watchdog *watchdog, Process *build, GError **error);

#endif
