/* What the workers have shown, summed over all of them. */
#ifndef TWINCALL_MODEL_EVIDENCE_H
#define TWINCALL_MODEL_EVIDENCE_H

#include "support/json.h"

typedef struct {
  json_int_t inputs;
  json_t *targets;    /* by name, each as in a progress event */
  GHashTable *probes; /* from the index of each that ran to the second at which that was known */
  double seconds;     /* since the search began */
  json_t *findings;   /* confirmed, as in the report */
  json_t *accepted;
  json_t *fixes;     /* as in the report */
  json_t *proposals; /* likewise */
  json_t *notes;
  json_t *doubts;  /* gaps, by target */
  json_t *misfits; /* gaps, for stored witnesses that the code no longer takes */
  char *shortfall; /* why the search as a whole fell short, or NULL */
  bool only_replayed;
} Evidence;

Evidence *evidence_new(void);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/* Adds a worker's last progress event, which may be NULL. */
void evidence_add_progress(Evidence *evidence, const json_t *progress);

/* The first reason stands. */
void evidence_fall_short(Evidence *evidence, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Notes only the blocks that ran, so it may be called for every event. */
void evidence_add_probes(Evidence *evidence, const json_t *progress);

/* Infinite if it never ran. */
double evidence_time_of_probe(const Evidence *evidence, size_t index);
bool evidence_has_probe(const Evidence *evidence, size_t index);

/* The members of a target that are counts. The list ends in NULL. */
extern const char *const target_counts[];
void target_counts_add(json_t *sum, const json_t *target);

#endif
