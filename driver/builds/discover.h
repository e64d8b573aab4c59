/* Learns how each side is compiled: from -p or --build or, with no hint, from the build that the
 * project has. */
#ifndef TWINCALL_BUILDS_DISCOVER_H
#define TWINCALL_BUILDS_DISCOVER_H

#include "subject/subject.h"

/* Fills in the subject's `sources`, and gives its revisions their generated files. It adds no
 * entries if there is no build that can be used. */
bool builds_discover(Subject *subject, GError **error);

#endif
