/* Runs the two revisions. For each input, both start from their initial state and make the same
 * calls in step, each on its own variables and heap. Every call is a replay in the sense of
 * core/model.h, so nothing reaches the outside, and the journal restores the initial state. */
#ifndef TWINCALL_WORKER_SIDES_H
#define TWINCALL_WORKER_SIDES_H

#include "compare/endings.h"
#include "libc/libc.h"
#include "report/report.h"
#include "requests.h"
#include "worker/input/input.h"

/* The limits of a run. A search cannot wait seconds for each slow input, so the first two limit
 * steps and memory, tightly or less so. The last has only the user's limits on time and memory. */
enum tc_patience { TC_QUICK, TC_PATIENT, TC_BY_THE_CLOCK };

/* A run's role among the control runs; see findings/control.c. A spot is a place at which the sides
 * differ. */
enum tc_control { TC_NO_CONTROL, TC_COLLECTS_SPOTS, TC_COUNTS_SPOTS, TC_KEEPS_STEADY_SPOTS };

/* How to run an input. */
struct tc_trial {
  bool is_counted;     /* towards the totals */
  bool is_observed;    /* nothing is compared */
  bool is_scout;       /* differences are only added up, as the judge's disagreement */
  bool notes_probes;   /* record the probes that ran, even without `is_counted` */
  bool puts_off_leaks; /* look for leaks only at the end, and just set the runner's `may_leak` */
  enum tc_patience patience;
  uint32_t sought;        /* the one family of differences to look for; 0 for any that is unseen */
  uint32_t sought_way;    /* the one variant of it; 0 for any */
  bool looks_at_restless; /* also look at families that were seen to vary with addresses */
  enum tc_control control;
  uint64_t placement; /* of memory; 0 for the usual one */
  bool moves_statics;
  /* The call to watch, or in which to flip answers. When counting spots, the last call to run. */
  size_t call;
  bool flips_answers;  /* callbacks that had to guess their result for success give the other one */
  bool spreads_blocks; /* so that a stray access cannot land in another block */
  bool widens_guesses; /* buffers and items of guessed size get far more room */
  uintptr_t watched_address;
  uint32_t watched_site;

  /* Optional. `before_call` may change which objects a call picks, and returns whether to go on. */
  bool (*before_call)(void *context, size_t call, struct tc_decoded *decoded);
  void (*after_call)(void *context); /* only after a call that returned */
  void *context;
};

struct tc_side_state {
  _Alignas(16) uint8_t frame[TC_FRAME_BYTES];
  _Alignas(16) uint8_t result[TC_RESULT_BYTES];
  struct tc_outcome outcome;
  struct tc_effects *effects;
  struct tc_vector roots; /* addresses that the caller holds, other than objects */
  size_t lost_blocks;
  size_t free_stack; /* how far down the free stack begins, below a waiting harness's frames */
  uint64_t ticks;

  /* Steps since the input began: turns of loops, calls, and bytes that libc worked on. The bytes
   * are known only within bounds, hence two counts. */
  uint64_t least_steps;
  uint64_t most_steps;
};

struct tc_sides {
  struct tc_thread *thread;
  struct tc_apart apart;
  uintptr_t readable_page;

  /* Settings. */
  double timeout;
  size_t memory_limit;
  volatile sig_atomic_t is_stopping;
  bool has_suspect; /* a difference was seen, and stopping must not lose it */

  /* The input that is running. */
  const struct tc_trial *trial;
  const struct tc_callable *harness; /* the harness that makes the calls; NULL for a sequence */
  const struct tc_callable *callable;
  size_t call;
  size_t first_new_block; /* the index of the first block allocated in that call */
  size_t occurrence;      /* of the callable among a harness's calls, from 1 */
  struct tc_side_state state[TC_SIDES];
  int errno_before;              /* what the first side's previous call left; 0 with a harness */
  const char *failure[TC_SIDES]; /* the fault or hang that ended a side */
  struct tc_requesting requesting;
  uint64_t compared_blocks; /* not yet charged to the work of a launch */
  bool has_called;
  bool was_slow;
  size_t cost; /* roughly, in calls */
  size_t bulk; /* of its calls so far; the limits grow with it */

  /* The search's budget for large inputs; see search/means.c. */
  size_t most_bulk;
  size_t peak_bulk; /* the largest of any run since the last tc_pay_for_input */
  uint64_t effort;  /* work so far, in units that take about equally long */

  /* Totals, one for each callable. */
  bool *has_had_effects; /* it has left state in the libc models, such as output */
  uint8_t *slowness;     /* how often its quick limits were doubled */
  uint64_t *wants;       /* whether it asked for stdin or unset variables; see tc_take_wants */
  struct tc_tally *tallies;
};

static inline const struct tc_type *tc_signature(const struct tc_sides *sides, enum tc_side side) {
  return sides->callable->side[side].signature;
}

static inline bool tc_may_stop_midway(const struct tc_sides *sides) {
  return sides->is_stopping && !sides->has_suspect;
}

/* The struct that has `pointer` as its `member`. */
#define TC_OWNER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* What a side calls for a function of libc. */
#define TC_LIBC(function) ((__typeof__(function) *)tc_libc_by_name(#function))

/* These end the worker if there is no memory. */
void *tc_push(struct tc_vector *vector, size_t item_size);
void tc_put(struct tc_table *table, uintptr_t key, uint32_t value);
struct tc_text tc_open_text(struct tc_vector *room, size_t size); /* `room` grows to hold it */

/* sides.c */
void tc_open_sides(struct tc_sides *sides);
bool tc_needs_constructing(enum tc_side side);
bool tc_begin_sides(struct tc_sides *sides,
                    const struct tc_trial *trial); /* false if a constructor fails */
void tc_end_sides(struct tc_sides *sides);
const struct tc_outcome *tc_run_side(struct tc_sides *sides, enum tc_side side, tc_thunk *run,
                                     void *context, size_t stack_shift);
void tc_note_slow_call(struct tc_sides *sides);
void tc_count_unchecked(const struct tc_sides *sides, const char *reason);
struct tc_place tc_place_in_project(const struct tc_trace *trace);
bool tc_free_side_memory(
    const struct tc_sides *sides); /* between inputs; returns whether the heap was large */

/* Registers functions of the worker as if they were the project's, so that the sides may call
 * them. */
void tc_register_functions(struct tc_module *module, struct tc_function *functions, size_t count);

/* placement.c: for the side that is about to run. Returns how far its stack is to be shifted. */
size_t tc_place_side(struct tc_sides *sides, enum tc_side side);
uint8_t tc_fill_of(const struct tc_trial *trial, enum tc_side side); /* the byte in unset memory */

/* own_models.c */
void tc_register_own_models(void);

/* blocks.c: what is known about the blocks of the heap, and what leads where in it. */
struct tc_block_note {
  intptr_t to_image; /* the distance from an old side's block to the new side's matching one */
  uint32_t mark;
  int16_t item;    /* if the block is an item, its object's index plus one; else 0 */
  bool is_callers; /* an argument, or a harness's own */
  bool is_slot;    /* it held a handle for one call */
  bool was_freed;  /* before this call */
};
const struct tc_block *tc_block_around(const struct tc_sides *sides, uintptr_t address);
/* The journal's lines that lie outside the heap, which are written variables. NULL past the
 * last. */
const struct tc_line *tc_line_of_variables(const struct tc_sides *sides, size_t index);
struct tc_block_note *tc_note_of(const struct tc_sides *sides, const struct tc_block *block);
void tc_forget_blocks(void);
void tc_free_block_notes(void);
bool tc_is_held(const struct tc_block *block);
bool tc_is_new_block(const struct tc_sides *sides,
                     const struct tc_block *block); /* false for NULL */
bool tc_is_freed(const struct tc_sides *sides, uintptr_t address);
bool tc_is_callers(const struct tc_sides *sides, uintptr_t address);
/* Marks the side's blocks from index `first` on as the caller's. Returns the number of all
 * blocks. */
size_t tc_claim_blocks(const struct tc_sides *sides, size_t first, enum tc_side side);
void tc_add_root(struct tc_sides *sides, enum tc_side side,
                 uintptr_t address); /* the caller holds it, so it is no leak */

/* Marking finds what can be reached. `step` is the distance between the words that it reads. */
void tc_begin_marking(size_t step);
void tc_mark_from(const struct tc_sides *sides, uintptr_t address);
void tc_mark_from_variables(const struct tc_sides *sides);
void tc_mark_alone(const struct tc_sides *sides, uintptr_t address);
bool tc_is_marked(const struct tc_sides *sides, const struct tc_block *block); /* false for NULL */
bool tc_met_newly_freed(void); /* since the marking began */

#endif
