/* Counts what became of each target's calls, and tells the user: on stderr and in the log. */
#ifndef TWINCALL_REPORT_H
#define TWINCALL_REPORT_H

#include "compare/walk.h"
#include "stack_trace.h"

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

/* summary.c */
extern TC_HIDDEN const char *tc_obstacle; /* why no call of this program can be compared, or NULL */
void tc_obstruct(const char *reason);     /* ends a worker, which has no program to let go on */
struct tc_tally *tc_tally_for(const struct tc_target *target); /* NULL if there is no memory */
void tc_count_inconclusive(struct tc_tally *tally, const char *reason);
void tc_print_tally_json(struct tc_text *text, const struct tc_tally *tally,
                         const char *reason); /* members only */
void tc_settle_targets(void);                 /* looks at the call graph while it is still there */
void tc_read_options(const char *text);       /* a mistake ends the process */
void tc_write_summary(void);
void tc_halt_if_diverged(void);
_Noreturn void tc_die(const char *message);

struct tc_finding {
  const struct tc_target *target;
  const struct tc_difference *difference;
  const char *call;
  struct tc_trace origin[TC_SIDES]; /* where each side wrote the place, or did the deed */
};

/* report.c */
uint64_t tc_key_of_finding(const char *target, enum tc_kind kind, uint64_t identity);

/* Leaves the object open, for further members. */
void tc_print_finding_json(struct tc_text *text, uint32_t id, const char *target,
                           const struct tc_difference *difference, const char *witness,
                           const char *file, unsigned line);
bool tc_is_known_finding(const struct tc_tally *tally, enum tc_kind kind, uint64_t identity);
void tc_report(const struct tc_finding *finding);
void tc_forget_findings(void);

/* output.c */
enum tc_style { TC_PLAIN_TEXT, TC_BOLD, TC_RED, TC_GREEN, TC_YELLOW };
const char *tc_style(enum tc_style style); /* "" unless stderr is a terminal that wants colour */
void tc_say(const struct tc_text *text);
int tc_log(const struct tc_text *line); /* 0, or the errno of the failure */

#endif
