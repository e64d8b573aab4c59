/* The search over the project's own executables. It keeps a corpus and coverage of its own: in
 * libFuzzer's, a slow test would get as many turns as a quick call, and would leave the sequences
 * nothing new to reach. */
#ifndef TWINCALL_SEARCH_LAUNCHES_H
#define TWINCALL_SEARCH_LAUNCHES_H

#include "search.h"
#include "worker/trial/launch.h"

/* launch_pool.c */

/* Time is shared out by the clock, or else by counting work, which comes out the same each time. */
void tc_open_launch_pool(bool is_repeatable);
bool tc_is_launch_due(void);                              /* otherwise a sequence is due */
struct tc_input tc_next_launch(struct tc_runner *runner); /* it lasts until the next call */

enum tc_patience tc_patience_of_launch(void);
/* After a launch exceeded the quick limits: whether to run it again with higher ones. */
bool tc_give_launch_patience(void);

/* Call once the launch has been examined. `is_discovery`: it was the first to run some block of the
 * changed functions. */
void tc_review_launch(const struct tc_runner *runner, struct tc_input input, bool is_discovery);

/* launch_ways.c: which kept launches run which blocks of the changed functions. */
struct tc_way_in {
  uint32_t lane;
  uint32_t index;
};
bool tc_count_launch_probes(void);             /* whether the latest launch ran any */
bool tc_has_run_rare_probe(void);              /* one that few kept launches run, or a new set */
void tc_remember_way_in(struct tc_way_in way); /* where the latest launch was kept */
bool tc_recall_way_in(struct tc_way_in *way);  /* a kept launch that runs a rare block */

/* launch_openers.c: the launches that the project suggests, each in turn. */
enum tc_sample_form { TC_AS_FILE, TC_AS_STDIN, TC_AS_ARGUMENT, TC_AS_COMMAND, TC_SAMPLE_FORMS };
/* One pass over all seeds, each given in one form. */
struct tc_sweep {
  size_t cursor;
  size_t tries;
  size_t gains; /* the tries that were worth keeping */
  bool is_through;
};
struct tc_openers {
  size_t trials;
  size_t shift;
  size_t learned_tries;
  struct tc_sweep sweeps[TC_SAMPLE_FORMS];
};

/* The executable as it is, and then with each of its cases or options. */
bool tc_has_first_trials_left(const struct tc_openers *openers,
                              const struct tc_executable *executable);
bool tc_next_first_trial(struct tc_openers *openers, struct tc_launch *launch);

/* Each seed that the search has learned, in each form. False if none is left. */
bool tc_next_learned_sample(struct tc_openers *openers, struct tc_launch *launch);

/* Returns the sweep that the sample belongs to, or NULL if none is left. */
struct tc_sweep *tc_next_sample(struct tc_openers *openers, struct tc_launch *launch);

/* launch_commands.c */
void tc_launch_command(const struct tc_seed *command, struct tc_launch *launch);

/* launch_changes.c. The bytes of new details last until tc_forget_details. */
void tc_change_launch(struct tc_launch *launch);
struct tc_detail tc_file_detail(const struct tc_launch *launch, struct tc_input contents,
                                const char *model); /* named with the extension of `model` */
struct tc_detail tc_argument_detail(const char *text);
struct tc_input tc_vary_bytes(const struct tc_executable *executable, struct tc_input bytes);
struct tc_input tc_some_sample(size_t most); /* a seed, or what some tool has put out */
void tc_keep_product(struct tc_input bytes);
void tc_forget_details(void);

/* launch_amendments.c. tc_choose_opening runs the launch to pick the argument that tc_amend_launch
 * then varies. */
bool tc_choose_opening(struct tc_runner *runner, struct tc_input input);
void tc_amend_launch(struct tc_launch *launch);

/* novelty.c: whether the code has run in a way in which no launch ran it before. */
void tc_clear_coverage(void);
bool tc_has_new_coverage(void);

#endif
