/* A build may compile one file several times, with other flags. */
#ifndef TWINCALL_CONFIGURATIONS_ENTRIES_H
#define TWINCALL_CONFIGURATIONS_ENTRIES_H

#include "subject/subject.h"

/* Adds a Configuration for each other entry of a file, if the patch affects it and it gives
 * different code. */
bool entries_find_configurations(const Subject *subject, GPtrArray *configurations, GError **error);

#endif
