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
bool tc_is_launch_due(void);                              /* or else a sequence is */
struct tc_input tc_next_launch(struct tc_runner *runner); /* it lasts until the next call */

/* After it has been examined. `is_discovery` says whether it was the first to run some change. */
void tc_review_launch(const struct tc_runner *runner, struct tc_input input, bool is_discovery);

/* launch_openers.c: the launches that the project suggests, each in turn. */
struct tc_openers {
  size_t cases;
  size_t first_case;
  size_t seed_cursor;
  size_t forms;
  const struct tc_seed *seed;
};
bool tc_next_case(struct tc_openers *openers, struct tc_launch *launch); /* the whole comes first */
bool tc_next_sample(struct tc_openers *openers, struct tc_launch *launch);

/* launch_changes.c. The new details last until the next call. */
void tc_change_launch(struct tc_launch *launch);
struct tc_detail tc_file_detail(const struct tc_launch *launch, struct tc_input contents,
                                const char *model); /* with the ending of that name */
struct tc_detail tc_argument_detail(const char *text);
struct tc_input tc_vary_bytes(const struct tc_executable *executable, struct tc_input bytes);
void tc_forget_details(void);

/* launch_amendments.c. The first runs the launch, to choose the argument that the second varies. */
bool tc_choose_opening(struct tc_runner *runner, struct tc_input input);
void tc_amend_launch(struct tc_launch *launch);

/* novelty.c: whether the code has run in a way in which no launch ran it before. */
void tc_clear_coverage(void);
bool tc_has_new_coverage(void);

#endif
