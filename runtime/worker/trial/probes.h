/* Which changed code ran in calls that were compared, and which in calls that could not be
 * followed to their end. */
#ifndef TWINCALL_PROBES_H
#define TWINCALL_PROBES_H

#include "support/text.h"
#include "worker/sides/sides.h"

/* Both record the probes of the latest call: as compared, or as lost because the old side gave
 * up. */
void tc_credit_probes(const struct tc_sides *sides, bool differs_in_private);
void tc_lose_probes(const struct tc_sides *sides);

/* Three members of the `progress` event, each followed by a comma. */
void tc_print_fate_of_probes(struct tc_text *line);
size_t tc_room_for_fate_of_probes(void);

#endif
