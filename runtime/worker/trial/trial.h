/* Runs one input on both sides, call by call, and counts what became of each call. */
#ifndef TWINCALL_WORKER_TRIAL_H
#define TWINCALL_WORKER_TRIAL_H

#include "worker/judge/judge.h"

struct tc_runner;

/* What inputs are: sequences of calls, or the bytes of a harness. entry/feeders.c has both. */
struct tc_feeder {
  bool has_calls; /* its inputs have a text form, and calls can be added to them */
  void (*run)(struct tc_runner *runner, struct tc_input input);
  void (*run_new_side)(struct tc_runner *runner, struct tc_input input); /* and let it fault */
  size_t (*mutate)(struct tc_runner *runner, struct tc_input source, uint8_t *out, size_t most);
  size_t (*cross)(struct tc_runner *runner, struct tc_input first, struct tc_input second,
                  uint8_t *out, size_t most); /* NULL leaves that to libFuzzer */
  size_t (*plant)(
      struct tc_input source, struct tc_input text, uint8_t *out,
      size_t most); /* makes this the input's main text; optional, and 0 if it has none */
  struct tc_input (*main_text)(struct tc_input input); /* its longest; it may be empty */
  struct tc_input (*halve)(struct tc_input input, enum tc_measure measure,
                           struct tc_sequence *room); /* optional */
  struct tc_input (*shrink)(struct tc_input input, struct tc_test test);
  void (*print)(struct tc_runner *runner, struct tc_text *text, struct tc_input input); /* as C */
};

struct tc_runner {
  struct tc_sides *sides;
  struct tc_caller *caller;
  struct tc_judge *judge;
  const struct tc_feeder *(*feeder_of)(const struct tc_callable *harness);
  const struct tc_feeder *feeder; /* of the latest input */
  bool is_replay;                 /* of one given input, and no search */
  bool is_repeatable;             /* so the clock must not sway the search */
  bool may_leak;                  /* the latest input, if its trial put off leaks */
  uint64_t inputs;
  uint64_t runs; /* of those, with all that went into their findings */
};

/* execute.c. It stops at the first call that shows a wanted difference, which the judge's walk then
 * holds, and returns whether there was one. */
bool tc_execute(struct tc_runner *runner, struct tc_input input, const struct tc_trial *trial);
const struct tc_feeder *tc_choose_feeder(struct tc_runner *runner, struct tc_input input);
bool tc_begin_input(struct tc_runner *runner,
                    const struct tc_trial *trial); /* false if it cannot run */
void tc_give_back_memory(struct tc_judge *judge);  /* between inputs */

/* sequence.c */
void tc_run_sequence(struct tc_runner *runner, struct tc_input input);
void tc_run_sequence_alone(struct tc_runner *runner, struct tc_input input);

/* failures.c: before the input runs. It may run it several times itself. */
struct tc_failing tc_plan_failure(struct tc_runner *runner, struct tc_input input,
                                  const struct tc_trial *trial);

/* harness.c */
void tc_run_harness(struct tc_runner *runner, struct tc_input input);
void tc_run_harness_alone(struct tc_runner *runner, struct tc_input input);
/* Counts the lines of a run that could not be a witness, provided that the sides agree in it. */
void tc_scout_for_lines(struct tc_runner *runner, struct tc_input input, uint64_t placement);
/* Runs the harness on a null pointer, which reaches the project's tests for one. libFuzzer never
 * does, so a difference is no finding; it only leaves those lines unaccounted for. */
void tc_try_null_data(struct tc_runner *runner);
void tc_register_harness(struct tc_runner *runner);

/* tally.c: decides what becomes of a call, and counts it. A result says whether to go on. */
void tc_begin_call(struct tc_judge *judge);
bool tc_old_side_allows(const struct tc_judge *judge, const struct tc_outcome *old);
bool tc_settle_call(struct tc_judge *judge);
void tc_count_call(const struct tc_judge *judge, enum tc_counter counter);
enum tc_counter
tc_fate_of_fault(const struct tc_sides *sides); /* one of the old side's: fixed, or preexisting */

/* masking.c: differences that undefined behaviour of the old side turns into notes. */
void tc_note_masking(const struct tc_judge *judge); /* after a call was judged */
struct tc_tally tc_final_tally(const struct tc_runner *runner,
                               size_t callable); /* with those that leave it unchecked */

/* programs.c: between the text form and bytes, which takes a run where objects are passed. If a
 * program does not fit this build, the input has the calls before the misfit. */
bool tc_read_program(struct tc_runner *runner, const char *text, size_t size,
                     enum tc_patience patience, struct tc_input *input, struct tc_text *why);
const struct tc_text *tc_program_of(struct tc_caller *caller,
                                    struct tc_input input); /* just run; NULL if it is too long */

#endif
