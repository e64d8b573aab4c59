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
uint64_t tc_some_limit(void);    /* a size or count that code near a change knows */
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
void tc_fit_call(struct tc_runner *runner, struct tc_sequence *input,
                 size_t index); /* to the values of the others */
void tc_step_call(struct tc_runner *runner, struct tc_sequence *input, size_t index, size_t field,
                  int step);
bool tc_plant_text(struct tc_sequence *input, struct tc_input text); /* in one of its blobs */
struct tc_input tc_longest_blob(struct tc_input input);

/* sizes.c. The first returns whether it was time for such a change, and it has made one. */
bool tc_try_size(struct tc_sequence *input);
bool tc_change_pattern(uint8_t *blob, size_t *size); /* false if the blob is none */
void tc_keep_within_means(struct tc_sequence *input);

/* means.c: large inputs are slow, so each class of size may take only a share of the search. */
bool tc_can_afford(size_t bulk);
bool tc_has_had_its_share(const struct tc_callable *callable,
                          size_t bulk);                         /* of what is afforded */
void tc_pay_for_input(struct tc_sides *sides, uint64_t effort); /* that has just run */
void tc_note_large_number(size_t number); /* in the next input, which counts as that much bulk */
bool tc_has_large_number(void);

/* thrift.c: the meter counts time, or work if the search must be repeatable. */
uint64_t tc_read_meter(const struct tc_runner *runner);
void tc_note_cost(struct tc_input input, uint64_t cost, bool may_be_kept);
struct tc_input tc_affordable_source(struct tc_input source); /* mostly another, if it is slow */

/* text.c: these return the new size. The second only nests and lists, and gives 0 for a text
 * without brackets. */
size_t tc_change_text(uint8_t *bytes, size_t size, size_t most);
size_t tc_regroup_text(uint8_t *bytes, size_t size, size_t most);
size_t tc_write_marks(uint8_t *bytes, size_t most); /* a new text of punctuation alone */
const struct tc_seed *tc_related_seed(struct tc_input text, size_t most); /* by a word; or NULL */

/* steering.c. The first two go around the run of an input, and the second returns whether that took
 * a new way towards a change. */
void tc_forget_passes(void);
bool tc_learn_from(const struct tc_runner *runner, struct tc_input input, bool ran_new_probe);
bool tc_came_next_to_line(void);                     /* the latest run, and no input that is kept */
bool tc_seeks_lines(const struct tc_runner *runner); /* that have not run, and knows a way */
bool tc_recall_frontier(struct tc_runner *runner, struct tc_input *input);
bool tc_recall_path(struct tc_input *input); /* through the changed lines */
bool tc_recall_near(struct tc_runner *runner, struct tc_input *input);

/* retelling.c: returns the size of the next input, or 0 if it has none. */
size_t tc_retell(struct tc_runner *runner, uint8_t *out, size_t most);

/* tampering.c: tries to reach a line with an object that it changes by hand. */
bool tc_is_tampering_due(const struct tc_runner *runner);
void tc_tamper(struct tc_runner *runner);

/* values.c: what comes out of the calls before `index`, or else out of some supplier. */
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

/* failures.c: among the requests of the input that has just run. */
enum { TC_MOST_PICKED_FAILURES = 16 };
size_t tc_pick_failures(const struct tc_runner *runner, struct tc_input input,
                        uint64_t runs_on_failures,
                        struct tc_request picked[static TC_MOST_PICKED_FAILURES]);

/* wants.c: now and then, and returns whether it has changed the call. */
bool tc_meet_want(const struct tc_sides *sides, struct tc_sequence *input, struct tc_call *call);

/* The first runs the input, and the second gives a value that the code compared that number with.
 */
void tc_listen_for_rivals(struct tc_runner *runner, struct tc_input input, uint64_t number,
                          enum tc_patience patience);
bool tc_some_rival(uint64_t *number);

/* sequences.c */
const struct tc_callable *tc_some_target(void);
void tc_mutate(struct tc_runner *runner, struct tc_sequence *input);
void tc_cross(struct tc_runner *runner, struct tc_sequence *input, struct tc_input other);

#endif
