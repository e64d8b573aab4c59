/* Compares what the two sides made of one call, and knows which differences are new. */
#ifndef TWINCALL_WORKER_JUDGE_H
#define TWINCALL_WORKER_JUDGE_H

#include "worker/witness/witness.h"

/* How a block of changed code has been seen to run. */
enum tc_manner {
  TC_RAN = 1 << 0,
  TC_RAN_CLEAN = 1 << 1,  /* on one side at least */
  TC_RAN_MASKED = 1 << 2, /* in a call that differed after undefined behaviour of the old side */
};

/* Memory of the caller's that an earlier call may have kept, and a later one write to. */
struct tc_loan {
  uintptr_t address[TC_SIDES];
  const struct tc_member *parameter[TC_SIDES];
  size_t call;
  int object; /* or TC_NONE */
};

struct tc_judge {
  struct tc_sides *sides;
  struct tc_caller *caller;
  struct tc_world world;
  struct tc_walk walk; /* holds the differences of the latest call */
  bool is_strict;      /* private state counts too */
  uint8_t *probes_run; /* tc_manner, for each probe */

  /* The input that is running. */
  struct tc_vector loans;
  bool old_is_undefined; /* from then on, any difference is a note */
  bool has_diverged;
  bool has_private_difference;
  bool has_been_called_back;
  bool hinges_on_answer; /* the difference may come from a callback's guessed answer */

  /* What the old side left in the run with another fill. */
  struct tc_vector earlier_lines;
  uint8_t earlier_result[TC_RESULT_BYTES];
};

/* The sides differ, but only after undefined behaviour of the old one. */
static inline bool tc_is_masked(const struct tc_judge *judge) {
  return judge->old_is_undefined && judge->has_diverged;
}

/* judge.c */
void tc_open_judge(struct tc_judge *judge, struct tc_caller *caller);
void tc_begin_judging(struct tc_judge *judge); /* an input */
void tc_judge_call(struct tc_judge *judge);    /* that both sides have just made */

/* state.c: compares results, arguments and variables. */
void tc_compare_state(struct tc_judge *judge, const struct tc_outcome outcome[TC_SIDES]);
void tc_note_loans(struct tc_judge *judge);
uintptr_t tc_place_of_result(const struct tc_sides *sides, enum tc_side side);

/* approach.c: which pointers count only by what they point to. */
void tc_choose_approach(const struct tc_judge *judge);
enum tc_approach tc_approach_to(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                                const struct tc_type *type, const struct tc_path *path,
                                size_t *extent);

/* causes.c: which changed functions ran, and which differences are known already. */
void tc_forget_causes(void);
void tc_clear_trails(void);
void tc_read_trails(struct tc_sides *sides);
bool tc_sides_may_differ(void);
bool tc_call_ran_change(void);
bool tc_is_in_cause(size_t change);
bool tc_is_note(const struct tc_judge *judge, bool is_private);
uint32_t tc_family_of(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity,
                      bool is_private);
uint32_t tc_id_of(const struct tc_judge *judge, const struct tc_difference *difference);
bool tc_wants_difference(struct tc_walk *walk, enum tc_kind kind, uint64_t identity,
                         bool is_private);
bool tc_would_want_note(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity);
void tc_ignore_family(uint32_t family);
uint64_t tc_functions_run(void); /* by the latest call, or else before it; a bit for each */
void tc_explain_family(uint32_t family, uint64_t functions); /* wherever at least these run */
bool tc_is_first_announcement(uint32_t family, uint32_t id);
bool tc_is_explained(uint32_t family, uint64_t functions);

/* world.c: how the comparison reads the sides' memory. */
void tc_open_world(struct tc_judge *judge);
void tc_remember_fill(struct tc_judge *judge);

/* handed.c: what callbacks were handed, generated ones and a harness's alike. */
void tc_note_handed(void *context, const char *name, enum tc_callback_style style,
                    const struct tc_type *signature, const uint8_t *frame);
void tc_forget_handed(void);
void tc_remember_handed(void);
void tc_compare_handed(struct tc_judge *judge);

/* globals.c */
typedef void tc_range_visitor(struct tc_judge *judge, const struct tc_global *global, size_t from,
                              size_t to);
void tc_each_written_variable(struct tc_judge *judge,
                              tc_range_visitor *visit); /* that both revisions have */
void tc_compare_globals(struct tc_judge *judge, bool private_ones);

/* mirror.c */
bool tc_call_is_mirrored(struct tc_judge *judge);

/* leaks.c */
void tc_compare_leaks(struct tc_judge *judge);
bool tc_new_side_loses_more(const struct tc_caller *caller);

/* invariants.c */
void tc_check_invariants(struct tc_judge *judge);

/* leads.c: inputs that came close to showing a difference. */
void tc_note_lead(const struct tc_sides *sides, uint64_t key);
void tc_note_probes(const struct tc_judge *judge);
bool tc_keep_leads(const struct tc_judge *judge,
                   struct tc_input input); /* returns whether it ran a block for the first time */
bool tc_recall_lead(uint64_t random, struct tc_input *input);

#endif
