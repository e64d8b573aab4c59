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
  const char *known_ids;     /* that it does not crash on */
  uint64_t budget;           /* of the search, in nanoseconds; 0 if the clock must not sway it */
};

/* findings.c */
void tc_examine(const struct tc_examiner *examiner, struct tc_input input,
                enum tc_patience patience);
void tc_demand_fix(const struct tc_examiner *examiner,
                   struct tc_input input); /* the old side must have faulted, and the new not */

/* control.c: whether the difference that the trial seeks is more than chance. If so, a trial that
 * keeps steady spots shows it, until the next call. A glance is for shrinking a witness in which
 * nothing moved. */
enum tc_rigour { TC_AT_A_GLANCE, TC_IN_FULL };
bool tc_passes_control(struct tc_runner *runner, struct tc_input input, struct tc_trial trial,
                       enum tc_rigour rigour);

/* The control of a hang: whether the old side survived only by straying into another block. */
bool tc_old_side_strays(struct tc_runner *runner, struct tc_input input);

/* growth.c */
bool tc_grows_faster(struct tc_runner *runner, struct tc_input input, enum tc_patience patience);

/* For a hang on an input with bulk: not if the target is known to hang or to be slow. */
bool tc_is_worth_waiting(const struct tc_judge *judge, struct tc_variant hang);

/* The new side has just passed the quick limits on an input with bulk. This examines the input
 * patiently at the smallest size that does so too, and doubles that while the gap widens. */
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
                         struct tc_input input); /* as C, once it has run */
void tc_announce_misfit(const struct tc_examiner *examiner, const char *reason);

/* crashes.c: how an exported target reports. */
void tc_crash_over(const struct tc_examiner *examiner, const struct tc_difference *difference,
                   const char *witness);

#endif
