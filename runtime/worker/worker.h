/* The worker of `twincall check`. For each input, both revisions start from their initial state and
 * make the same calls in step, each on its own variables and heap. Every call is a replay in the
 * sense of model.h, so nothing reaches the outside, and the journal restores the initial state. */
#ifndef TWINCALL_WORKER_H
#define TWINCALL_WORKER_H

#include "compare/endings.h"
#include "report/report.h"
#include "worker/calls/objects.h"

/* A search cannot wait seconds for each slow input, so it limits steps and memory tightly. */
enum tc_patience { TC_QUICK, TC_PATIENT, TC_BY_THE_CLOCK };

/* How a block of changed code has been seen to run. */
enum tc_manner {
  TC_RAN = 1 << 0,
  TC_RAN_CLEAN = 1 << 1,  /* on one side at least */
  TC_RAN_MASKED = 1 << 2, /* in a call that differed after undefined behaviour of the old side */
};

/* How to run an input. */
struct tc_trial {
  bool is_counted;     /* towards the totals */
  bool is_observed;    /* for the values that come out of it; nothing is compared */
  bool puts_off_leaks; /* until the end, when it only sets `may_leak` */
  enum tc_patience patience;
  uint32_t sought;     /* the one family of differences to look for; 0 for any that is unseen */
  size_t call;         /* for the three below: the call that they are about */
  bool remembers_fill; /* first of two runs that show what the old side leaves uninitialised */
  bool excuses_fill;   /* the second */
  bool flips_answers;  /* of callbacks whose way of saying "written" is a guess */
  bool spreads_blocks;
  bool widens_guesses; /* of how much room a pointer needs */
  uintptr_t watched_address;
  uint32_t watched_site;
  /* May change which objects a call picks, and returns whether the input goes on. */
  bool (*before_call)(void *context, size_t call, struct tc_decoded *decoded);
  void *context;
};

struct tc_side_state {
  _Alignas(16) uint8_t frame[TC_FRAME_BYTES];
  _Alignas(16) uint8_t result[TC_RESULT_BYTES];
  struct tc_outcome outcome;
  struct tc_effects *effects;
  struct tc_vector roots; /* addresses that the caller holds, other than objects */
  size_t lost_blocks;
  uint64_t ticks;
};

/* Memory of the caller's that an earlier call may have kept, and a later one write to. */
struct tc_loan {
  uintptr_t address[TC_SIDES];
  const struct tc_member *parameter[TC_SIDES];
  size_t call;
  int object; /* or TC_NONE */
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
  bool crashes_on_finding;
  const char *ignored_paths; /* one on each line */
  const char *known_ids;
  volatile sig_atomic_t is_stopping;

  /* The input that is running. */
  const struct tc_trial *trial;
  const struct tc_effects *earlier_effects;
  const struct tc_callable *callable;
  const struct tc_decoded *decoded; /* NULL with a harness */
  size_t call;
  size_t occurrence; /* of the callable among a harness's calls, from 1 */
  struct tc_side_state sides[TC_SIDES];
  struct tc_vector loans;
  int errno_before;              /* what the first side's previous call left; 0 with a harness */
  const char *failure[TC_SIDES]; /* the fault or hang that ended a side */
  bool old_is_undefined;         /* from then on, any difference is a note */
  bool has_called;
  bool has_diverged;
  bool has_private_difference;
  bool has_been_called_back;
  bool has_ended_object;   /* in this call */
  bool has_other_object;   /* this call returned different ones of the known objects */
  bool is_misused;         /* this call left the project with an object that is gone */
  bool has_guessed_answer; /* a callback has, in this call */
  bool hinges_on_answer;   /* the difference may come from that guess */
  bool was_slow;
  bool may_leak;
  size_t cost; /* roughly, in calls */
  struct tc_vector earlier_lines;
  uint8_t earlier_result[TC_RESULT_BYTES];

  /* Totals. */
  uint64_t inputs;
  bool *has_had_effects;    /* for each callable: libc holds state for it */
  uint8_t *slowness;        /* for each callable, how often its quick limits were doubled */
  struct tc_tally *tallies; /* one for each callable */
  uint8_t *probes_run;      /* tc_manner, for each probe */
};

extern struct tc_worker tc_worker;

static inline bool tc_is_single(void) {
  return __twincall_plan.flags & TC_IS_SINGLE;
}

static inline bool tc_has_harness(void) {
  return __twincall_plan.harness[TC_NEW];
}

/* The first of the sides that run. Its behaviour says what is fair to try. */
static inline enum tc_side tc_first_side(void) {
  return tc_is_single() ? TC_NEW : TC_OLD;
}

static inline const struct tc_type *tc_signature(enum tc_side side) {
  return tc_worker.callable->side[side].signature;
}

static inline bool tc_is_masked(void) {
  return tc_worker.old_is_undefined && tc_worker.has_diverged;
}

/* What a side calls for a function of libc. */
#define TC_LIBC(function) ((__typeof__(function) *)tc_libc_by_name(#function))

/* sides.c: runs one side within the limits of the trial. */
const struct tc_outcome *tc_run_side(enum tc_side side, tc_thunk *run, size_t stack_shift);
bool tc_is_out_of_time(struct tc_thread *thread);
void tc_note_slow_call(void);
bool tc_needs_constructing(enum tc_side side);
bool tc_begin_input(const struct tc_trial *trial);
void tc_end_input(void);
void tc_give_back_memory(void); /* between inputs */

/* Makes functions of ours a file of the program, so that the sides may call them. */
void tc_register_functions(struct tc_module *module, struct tc_function *functions, size_t count);

/* own_models.c */
void tc_register_own_models(void);

/* execute.c. It stops at the first call that shows a wanted difference, which tc_worker.walk then
 * holds, and returns whether there was one. */
bool tc_execute(struct tc_input input, const struct tc_trial *trial);
void tc_execute_new_side(struct tc_input input); /* and lets its fault take its course */

/* tally.c: decides what becomes of a call, and counts it. A result says whether to go on. */
void tc_begin_call(void);
bool tc_old_side_allows(const struct tc_outcome *old);
bool tc_settle_call(void);
void tc_count_call(enum tc_counter counter);
void tc_count_unchecked(const char *reason);
enum tc_counter tc_fate_of_fault(void); /* one of the old side's: fixed, or preexisting */

/* masking.c: differences that undefined behaviour of the old side turns into notes. */
void tc_note_masking(void);                      /* after a call was judged */
struct tc_tally tc_final_tally(size_t callable); /* with those that leave it unchecked */

/* values.c: results of earlier calls, for the arguments of later ones. */
void tc_observe_call(void);

/* harness.c */
void tc_run_harness(struct tc_input input);
void tc_run_harness_alone(struct tc_input input);
size_t tc_free_stack_shift(enum tc_side side); /* below the frames of a harness that waits */

/* judge.c: compares the call that both sides have just made. */
void tc_judge_call(void);

/* state.c: the part of that which follows results, arguments and variables. */
void tc_compare_state(const struct tc_outcome outcome[TC_SIDES]);
void tc_note_loans(void);
uintptr_t tc_place_of_result(enum tc_side side);

/* approach.c: which pointers count only by what they point to. */
void tc_choose_approach(void);
enum tc_approach tc_approach_to(const uintptr_t value[TC_SIDES], const struct tc_type *type,
                                const struct tc_path *path, size_t *extent);

/* causes.c: which changed functions ran, and which differences are known already. */
void tc_forget_causes(void);
void tc_clear_trails(void);
void tc_read_trails(void);
bool tc_sides_may_differ(void);
bool tc_call_ran_change(void);
bool tc_is_in_cause(size_t change);
bool tc_is_note(bool is_private);
uint32_t tc_family_of(enum tc_kind kind, uint64_t identity, bool is_private);
uint32_t tc_id_of(const struct tc_difference *difference);
bool tc_wants_difference(struct tc_walk *walk, enum tc_kind kind, uint64_t identity,
                         bool is_private);
bool tc_would_want_note(enum tc_kind kind, uint64_t identity);
void tc_ignore_family(uint32_t family);
uint64_t tc_functions_run(void); /* by the latest call, or else before it; a bit for each */
void tc_explain_family(uint32_t family, uint64_t functions); /* wherever at least these run */
bool tc_is_first_announcement(uint32_t family, uint32_t id);
bool tc_is_explained(uint32_t family, uint64_t functions);

/* world.c */
void tc_open_world(void);
void tc_remember_fill(void);

/* blocks.c: what the worker knows about the heap, and what leads where in it. */
struct tc_block_note {
  intptr_t to_image; /* from an old block to its like on the new side */
  uint32_t mark;
  int16_t item;    /* one more than the index of the object that it is, if that is an item */
  bool is_callers; /* an argument, or a harness's own */
  bool is_slot;    /* it held a handle for one call */
  bool was_freed;  /* before this call */
};
const struct tc_block *tc_block_around(uintptr_t address);
const struct tc_line *tc_line_of_variables(size_t index); /* that was written; NULL past the last */
struct tc_block_note *tc_note_of(const struct tc_block *block);
void tc_forget_blocks(void);
void tc_free_block_notes(void);
bool tc_is_held(const struct tc_block *block);
bool tc_is_freed(uintptr_t address);
bool tc_is_callers(uintptr_t address);
size_t tc_claim_blocks(size_t first, enum tc_side side); /* as the caller's; returns their end */
void tc_begin_marking(size_t step);
void tc_mark_from(uintptr_t address);
void tc_mark_from_variables(void);
void tc_mark_alone(uintptr_t address);
bool tc_is_marked(const struct tc_block *block); /* false for NULL */
bool tc_met_newly_freed(void);                   /* since the marking began */

/* globals.c */
typedef void tc_range_visitor(const struct tc_global *global, size_t from, size_t to);
void tc_each_written_variable(tc_range_visitor *visit); /* that both revisions have */
void tc_compare_globals(bool private_ones);

/* mirror.c */
bool tc_call_is_mirrored(void);

/* leaks.c */
void tc_add_root(enum tc_side side, uintptr_t address);
void tc_compare_leaks(void);
bool tc_new_side_loses_more(void);

/* invariants.c */
void tc_check_invariants(void);
bool tc_keeps_invariants(uintptr_t object, const struct tc_type *type); /* as part of a side */

/* focus.c: inputs that came close to showing something. */
void tc_note_lead(uint64_t key);
void tc_note_probes(void);
bool tc_keep_leads(struct tc_input input); /* returns whether it ran a block for the first time */
bool tc_recall_lead(uint64_t random, struct tc_input *input);

/* findings.c: confirms, shrinks and announces what an input shows. */
void tc_examine(struct tc_input input, enum tc_patience patience);
void tc_demand_fix(struct tc_input input);
struct tc_place tc_place_in_project(const struct tc_trace *trace);

/* ignores.c */
bool tc_is_ignored(const char *path);

/* events.c */
void tc_announce_finding(const struct tc_difference *difference, struct tc_input input,
                         const struct tc_place *place);
void tc_announce_progress(void);
void tc_announce_outcome(void);
void tc_announce_meaning(struct tc_input input); /* as C, once it has run */
void tc_announce_misfit(const char *reason);

/* crashes.c: how an exported target reports. */
void tc_crash_over(const struct tc_difference *difference, const char *witness);

/* programs.c: between the text form and bytes, which takes a run where objects are passed. If a
 * program does not fit this build, the input has the calls before the misfit. */
bool tc_read_program(const char *text, size_t size, enum tc_patience patience,
                     struct tc_input *input, struct tc_text *why);
const struct tc_text *
tc_program_of(struct tc_input input); /* that has just run; NULL if too long */

/* files.c: inputs in files. */
struct tc_input tc_read_file(const char *path); /* it lasts until the next call */
void tc_translate_folder(const char *from, const char *to, bool to_programs);

#endif
