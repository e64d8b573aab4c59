/* The mutator and the shrinker. What they make of an input is whole calls that survive the text
 * form, and a shrunk input still passes its test and has only the call that the test needs. */
#include "core/registry.h"
#include "support/fuzz.h"
#include "support/sample_plan.h"
#include "worker/search/search.h"

#include <string.h>

enum { MUTATIONS = 4 };

/* No call is run, so none has a result to reuse or a byte that it expects. */
const struct tc_observed *tc_observe(struct tc_runner *runner G_GNUC_UNUSED,
                                     const struct tc_sequence *input G_GNUC_UNUSED,
                                     size_t index G_GNUC_UNUSED, bool wants_number G_GNUC_UNUSED) {
  return NULL;
}

void tc_meet_expectation(struct tc_runner *runner G_GNUC_UNUSED,
                         struct tc_input input G_GNUC_UNUSED, uint8_t *text G_GNUC_UNUSED,
                         size_t size G_GNUC_UNUSED) {}

void tc_listen_for_rivals(struct tc_runner *runner G_GNUC_UNUSED,
                          struct tc_input input G_GNUC_UNUSED, uint64_t number G_GNUC_UNUSED,
                          enum tc_patience patience G_GNUC_UNUSED) {}

bool tc_some_rival(uint64_t *number) {
  *number = tc_random();
  return true;
}

/* The worker's own come with the whole runtime. */
void *tc_keep(size_t size) {
  static struct tc_arena kept;
  return memset(tc_arena_take(&kept, size), 0, size);
}

void *tc_push(struct tc_vector *vector, size_t item_size) {
  return tc_vector_push(vector, item_size);
}

bool tc_meet_want(const struct tc_sides *sides G_GNUC_UNUSED,
                  struct tc_sequence *input G_GNUC_UNUSED, struct tc_call *call G_GNUC_UNUSED) {
  return false;
}

static struct tc_sequence earlier;

bool tc_recall_frontier(struct tc_runner *runner G_GNUC_UNUSED, struct tc_input *input) {
  *input = tc_view(&earlier);
  return true;
}

const char *tc_name_of_function(tc_code *function G_GNUC_UNUSED) {
  return NULL;
}

static size_t require_valid(struct tc_input input) {
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  REQUIRE(count == TC_MOST_CALLS || input.size == (count ? tc_end_of(&calls[count - 1]) : 0));
  sample_require_round_trip(input);
  return count;
}

static bool makes_call_of(void *callable, struct tc_input input) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t i = tc_split_input(input, calls); i-- > 0;)
    if (calls[i].callable == callable)
      return true;
  return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static bool has_had_effects[SAMPLE_CALLABLE_COUNT];
  static struct tc_sides sides = {.has_had_effects = has_had_effects};
  static struct tc_runner runner = {.sides = &sides};
  static struct tc_sequence input;
  g_autoptr(GBytes) seed = g_bytes_new(data, size);
  tc_reset_chance(g_bytes_hash(seed));
  input.size = earlier.size = 0;
  size_t count = 0;
  for (int i = 0; i < MUTATIONS; i++) {
    tc_mutate(&runner, &input);
    count = require_valid(tc_view(&input));
    tc_load(&earlier, tc_view(&input));
  }
  struct tc_call calls[TC_MOST_CALLS];
  if (tc_split_input(tc_view(&input), calls) == 0)
    return 0;
  const struct tc_test test = {makes_call_of, (void *)calls[count - 1].callable};
  const struct tc_input shrunk = tc_shrink_calls(tc_view(&input), test);
  REQUIRE(test.passes(test.context, shrunk));
  REQUIRE(require_valid(shrunk) == 1);
  return 0;
}
