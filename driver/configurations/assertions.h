/* A release build drops an assert with its side effects, and a debug build stops at one. */
#ifndef TWINCALL_CONFIGURATIONS_ASSERTIONS_H
#define TWINCALL_CONFIGURATIONS_ASSERTIONS_H

#include "subject.h"

/* If the patch changes an assertion: the configuration with NDEBUG the other way. Else NULL. */
Configuration *assertions_configuration(const Subject *subject);

#endif
