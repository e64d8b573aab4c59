/* Groups singles (see finding.h) into findings. Singles that the same edits explain become the
 * variants of one finding. */
#ifndef TWINCALL_MODEL_GROUPING_H
#define TWINCALL_MODEL_GROUPING_H

#include "model/finding.h"

/* A single that has an id keeps it. Any other joins a finding whose edits are a subset of its own,
 * the one with the fewest edits, or else starts a new finding. A single that adds no target, place
 * or way to its finding is left out. */
GPtrArray *findings_group(const GPtrArray *singles);

/* The finding that a single without an id would join, or NULL. */
const Finding *findings_find_cause(const GPtrArray *findings, const Finding *single);

/* Whether the single has a target, a place or a way that the finding lacks and has room for. */
bool finding_would_learn(const Finding *finding, const Finding *single);

#endif
