/* Confirms, shrinks and announces the differences that an input shows. */
#ifndef TWINCALL_WORKER_FINDINGS_H
#define TWINCALL_WORKER_FINDINGS_H

#include "worker/trial/trial.h"

struct tc_examiner {
  struct tc_sides *sides;
  struct tc_caller *caller;
  struct tc_judge *judge;
  struct tc_runner *runner;
  const char *ignored_paths; /* one on each line */
  bool crashes_on_finding;   /* as an exported target does, which sends no events */
  const char *known_ids;     /* the "id/way" pairs on which an exported target does not crash */
  uint64_t budget;           /* the search's time in nanoseconds; 0 if the clock must not matter */
};

/* findings.c */
void tc_examine(const struct tc_examiner *examiner, struct tc_input input,
                enum tc_patience patience);
/* For --fixes: announces a finding unless the old side faulted and the new side ran clean. */
void tc_demand_fix(const struct tc_examiner *examiner, struct tc_input input);

/* control.c: whether the difference that the trial seeks is real, and not due to where memory lies.
 * If so, a trial with TC_KEEPS_STEADY_SPOTS reproduces it, until this is called again.
 * TC_AT_A_GLANCE takes fewer runs, and is for shrinking a witness whose control runs showed no
 * noise. */
enum tc_rigour { TC_AT_A_GLANCE, TC_IN_FULL };
bool tc_passes_control(struct tc_runner *runner, struct tc_input input, struct tc_trial trial,
                       enum tc_rigour rigour);

/* The control run for a hang: whether the old side faults once its blocks lie far apart, and so had
 * survived only because a stray access landed in another block. */
bool tc_old_side_strays(struct tc_runner *runner, struct tc_input input);

/* growth.c */
bool tc_grows_faster(struct tc_runner *runner, struct tc_input input, enum tc_patience patience);

/* Whether a suspected hang on a large input deserves higher limits. It does not if the target is
 * known to hang or to be slow, or if the new side took few more steps than the old. */
bool tc_is_worth_waiting(const struct tc_judge *judge, struct tc_variant hang);

/* For a large input on which the new side has just exceeded the quick limits. Halves it as long as
 * it still does, and examines that with higher limits. Then doubles it again while the new side
 * keeps falling further behind. */
void tc_climb_to_hang(const struct tc_examiner *examiner, struct tc_input input,
                      struct tc_variant hang);

/* ignores.c */
bool tc_is_ignored(const struct tc_examiner *examiner, const struct tc_difference *difference);

/* events.c */
void tc_announce_finding(const struct tc_examiner *examiner, const struct tc_difference *difference,
                         struct tc_input input, const struct tc_place *place);
void tc_announce_progress(const struct tc_examiner *examiner);
void tc_announce_outcome(const struct tc_examiner *examiner);
void tc_announce_meaning(const struct tc_examiner *examiner,
                         struct tc_input input); /* once it has run */
void tc_announce_misfit(const struct tc_examiner *examiner, const char *reason);

/* crashes.c: how an exported target reports. */
void tc_crash_over(const struct tc_examiner *examiner, const struct tc_difference *difference,
                   const char *witness);

#endif
