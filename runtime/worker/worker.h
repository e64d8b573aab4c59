/* The worker of `twincall check`. For each input, both revisions start from their initial state and
 * make the same calls in step, each on its own variables and heap. Every call is a replay in the
 * sense of model.h, so nothing reaches the outside, and the journal restores the initial state. */
#ifndef TWINCALL_WORKER_H
#define TWINCALL_WORKER_H

#include "endings.h"
#include "input.h"
#include "report.h"

/* What is known about a difference with a given id. */
enum tc_standing { TC_UNSEEN, TC_ANNOUNCED, TC_IGNORED_PATH };

/* A search cannot wait seconds for each slow input, so it limits steps and memory tightly. */
enum tc_patience { TC_QUICK, TC_PATIENT, TC_BY_THE_CLOCK };

/* How to run an input. */
struct tc_trial {
  bool is_counted; /* towards the totals */
  enum tc_patience patience;
  uint32_t sought;     /* the one difference to look for; 0 for any that is unseen */
  size_t call;         /* for the two below: the call that they are about */
  bool remembers_fill; /* first of two runs that show what the old side leaves uninitialised */
  bool excuses_fill;   /* the second */
  uintptr_t watched_address;
  uint32_t watched_site;
};

struct tc_side_state {
  _Alignas(16) uint8_t frame[TC_FRAME_BYTES];
  _Alignas(16) uint8_t result[TC_RESULT_BYTES];
  struct tc_outcome outcome;
  struct tc_effects *effects;
  struct tc_vector roots; /* addresses that the caller holds: arguments and results */
  size_t argument_blocks;
  size_t lost_blocks;
  uint64_t ticks;
};

struct tc_worker {
  struct tc_world world;
  struct tc_walk walk;
  struct tc_thread *thread;
  struct tc_apart apart;
  uintptr_t readable_page;

  /* Settings. */
  double timeout;
  size_t memory_limit;
  bool is_strict;
  bool is_replay;
  const char *ignored_paths; /* one on each line */
  volatile sig_atomic_t is_stopping;

  /* The input that is running. */
  const struct tc_trial *trial;

  const struct tc_effects *earlier_effects;
  const struct tc_callable *callable;
  size_t call;
  struct tc_side_state sides[TC_SIDES];
  bool old_is_undefined; /* from then on, any difference is a note */
  bool has_diverged;
  bool was_slow;
  struct tc_vector earlier_lines;
  uint8_t earlier_result[TC_RESULT_BYTES];

  /* Totals. */
  uint64_t inputs;
  bool *has_had_effects;    /* for each callable: libc holds state for it */
  uint8_t *slowness;        /* for each callable, how often its quick limits were doubled */
  struct tc_tally *tallies; /* one for each callable */
  uint8_t *probes_run;
  struct tc_table standings;
};

extern struct tc_worker tc_worker;

/* execute.c. It stops at the first call that shows a wanted difference, which tc_worker.walk then
 * holds, and returns whether there was one. */
bool tc_execute(const struct tc_sequence *input, const struct tc_trial *trial);
void tc_execute_new_side(const struct tc_sequence *input);
struct tc_tally *tc_tally_of_call(void);
bool tc_is_out_of_time(struct tc_thread *thread);

/* judge.c: compares the call that both sides have just made. */
void tc_judge_call(void);
uint32_t tc_key_of(enum tc_kind kind, uint64_t identity, bool is_private); /* its id */
bool tc_is_note(bool is_private);
bool tc_wants_difference(struct tc_walk *walk, enum tc_kind kind, uint64_t identity,
                         bool is_private);

/* world.c */
void tc_open_world(void);
void tc_remember_fill(void);
const struct tc_block *tc_block_around(uintptr_t address);

/* globals.c */
void tc_compare_globals(bool private_ones);

/* leaks.c */
void tc_add_root(enum tc_side side, uintptr_t address);
void tc_compare_leaks(void);

/* findings.c: confirms, shrinks and announces what an input shows. */
void tc_examine(const struct tc_sequence *input, enum tc_patience patience);
struct tc_place tc_place_in_project(const struct tc_trace *trace);

/* events.c */
void tc_announce_finding(const struct tc_difference *difference, const struct tc_sequence *input,
                         const struct tc_place *place, bool is_shrunk);
void tc_announce_progress(void);

#endif
