/* All that could be compiled, from wherever the options say that the sources are. */
#ifndef TWINCALL_SOURCES_CANDIDATES_H
#define TWINCALL_SOURCES_CANDIDATES_H

#include "subject.h"

/* Each unit's flags end in `user_flags`. */
bool find_candidates(Subject *subject, const GPtrArray *user_flags,
                     GPtrArray *const candidates[SIDE_COUNT], GError **error);

/* Whether a build system gave the flags, so that none need guessing. */
bool sources_come_from_build(const Options *options);

#endif
