/* Makes the tc_guide of a worker. */
#ifndef TWINCALL_CHECK_GUIDE_H
#define TWINCALL_CHECK_GUIDE_H

#include "check.h"

#define WAYPOINT_COUNTERS "twincall.probes.passes"
#include "worker/guide.h"

/* guide.c: once the probes are in the code, and nothing else of ours. */
LLVMValueRef add_guide(struct check *check, LLVMValueRef probes, uint64_t probe_count);

/* states.c: from an instruction that sets a state to the blocks that run in that state.
 * `definitions` leads from a function to the symbol that defines it. */
GHashTable *find_enabled_blocks(const GPtrArray *functions, GHashTable *definitions);

/* constants.c: the fields of these names. */
GArray *collect_keywords(const struct check *check);
GArray *collect_limits(const struct check *check);

#endif
