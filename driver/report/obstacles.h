/* Says what kept changed code from running in a compared call. */
#ifndef TWINCALL_REPORT_OBSTACLES_H
#define TWINCALL_REPORT_OBSTACLES_H

#include "model/evidence.h"
#include "subject/subject.h"

typedef struct Obstacles Obstacles;

Obstacles *obstacles_new(const Subject *subject, const Evidence *evidence);
void obstacles_free(Obstacles *obstacles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Obstacles, obstacles_free)

/* Whether the user chose targets, and none of them reaches the probe. */
bool obstacles_exclude(const Obstacles *obstacles, const Probe *probe);

/* Whether the old side faulted on every call of the targets that reach the probe. */
bool obstacles_only_faulted(const Obstacles *obstacles, const Probe *probe);

/* How close changed code came to counting as run. */
typedef enum {
  ATTEMPT_NONE,
  ATTEMPT_FAULTED,    /* it ran only in calls on which both sides faulted */
  ATTEMPT_UNDERTRIED, /* it ran in a few calls, which all left private state different */
} Attempt;

/* Says why the probe does not count as run, and sets `cause`. `was_entered` is whether other code
 * of its function ran in a compared call. */
char *obstacles_explain(const Obstacles *obstacles, const Probe *probe, Attempt attempt,
                        bool was_entered, Cause *cause);

/* Reasons that are given both for targets and for changed lines. */
char *why_uncallable(const Target *target);
Cause cause_of_unchecked_calls(const Tally *tally);
char *why_not_compared(const Tally *tally);
char *why_nothing_was_compared(const char *name, const Counts *counts);
char *why_no_target_reaches(const Subject *subject, const char *name);

#endif
