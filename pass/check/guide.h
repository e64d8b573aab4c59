/* Makes the tc_guide of a worker. */
#ifndef TWINCALL_CHECK_GUIDE_H
#define TWINCALL_CHECK_GUIDE_H

#include "check.h"

#define WAYPOINT_COUNTERS "twincall.probes.passes"
#include "worker/guide.h"

/* guide.c. Call it after add_probes, and before any instrumentation that adds branches or calls. */
LLVMValueRef add_guide(struct check *check, LLVMValueRef probes, uint64_t probe_count);

/* states.c: maps each instruction that sets a state to the blocks that run in that state.
 * `definitions` maps a function to the symbol that defines it. */
GHashTable *find_enabled_blocks(const GPtrArray *functions, GHashTable *definitions);

/* constants.c: the contents of tc_guide's `keywords` and `limits`. */
GArray *collect_keywords(const struct check *check);
GArray *collect_limits(const struct check *check);

#endif
