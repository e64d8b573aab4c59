/* How the comparison reads a shadow call's two states: the old side's from memory, the new side's
 * from the journal. */
#ifndef TWINCALL_VIEW_H
#define TWINCALL_VIEW_H

#include "call.h"
#include "compare/endings.h"
#include "compare/walk.h"

/* A block of heap.h, by address. */
struct tc_listed_block {
  uintptr_t start;
  const struct tc_block *block;
  /* For an older block that only one side freed: a pointer to it, which the new side must have
   * kept if it is the one that freed it. */
  const struct tc_path *path;
  bool is_reached[TC_SIDES];
};

/* Bytes of one word that need a typed comparison and have not had it. */
struct tc_suspect {
  uintptr_t word;
  uint64_t bytes;
  /* The nearest object below it that a pointer is known to lead to. */
  uintptr_t neighbour;
  const struct tc_type *neighbour_type;
  const struct tc_path *neighbour_path;
  bool neighbour_is_ignored;
};

/* What control.c has seen of one side, over its runs with the blocks elsewhere. */
struct tc_movements {
  struct tc_table positions; /* of a spot to its tally's index plus one */
  struct tc_vector tallies;
  struct tc_table places; /* the identities at which some spot has moved */
  uint32_t runs;
};

struct tc_control {
  struct tc_movements sides[TC_SIDES];
  struct tc_movements *counting; /* during the comparison of a control run; else NULL */
};

struct tc_workspace {
  struct tc_world world;
  struct tc_walk walk;
  struct tc_thread *thread;
  void *way_back;
  struct tc_range live_stack;
  struct tc_range result; /* where a result that is returned in memory goes */
  struct tc_vector blocks;
  struct tc_vector suspects;
  struct tc_vector queues[3];
  struct tc_table visited;
  uintptr_t readable_page;

  /* What the previous replay left; it had other bytes in uninitialised memory. */
  bool has_earlier_replay;
  struct tc_vector earlier_lines;
  uint8_t earlier_result[TC_RESULT_BYTES];

  struct tc_control control;
  bool has_seen_movement; /* in any call of this thread */

  bool reports;
  bool lacks_trail; /* so every difference is only noted as known, and none is described */
  bool saw_known_finding;
  const char *undecided;
  enum tc_judgement judgement;
};

/* view.c */
void tc_view_open(struct tc_workspace *work); /* after each replay */
void tc_view_remember_replay(struct tc_workspace *work);
struct tc_listed_block *tc_view_block(const struct tc_workspace *work, uintptr_t address);
bool tc_view_is_dead_stack(const struct tc_workspace *work, uintptr_t address);

enum { TC_BEFORE = TC_SIDES };
uintptr_t tc_view_word(struct tc_workspace *work, int side_or_before, uintptr_t address);

static inline bool tc_holds(const struct tc_listed_block *listed, enum tc_side side) {
  return listed->block->use[side].state == TC_BLOCK_HELD;
}

uintptr_t tc_result_at(const struct tc_thread *thread, enum tc_side side);

/* control.c */
void tc_control_reset(struct tc_control *control);
void tc_control_free(struct tc_control *control);

/* Runs each side once more, and counts what `compare` then meets. False if it cannot go on. */
bool tc_control_round(struct tc_workspace *work, void (*compare)(struct tc_workspace *));
bool tc_control_saw_movement(const struct tc_control *control); /* on both sides */

/* Whether the comparison is to pass over the spot: always in a control run, and afterwards if it
 * follows from addresses. */
bool tc_control_excuses(struct tc_workspace *work, const struct tc_spot *spot);

/* suspects.c: returns whether fresh blocks need comparing too. */
bool tc_collect_suspects(struct tc_workspace *work);

/* locate.c: finds each suspect's variable or pointer, and so its type, and compares it. */
void tc_locate_and_compare(struct tc_workspace *work);

/* ownership.c: leaks, frees by one side, and blocks that no typed pointer leads to. */
void tc_compare_ownership(struct tc_workspace *work);

#endif
