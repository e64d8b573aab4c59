/* What the plugin tells the search about the way to the changed code. */
#ifndef TWINCALL_GUIDE_H
#define TWINCALL_GUIDE_H

#include <stdint.h>

enum { TC_LONGEST_KEYWORD = 32, TC_LONGEST_TEXT = 2 << 20 };

/* The new side's control flow and calls, as far as they lead to a probe. The first places of this
 * graph are the plan's probes. The others are waypoints: the entries of functions, and the blocks
 * that a branch chooses between. So a distance in it counts decisions. */
struct tc_guide {
  uint64_t place_count;
  uint64_t sequel_count;        /* the first waypoints: those that come soon after a changed line */
  uint8_t *passes;              /* how often each waypoint was passed, modulo 256 */
  const uint32_t *first_way_in; /* for each place and one more, an index into `ways_in` */
  const uint32_t *ways_in;      /* the predecessors of each place */
  const uint8_t *keywords;      /* each is a byte of length and its bytes; a zero ends them */
  const uint64_t *limits;       /* constants and array sizes in the code near a change */
  uint64_t limit_count;
};

#endif
