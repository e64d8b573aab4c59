/* All that could be compiled, from wherever the sources come. */
#ifndef TWINCALL_SOURCES_CANDIDATES_H
#define TWINCALL_SOURCES_CANDIDATES_H

#include "subject.h"

/* One unit for each file, whose flags end in `user_flags`. */
bool find_candidates(Subject *subject, const GPtrArray *user_flags,
                     GPtrArray *const candidates[SIDE_COUNT], GError **error);

#endif
