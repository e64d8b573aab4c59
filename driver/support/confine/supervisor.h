/* Answers the system calls that neither Landlock nor a filter can judge. A confined process may
 * change the mode and times of a file only where it may write, and signal only its own group. */
#ifndef TWINCALL_SUPPORT_CONFINE_SUPERVISOR_H
#define TWINCALL_SUPPORT_CONFINE_SUPERVISOR_H

#include "support/confine/confinement.h"

#include <sys/types.h>

typedef struct {
  int requests; /* from confinement_enter */
  pid_t group;
  const Confinement *confinement;
} Supervisor;

/* Answers one request. Call it when `requests` is readable; the child's call blocks until then. */
void supervisor_answer(const Supervisor *supervisor);

#endif
