/* Finds the macros that turn a suspect on. */
#ifndef TWINCALL_CONFIGURATIONS_SOLVE_H
#define TWINCALL_CONFIGURATIONS_SOLVE_H

#include "configurations/suspects.h"

/* Sets `found` to a configuration that changes as few macros as will do. If there is none, the
 * subject gets a gap or a note that says why. */
bool solve_suspect(Subject *subject, const Suspect *suspect, Configuration **found, GError **error);

#endif
