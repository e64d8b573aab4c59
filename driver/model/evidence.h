/* What the workers have shown, summed over all of them. */
#ifndef TWINCALL_MODEL_EVIDENCE_H
#define TWINCALL_MODEL_EVIDENCE_H

#include "model/report.h"

/* The calls of one function. */
typedef struct {
  Item item;
  char *name;
  Counts counts;
  char *reason; /* of the first inconclusive call, or NULL */
  /* Whether `reason` is a difference that followed undefined behaviour of the old side. */
  bool is_masked;
} Tally;

/* The "lost" calls of a target: those that the worker abandoned because the old side did something
 * that it cannot follow, such as starting a process. */
typedef struct {
  Item item;
  char *target;
  long long calls;
  /* Probes that these calls ran, except those that some target runs in compared calls and never in
   * a lost one. */
  GArray *probes;
} Loss;

/* One worker's totals since it started. */
typedef struct {
  Item item;
  long long inputs;
  GArray *probes;     /* the indexes of those that ran, as long long */
  GArray *compared;   /* those that ran in a call that was compared, or fixed by the patch */
  GArray *undertried; /* those that ran only in a few calls, all leaving other private state */
  GPtrArray *losses;
  GPtrArray *tallies;
} Progress;

extern const ItemType tally_type;
extern const ItemType progress_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, item_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, item_free)

typedef struct {
  long long inputs;
  GPtrArray *tallies;
  GHashTable *probes;   /* index of each probe that ran -> second at which that was first known */
  GHashTable *compared; /* sets of probe indexes, as in Progress */
  GHashTable *undertried;
  GPtrArray *losses;
  double seconds;      /* since the search began */
  GPtrArray *findings; /* confirmed, and not accepted */
  GPtrArray *accepted;
  GPtrArray *fixes;     /* of FixResult */
  GPtrArray *proposals; /* of ProposalResult */
  GPtrArray *notes;
  GPtrArray *doubts;  /* gaps that the search met, such as a flaky difference */
  GPtrArray *misfits; /* gaps for stored witnesses that the code no longer takes */
  char *shortfall;    /* why the search as a whole fell short, or NULL */
  bool only_replayed;
  bool is_proved; /* every change behaves as before, so the search only tests the prover */
} Evidence;

Evidence *evidence_new(void);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/* Adds `more` to the tally of the same name, creating it if need be. Returns that tally. */
Tally *tallies_add(GPtrArray *tallies, const Tally *more);

/* Adds a worker's last progress, which may be NULL. */
void evidence_add_progress(Evidence *evidence, const Progress *progress);

/* Sets `shortfall`, unless it is set already. */
void evidence_fall_short(Evidence *evidence, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These record only which probes ran and add no counts, so they may be repeated for one worker. */
void evidence_add_probes(Evidence *evidence, const Progress *progress);
void evidence_add_probe(Evidence *evidence, size_t index);

/* Infinite if it never ran. */
double evidence_time_of_probe(const Evidence *evidence, size_t index);
bool evidence_has_probe(const Evidence *evidence, size_t index);
bool evidence_has_compared(const Evidence *evidence, size_t index);

#endif
