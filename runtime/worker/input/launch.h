/* A launch is an input that runs one of the project's own executables. Its bytes name everything in
 * full, so they mean the same in every build. */
#ifndef TWINCALL_WORKER_LAUNCH_H
#define TWINCALL_WORKER_LAUNCH_H

#include "input.h"
#include "worker/executables.h"

enum { TC_MOST_DETAILS = 24, TC_LONGEST_DETAIL = 128 << 10 };

enum tc_detail_kind {
  TC_ARGUMENT,
  TC_VARIABLE,
  TC_FILE,
  TC_STDIN,
  TC_DATA,      /* of a harness */
  TC_CASE,      /* the only case of a test that is to run */
  TC_AMENDMENT, /* another value for one argument of a call that a test makes */
  TC_DETAIL_KINDS
};

struct tc_detail {
  enum tc_detail_kind kind;
  const char *name;      /* of the variable, the file, the case or the called function; or "" */
  struct tc_input value; /* once decoded, a zero follows it. A number is text */

  /* Of an amendment. */
  const char *parameter;
  uint32_t occurrence; /* among the test's calls of that function, from 1 */
  uint32_t history;    /* a hash of which calls came before, which tells if the test was edited */
};

struct tc_launch {
  const struct tc_executable *executable;
  size_t count;
  struct tc_detail details[TC_MOST_DETAILS];
};

/* launch.c */
const struct tc_executable *tc_executable_in(struct tc_input input); /* NULL if it is no launch */
const struct tc_executable *tc_executable_at(const char *file);
void tc_decode_launch(struct tc_input input, struct tc_launch *launch); /* points into the input */

/* `room` has TC_HARNESS_INPUT_BYTES, and no detail may point into it. Details that do not fit are
 * left out. */
struct tc_input tc_encode_launch(const struct tc_launch *launch, uint8_t *room);

const struct tc_detail *tc_detail_of(const struct tc_launch *launch,
                                     enum tc_detail_kind kind); /* the first; or NULL */
bool tc_has_options(const struct tc_launch *launch);
void tc_insert_detail(struct tc_launch *launch, size_t at,
                      struct tc_detail detail); /* unless it is full */
void tc_remove_detail(struct tc_launch *launch, size_t at);

/* launch_shrink.c: as tc_shrink_calls. */
struct tc_input tc_shrink_launch(struct tc_input input, struct tc_test test);

#endif
