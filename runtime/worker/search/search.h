/* Changes inputs with their types in mind. Within one field, libFuzzer's own mutations still apply,
 * which brings in its dictionary and the operands of the comparisons that it has seen. */
#ifndef TWINCALL_WORKER_SEARCH_H
#define TWINCALL_WORKER_SEARCH_H

#include "seeds.h"
#include "worker/trial/trial.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* chance.c */
void tc_reset_chance(uint64_t seed);
uint64_t tc_random(void);
uint64_t tc_some_constant(void); /* of the changed code */
uint64_t tc_some_limit(void);    /* a size or count from the code near a change */
uint64_t tc_some_integer(uint64_t now, unsigned bits);
double tc_some_real(double now);
size_t tc_some_count(size_t most); /* mostly small, or near a constant */

static inline size_t tc_below(size_t limit) {
  return limit ? tc_random() % limit : 0;
}

static inline bool tc_one_in(size_t count) {
  return tc_below(count) == 0;
}

/* fields.c: changes within one call. */
void tc_change_call(struct tc_runner *runner, struct tc_sequence *input, size_t index,
                    size_t changes);
/* Gives the call's arguments mostly the values that other arguments in the input have. */
void tc_fit_call(struct tc_runner *runner, struct tc_sequence *input, size_t index);
void tc_step_call(struct tc_runner *runner, struct tc_sequence *input, size_t index, size_t field,
                  int step);
bool tc_plant_text(struct tc_sequence *input, struct tc_input text); /* in one of its blobs */
struct tc_input tc_longest_blob(struct tc_input input);

/* sizes.c. tc_try_size now and then makes one value large, and returns whether it did. */
bool tc_try_size(struct tc_sequence *input);
bool tc_change_pattern(uint8_t *blob, size_t *size); /* false if the blob is no pattern */
void tc_keep_within_means(struct tc_sequence *input);

/* means.c: large inputs are slow, so each class of size may take only a share of the search. */
bool tc_can_afford(size_t bulk);
/* Whether the callable has used over a third of what this class of size has spent. */
bool tc_has_had_its_share(const struct tc_callable *callable, size_t bulk);
void tc_pay_for_input(struct tc_sides *sides, uint64_t effort); /* after each input */
/* The next input has this large number in it, and is charged as if it had that much bulk. */
void tc_note_large_number(size_t number);
bool tc_has_large_number(void);

/* thrift.c: the meter counts time, or work if the search must be repeatable. */
uint64_t tc_read_meter(const struct tc_runner *runner);
void tc_note_cost(struct tc_input input, uint64_t cost, bool may_be_kept);
/* The input to mutate: `source` or, most of the time if that is slow, a quicker one. */
struct tc_input tc_affordable_source(struct tc_input source);

/* text.c: these return the new size. tc_regroup_text only nests groups and makes lists, and returns
 * 0 for a text without brackets. */
size_t tc_change_text(uint8_t *bytes, size_t size, size_t most);
size_t tc_regroup_text(uint8_t *bytes, size_t size, size_t most);
size_t tc_write_marks(uint8_t *bytes, size_t most); /* a new text of punctuation alone */
/* A seed that shares a word with the text; or NULL. */
const struct tc_seed *tc_related_seed(struct tc_input text, size_t most);

/* steering.c. Call tc_forget_passes before an input runs, and tc_learn_from after. That returns
 * whether the input was the first to pass some waypoint. */
void tc_forget_passes(void);
bool tc_learn_from(const struct tc_runner *runner, struct tc_input input, bool ran_new_probe);
/* Whether the latest run got just before an unrun line, at a waypoint with no kept input. */
bool tc_came_next_to_line(void);
/* Whether some changed line has yet to run, and a kept input leads towards it. */
bool tc_seeks_lines(const struct tc_runner *runner);
bool tc_recall_frontier(struct tc_runner *runner, struct tc_input *input);
bool tc_recall_path(struct tc_input *input); /* an input that runs changed lines */
bool tc_recall_near(struct tc_runner *runner, struct tc_input *input);

/* retelling.c: returns the size of the next input, or 0 if it has none. */
size_t tc_retell(struct tc_runner *runner, uint8_t *out, size_t most);

/* tampering.c: tries to reach a line with an object that it changes by hand. */
bool tc_is_tampering_due(const struct tc_runner *runner);
void tc_tamper(struct tc_runner *runner);

/* values.c: a number or bytes that the calls before `index` put out. If `index` is 0, a random
 * function is called to supply them. */
struct tc_observed {
  bool is_number;
  uint64_t number;
  size_t size;
  uint8_t bytes[TC_LONGEST_BLOB];
};
const struct tc_observed *tc_observe(struct tc_runner *runner, const struct tc_sequence *input,
                                     size_t index, bool wants_number);

/* expectations.c: runs the input, and gives a byte of `text`, which lies in it, a value that the
 * code compared it with. */
void tc_meet_expectation(struct tc_runner *runner, struct tc_input input, uint8_t *text,
                         size_t size);

void tc_forget_comparisons(void); /* before an input */

/* failures.c: picks requests to fail, among those of the input that has just run. */
enum { TC_MOST_PICKED_FAILURES = 16 };
size_t tc_pick_failures(const struct tc_runner *runner, struct tc_input input,
                        uint64_t runs_on_failures,
                        struct tc_request picked[static TC_MOST_PICKED_FAILURES]);

/* wants.c: may give a call stdin or a variable that it asks for. Returns whether it did. */
bool tc_meet_want(const struct tc_sides *sides, struct tc_sequence *input, struct tc_call *call);

/* expectations.c. tc_listen_for_rivals runs the input and records what the code compares `number`
 * with. tc_some_rival then gives one of those values. */
void tc_listen_for_rivals(struct tc_runner *runner, struct tc_input input, uint64_t number,
                          enum tc_patience patience);
bool tc_some_rival(uint64_t *number);

/* sequences.c */
const struct tc_callable *tc_some_target(void);
void tc_mutate(struct tc_runner *runner, struct tc_sequence *input);
void tc_cross(struct tc_runner *runner, struct tc_sequence *input, struct tc_input other);

#endif
