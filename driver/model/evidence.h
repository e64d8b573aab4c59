/* What the workers have shown, summed over all of them. */
#ifndef TWINCALL_MODEL_EVIDENCE_H
#define TWINCALL_MODEL_EVIDENCE_H

#include "model/report.h"

/* The calls of one function. */
typedef struct {
  Item item;
  char *name;
  Counts counts;
  char *reason;   /* of the first inconclusive call, or NULL */
  bool is_masked; /* that reason is undefined behaviour of the old side */
} Tally;

/* Calls of a target on whose old side the worker met something that it cannot follow. */
typedef struct {
  Item item;
  char *target;
  long long calls;
  GArray *probes; /* that they had run, and that no target runs without ever being lost */
} Loss;

/* One worker's totals since it started. */
typedef struct {
  Item item;
  long long inputs;
  GArray *probes;     /* the indexes of those that ran, as long long */
  GArray *compared;   /* of those that did so in a call that was compared or fixed */
  GArray *undertried; /* of those that ran only in a few calls, which all differed in private */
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
  GHashTable *probes;   /* from the index of each that ran to the second at which that was known */
  GHashTable *compared; /* those of the indexes that count as run */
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

/* Adds to the tally of the same name, or begins one. Returns that. */
Tally *tallies_add(GPtrArray *tallies, const Tally *more);

/* Adds a worker's last progress, which may be NULL. */
void evidence_add_progress(Evidence *evidence, const Progress *progress);

/* The first reason stands. */
void evidence_fall_short(Evidence *evidence, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These note only the blocks that ran, so they may be called again for the same worker. */
void evidence_add_probes(Evidence *evidence, const Progress *progress);
void evidence_add_probe(Evidence *evidence, size_t index);

/* Infinite if it never ran. */
double evidence_time_of_probe(const Evidence *evidence, size_t index);
bool evidence_has_probe(const Evidence *evidence, size_t index);
bool evidence_has_compared(const Evidence *evidence, size_t index);

#endif
