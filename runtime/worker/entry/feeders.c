/* The kinds of input: sequences of calls, the bytes of a harness, and launches. */
#include "entry.h"
#include "worker/trial/launch.h"

#include <string.h>

enum { ONE_OWN_CHANGE_IN = 16 };

static struct tc_sequence sequence;

static size_t give_sequence(uint8_t *out, size_t most) {
  size_t size = tc_min(sequence.size, most);
  memcpy(out, sequence.bytes, size);
  return size;
}

static size_t mutate_calls(struct tc_runner *runner, struct tc_input source, uint8_t *out,
                           size_t most) {
  tc_load(&sequence, source);
  tc_keep_within_means(&sequence);
  if (!tc_try_size(&sequence))
    tc_mutate(runner, &sequence);
  return give_sequence(out, most);
}

static size_t cross_calls(struct tc_runner *runner, struct tc_input first, struct tc_input second,
                          uint8_t *out, size_t most) {
  tc_load(&sequence, first);
  tc_keep_within_means(&sequence);
  tc_cross(runner, &sequence, second);
  return give_sequence(out, most);
}

static size_t plant_in_calls(struct tc_input source, struct tc_input text, uint8_t *out,
                             size_t most) {
  tc_load(&sequence, source);
  return tc_plant_text(&sequence, text) ? give_sequence(out, most) : 0;
}

static void print_calls(struct tc_runner *runner, struct tc_text *text, struct tc_input input) {
  tc_print_calls(runner->caller, text, input);
}

static const struct tc_feeder sequence_feeder = {.has_calls = true,
                                                 .run = tc_run_sequence,
                                                 .run_new_side = tc_run_sequence_alone,
                                                 .mutate = mutate_calls,
                                                 .cross = cross_calls,
                                                 .plant = plant_in_calls,
                                                 .main_text = tc_longest_blob,
                                                 .halve = tc_halve_calls,
                                                 .shrink = tc_shrink_calls,
                                                 .print = print_calls};

static size_t mutate_bytes(struct tc_runner *runner, struct tc_input source, uint8_t *out,
                           size_t most) {
  size_t size = tc_min(source.size, most);
  memmove(out, source.bytes, size);
  if (size > 0 && tc_one_in(ONE_OWN_CHANGE_IN)) {
    tc_meet_expectation(runner, (struct tc_input){out, size}, out, size);
    return size;
  }
  return tc_one_in(tc_has_seeds() ? 2 : 6) ? tc_change_text(out, size, most)
                                           : LLVMFuzzerMutate(out, size, most);
}

static size_t plant_as_bytes(struct tc_input source, struct tc_input text, uint8_t *out,
                             size_t most) {
  (void)source;
  memcpy(out, text.bytes, tc_min(text.size, most));
  return tc_min(text.size, most);
}

static struct tc_input all_bytes(struct tc_input input) {
  return input;
}

static struct tc_input halve_bytes(struct tc_input input, enum tc_measure measure,
                                   struct tc_sequence *room) {
  (void)room;
  return (struct tc_input){input.bytes, measure == TC_BY_LENGTHS ? input.size / 2 : input.size};
}

static void print_bytes(struct tc_runner *runner, struct tc_text *text, struct tc_input input) {
  (void)runner;
  tc_print_harness_call(text, input);
}

static const struct tc_feeder harness_feeder = {.run = tc_run_harness,
                                                .run_new_side = tc_run_harness_alone,
                                                .mutate = mutate_bytes,
                                                .plant = plant_as_bytes,
                                                .main_text = all_bytes,
                                                .halve = halve_bytes,
                                                .shrink = tc_shrink_bytes,
                                                .print = print_bytes};

static void print_launch(struct tc_runner *runner, struct tc_text *text, struct tc_input input) {
  tc_print_launch(runner->sides, text, input);
}

/* Returns the launch unchanged. Launches have their own corpus, so libFuzzer has one to mutate only
 * if it was in a corpus that the user gave. */
static size_t leave_launch(struct tc_runner *runner, struct tc_input source, uint8_t *out,
                           size_t most) {
  (void)runner;
  memmove(out, source.bytes, tc_min(source.size, most));
  return tc_min(source.size, most);
}

static struct tc_input longest_detail(struct tc_input input) {
  struct tc_launch launch;
  struct tc_input longest = {0};
  tc_decode_launch(input, &launch);
  for (const struct tc_detail *at = launch.details; at < launch.details + launch.count; at++)
    if (at->kind != TC_ARGUMENT && at->kind != TC_VARIABLE && at->value.size > longest.size)
      longest = at->value;
  return longest;
}

static const struct tc_feeder launch_feeder = {.run = tc_run_harness,
                                               .run_new_side = tc_run_harness_alone,
                                               .mutate = leave_launch,
                                               .main_text = longest_detail,
                                               .shrink = tc_shrink_launch,
                                               .print = print_launch};

const struct tc_feeder *tc_feeder_of(const struct tc_callable *harness) {
  if (tc_executable_of(harness))
    return &launch_feeder;
  return harness ? &harness_feeder : &sequence_feeder;
}
