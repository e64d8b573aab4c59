/* The candidates: every source that could be compiled, whether from a build, FILE... or the
 * tree. */
#ifndef TWINCALL_SUBJECT_CANDIDATES_H
#define TWINCALL_SUBJECT_CANDIDATES_H

#include "subject/subject.h"

/* One unit for each file, whose flags end in `user_flags`. */
bool find_candidates(Subject *subject, const GPtrArray *user_flags,
                     GPtrArray *const candidates[SIDE_COUNT], GError **error);

#endif
