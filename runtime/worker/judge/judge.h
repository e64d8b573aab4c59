/* Compares the two sides after one call, and knows which differences are new. */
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

/* One way in which a target differs at one place. A way is never 0. */
struct tc_variant {
  uint32_t family;
  uint32_t way;
};

struct tc_judge {
  struct tc_sides *sides;
  struct tc_caller *caller;
  struct tc_world world;
  struct tc_walk walk;     /* holds the differences of the latest call */
  bool is_strict;          /* private state counts too */
  uint8_t *probes_run;     /* tc_manner, for each probe */
  uint64_t harmless_steps; /* a recent step count that was high, but did not grow with the input */

  /* The input that is running. */
  struct tc_vector loans;
  const char *undefined; /* the latest undefined behaviour that the old side survived, or NULL */
  const void *undefined_at;
  bool old_is_undefined; /* in a way that makes any difference from then on a note */
  bool has_diverged;
  bool has_private_difference;
  /* One more than the calls since the heaps were last found mirrored; 0 if they were not. */
  size_t calls_since_mirrored;
  bool has_been_called_back;
  bool hinges_on_answer; /* the difference may come from a callback's guessed answer */
  bool has_excused;      /* a difference was taken for noise, and the input went on */
  bool has_collected_fault;
  uint64_t disagreement; /* a scout's weighted sum of differences */
  bool is_slow;
};

/* The sides differ, but only after undefined behaviour of the old one. */
static inline bool tc_is_masked(const struct tc_judge *judge) {
  return judge->old_is_undefined && judge->has_diverged;
}

/* judge.c */
void tc_open_judge(struct tc_judge *judge, struct tc_caller *caller);
void tc_begin_judging(struct tc_judge *judge); /* before each input */
void tc_judge_call(struct tc_judge *judge);    /* after both sides have made a call */

/* state.c: compares results, arguments and variables. */
void tc_compare_state(struct tc_judge *judge, const struct tc_outcome outcome[TC_SIDES]);
void tc_note_loans(struct tc_judge *judge);
uintptr_t tc_place_of_result(const struct tc_sides *sides, enum tc_side side);

/* approach.c: which pointers count only by what they point to. */
void tc_choose_approach(const struct tc_judge *judge);
bool tc_has_destructor(const struct tc_type *type);
enum tc_approach tc_approach_to(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                                const struct tc_type *type, const struct tc_path *path,
                                size_t *extent);

/* causes.c: which changed functions ran, and the id, family and way that a difference gets. */
void tc_forget_causes(void);
void tc_clear_trails(void);
void tc_read_trails(struct tc_sides *sides);
bool tc_sides_may_differ(void);
bool tc_call_ran_change(void);
bool tc_is_in_cause(size_t change);
/* Whether it ran in or after the last call in which a changed function's results differed. */
bool tc_probe_is_in_cause(size_t probe);
bool tc_is_note(const struct tc_judge *judge, bool is_private);
bool tc_is_lasting_note(const struct tc_judge *judge, bool is_private);
/* A bit for each changed function that the latest call ran or, if it ran none, an earlier one. */
uint64_t tc_functions_run(void);
void tc_follow_lead(const struct tc_sides *sides, uint64_t key);
void tc_note_kind_of_difference(const struct tc_spot *spot);
uint32_t tc_id_of(const struct tc_judge *judge, const struct tc_difference *difference);
struct tc_variant tc_variant_of(const struct tc_judge *judge, enum tc_kind kind, uint64_t identity,
                                bool is_private, uint32_t classes);
struct tc_variant tc_variant_in(const struct tc_judge *judge,
                                const struct tc_difference *difference);

/* interest.c: which differences are known already. */
enum tc_interest tc_interest_in(struct tc_walk *walk, const struct tc_spot *spot);
bool tc_would_want_note(const struct tc_judge *judge, const struct tc_spot *spot);
void tc_ignore_family(uint32_t family);
bool tc_is_restless(uint32_t family); /* it has been seen to depend on where memory lies */
bool tc_has_known_variant(uint32_t family);
/* The variant is known from here on, in any call that runs at least these changed functions. */
void tc_explain_variant(struct tc_variant variant, uint64_t functions);
bool tc_is_explained(struct tc_variant variant, uint64_t functions);
void tc_begin_examining(void);
/* Treats the variant as noise until the next examination begins. False if it already was. */
bool tc_dismiss_variant(struct tc_variant variant);
bool tc_is_new_cause(uint64_t functions); /* no subset of them explains a variant yet */
bool tc_is_first_announcement(struct tc_variant variant, uint32_t id);

/* steadiness.c: what the control runs of one input have shown. `calm_hits` is how many runs must
 * show a spot as long as nothing has varied between them; 0 selects the default. */
enum tc_steadiness { TC_UNSTEADY, TC_IN_DOUBT, TC_STEADY };
void tc_forget_spots(bool expects_noise);
void tc_collect_spot(const struct tc_judge *judge, const struct tc_spot *spot);
void tc_count_spot(const struct tc_judge *judge, const struct tc_spot *spot);
void tc_drop_spots_from(size_t call);
enum tc_steadiness tc_end_control_run(const struct tc_sides *sides, uint32_t calm_hits);
size_t tc_last_call_with_spot(void);
bool tc_has_anything_moved(void);
bool tc_is_steady_spot(const struct tc_judge *judge, const struct tc_spot *spot);

/* Sets `distance` to a hash of which pointer argument is nearest to the address, and of the offset
 * from it. False if none is near. */
bool tc_distance_from_argument(const struct tc_sides *sides, enum tc_side side, uintptr_t address,
                               uint64_t *distance);

/* exceptions.c: of a call in which both sides threw. */
void tc_compare_messages(struct tc_judge *judge);

/* failures.c. In a scout every difference is excused, and only added to `disagreement`. */
bool tc_is_excused_by_failure(struct tc_judge *judge, const struct tc_spot *spot);
/* Whether the scout has counted so many differing bytes that it stops at the first of each
 * place. */
bool tc_has_scouted_enough(const struct tc_judge *judge);

/* undefined.c: before a call is judged. */
void tc_weigh_undefined(struct tc_judge *judge);

/* world.c: how the comparison reads the sides' memory. */
void tc_open_world(struct tc_judge *judge);

/* handed.c: what callbacks were handed, generated ones and a harness's alike. */
void tc_note_handed(void *context, const char *name, enum tc_callback_style style,
                    const struct tc_type *signature, const uint8_t *frame);
void tc_forget_handed(void);
bool tc_was_asked_unfairly(const struct tc_judge *judge);
void tc_compare_handed(struct tc_judge *judge);

/* globals.c */
typedef void tc_range_visitor(struct tc_judge *judge, const struct tc_global *global, size_t from,
                              size_t to);
/* Visits only the variables that both revisions have. */
void tc_each_written_variable(struct tc_judge *judge, tc_range_visitor *visit);
void tc_compare_globals(struct tc_judge *judge, bool private_ones);

/* mirror.c */
bool tc_call_is_mirrored(struct tc_judge *judge);

/* leaks.c */
void tc_compare_leaks(struct tc_judge *judge);
void tc_count_lost_blocks(const struct tc_caller *caller, size_t lost[TC_SIDES]);
bool tc_new_side_loses_more(const struct tc_caller *caller);

/* result_owner.c */
void tc_compare_result_owners(struct tc_judge *judge);

/* slowness.c */
struct tc_steps {
  uint64_t old, new;
};
struct tc_steps tc_steps_of(const struct tc_sides *sides); /* since the input began */
void tc_compare_steps(struct tc_judge *judge);

/* invariants.c */
void tc_check_invariants(struct tc_judge *judge);

/* leads.c: inputs that came close to showing a difference. */
void tc_note_lead(const struct tc_sides *sides, uint64_t key);
void tc_note_probes(const struct tc_judge *judge);
size_t tc_count_changed_probes_run(void);
/* Call after an input has run. Returns whether it was the first to run some block. */
bool tc_keep_leads(const struct tc_judge *judge, struct tc_input input);
bool tc_recall_lead(uint64_t random, struct tc_input *input);

#endif
