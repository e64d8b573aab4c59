/* Runs one input on both sides, call by call, and counts what became of each call. */
#ifndef TWINCALL_WORKER_TRIAL_H
#define TWINCALL_WORKER_TRIAL_H

#include "worker/judge/judge.h"

struct tc_runner;

/* The operations on one kind of input: sequences of calls, the bytes of a harness, or launches.
 * entry/feeders.c defines all three. */
struct tc_feeder {
  bool has_calls; /* its inputs are sequences of calls */
  void (*run)(struct tc_runner *runner, struct tc_input input);
  void (*run_new_side)(struct tc_runner *runner, struct tc_input input); /* faults are not caught */
  size_t (*mutate)(struct tc_runner *runner, struct tc_input source, uint8_t *out, size_t most);
  size_t (*cross)(struct tc_runner *runner, struct tc_input first, struct tc_input second,
                  uint8_t *out, size_t most); /* NULL leaves that to libFuzzer */
  /* Optional. Puts `text` in place of one text of the input. Returns the size, or 0 on failure. */
  size_t (*plant)(struct tc_input source, struct tc_input text, uint8_t *out, size_t most);
  struct tc_input (*main_text)(struct tc_input input); /* its longest text; may be empty */
  struct tc_input (*halve)(struct tc_input input, enum tc_measure measure,
                           struct tc_sequence *room); /* optional */
  struct tc_input (*shrink)(struct tc_input input, struct tc_test test);
  /* Prints the witness: as C, or for a launch as shell commands. */
  void (*print)(struct tc_runner *runner, struct tc_text *text, struct tc_input input);
};

struct tc_runner {
  struct tc_sides *sides;
  struct tc_caller *caller;
  struct tc_judge *judge;
  const struct tc_feeder *(*feeder_of)(const struct tc_callable *harness);
  const struct tc_feeder *feeder; /* of the latest input */
  bool is_replay;                 /* it runs one given input, and does not search */
  bool is_repeatable;             /* the search must not depend on the clock */
  bool may_leak;                  /* the latest input put off counting leaks, and may have one */
  uint64_t inputs;
  uint64_t runs; /* executions, including the reruns for controls, shrinking and scouts */
};

/* execute.c. tc_execute stops at the first call that shows a wanted difference, and returns whether
 * there was one. The judge's walk then holds it. */
bool tc_execute(struct tc_runner *runner, struct tc_input input, const struct tc_trial *trial);
const struct tc_feeder *tc_choose_feeder(struct tc_runner *runner, struct tc_input input);
bool tc_begin_input(struct tc_runner *runner,
                    const struct tc_trial *trial); /* false if it cannot run */
void tc_give_back_memory(struct tc_judge *judge);  /* between inputs */

/* sequence.c */
void tc_run_sequence(struct tc_runner *runner, struct tc_input input);
void tc_run_sequence_alone(struct tc_runner *runner, struct tc_input input);

/* failures.c: chooses which request fails on each side. It may run the input several times. */
struct tc_failing tc_plan_failure(struct tc_runner *runner, struct tc_input input,
                                  const struct tc_trial *trial);

/* harness.c */
void tc_run_harness(struct tc_runner *runner, struct tc_input input);
void tc_run_harness_alone(struct tc_runner *runner, struct tc_input input);
/* Runs an input in a way that no witness could reproduce, as with its blocks elsewhere. Nothing is
 * reported, and its lines count as run only if the sides agree. */
void tc_scout_for_lines(struct tc_runner *runner, struct tc_input input, uint64_t placement);
/* Runs the harness with null data, to reach the project's checks for NULL. libFuzzer never passes
 * that, so a difference is no finding; it only leaves those lines unaccounted for. */
void tc_try_null_data(struct tc_runner *runner);
void tc_register_harness(struct tc_runner *runner);

/* tally.c: decides what becomes of a call, and counts it. A bool says whether the input goes on. */
void tc_begin_call(struct tc_judge *judge);
bool tc_old_side_allows(const struct tc_judge *judge, const struct tc_outcome *old);
bool tc_settle_call(struct tc_judge *judge);
void tc_count_call(const struct tc_judge *judge, enum tc_counter counter);
enum tc_counter
tc_fate_of_fault(const struct tc_sides *sides); /* one of the old side's: fixed, or preexisting */

/* masking.c: differences that undefined behaviour of the old side turns into notes. */
void tc_note_masking(const struct tc_judge *judge); /* after a call was judged */
/* The callable's tally, with masked calls added as inconclusive if they leave code unchecked. */
struct tc_tally tc_final_tally(const struct tc_runner *runner, size_t callable);

/* programs.c: converts between a program's text and bytes. Reading one that passes objects runs it
 * once. If it does not fit this build, `input` gets the calls before the first that does not. */
bool tc_read_program(struct tc_runner *runner, const char *text, size_t size,
                     enum tc_patience patience, struct tc_input *input, struct tc_text *why);
/* The program for the input that has just run; NULL if it is too long. */
const struct tc_text *tc_program_of(struct tc_caller *caller, struct tc_input input);

#endif
