/* Counts what became of the calls of one target. */
#ifndef TWINCALL_TALLY_H
#define TWINCALL_TALLY_H

#include "support/memory.h"

#include <sys/single_threaded.h>

enum tc_counter {
  TC_ALL_CALLS,
  TC_COMPARED_CALLS,
  TC_INCONCLUSIVE_CALLS,
  TC_FIXED_FAULTS,
  TC_PREEXISTING_FAULTS,
  TC_DROPPED_CALLS,
  TC_UNCHANGED_CALLS, /* met no change, so the old side was not run */
  TC_COUNTERS,
};

enum { TC_TALLY_TEXT = 512 };

/* It outlives its target, whose shared object may be unloaded before the summary is due. */
struct tc_tally {
  uint64_t counts[TC_COUNTERS];
  uint64_t logged[TC_COUNTERS]; /* what `twincall run` has been told */
  _Atomic uint64_t hangs;
  _Atomic uint64_t longest_replay; /* nanoseconds */
  uint64_t findings;
  struct tc_tally *next;
  const char *name;
  uint64_t place;             /* a hash of the file and line, to tell apart statics of one name */
  char reason[TC_TALLY_TEXT]; /* of the first inconclusive call */
  char unexercised[TC_TALLY_TEXT]; /* why it is inconclusive whatever its calls showed */
};

/* Returns the count before. */
static inline uint64_t tc_count(struct tc_tally *tally, enum tc_counter counter) {
  if (LIKELY(__libc_single_threaded))
    return tally->counts[counter]++;
  return __atomic_fetch_add(&tally->counts[counter], 1, __ATOMIC_RELAXED);
}

#endif
