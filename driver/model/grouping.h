/* One cause, one finding: singles that the same edits explain become the variants of a finding. */
#ifndef TWINCALL_MODEL_GROUPING_H
#define TWINCALL_MODEL_GROUPING_H

#include "model/finding.h"

/* Singles that have an id keep it. Each other joins the finding with the fewest edits that are all
 * among its own, or starts one. Those that add nothing to their finding are left out. */
GPtrArray *findings_group(const GPtrArray *singles);

/* The finding that a single without an id would join, or NULL. */
const Finding *findings_find_cause(const GPtrArray *findings, const Finding *single);

/* Whether the single has a target, a place or a way that the finding lacks and has room for. */
bool finding_would_learn(const Finding *finding, const Finding *single);

#endif
