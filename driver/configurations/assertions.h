/* A changed assertion is checked with and without NDEBUG: a release build drops an assert with its
 * side effects, and a debug build aborts if it fails. */
#ifndef TWINCALL_CONFIGURATIONS_ASSERTIONS_H
#define TWINCALL_CONFIGURATIONS_ASSERTIONS_H

#include "subject/subject.h"

/* Adds the Configuration with NDEBUG the other way, if the patch changes an assertion. */
bool assertions_find_configuration(const Subject *subject, GPtrArray *configurations,
                                   GError **error);

#endif
