/* An acceptance covers only the variants that were shown. Which those are in this build is learnt
 * by replaying its witnesses, once, when a difference first meets it. */
#ifndef TWINCALL_SEARCH_ACCEPTED_WAYS_H
#define TWINCALL_SEARCH_ACCEPTED_WAYS_H

#include "model/acceptance.h"
#include "subject/subject.h"

/* A table for accepted_ways_cover to remember in. */
GHashTable *accepted_ways_new(void);

/* For a single at a place that the acceptance holds for. */
bool accepted_ways_cover(GHashTable *known, const Subject *subject, const Acceptance *acceptance,
                         const Finding *single);

#endif
