/* Prefers fewer details, then values with fewer lines, then shorter ones. A launch takes far longer
 * to run than a sequence, so it gets few tries. */
#include "launch.h"

#include "support/memory.h"

#include <string.h>

enum { MOST_TRIES = 300, FINEST_STEP = 4 };

struct shrinker {
  struct tc_test test;
  struct tc_input best;
  struct tc_launch launch; /* the best, decoded */
  size_t tries_left;
};

static bool keep_if_it_holds(struct shrinker *shrinker, const struct tc_launch *launch) {
  static uint8_t tried[TC_HARNESS_INPUT_BYTES];
  static uint8_t best[TC_HARNESS_INPUT_BYTES];
  if (shrinker->tries_left == 0)
    return false;
  shrinker->tries_left--;
  const struct tc_input input = tc_encode_launch(launch, tried);
  if (!shrinker->test.passes(shrinker->test.context, input))
    return false;
  shrinker->best = (struct tc_input){memcpy(best, tried, input.size), input.size};
  tc_decode_launch(shrinker->best, &shrinker->launch);
  return true;
}

/* Drops `together` adjacent details at once, since an option such as `-n 5` may have to go with its
 * value. The case is kept: without it, the whole test would run. */
static void drop_details(struct shrinker *shrinker, size_t together) {
  for (size_t end = shrinker->launch.count; end >= together; end--) {
    struct tc_launch fewer = shrinker->launch;
    for (size_t at = tc_min(end, fewer.count), left = together; at > 0 && left > 0; left--)
      if (fewer.details[--at].kind != TC_CASE)
        tc_remove_detail(&fewer, at);
    if (fewer.count + together == shrinker->launch.count)
      keep_if_it_holds(shrinker, &fewer);
  }
}

static bool cut(struct shrinker *shrinker, size_t index, size_t start, size_t end) {
  static uint8_t shorter[TC_HARNESS_INPUT_BYTES];
  struct tc_launch launch = shrinker->launch;
  struct tc_input *value = &launch.details[index].value;
  memcpy(mempcpy(shorter, value->bytes, start), value->bytes + end, value->size - end);
  *value = (struct tc_input){shorter, value->size - (end - start)};
  return keep_if_it_holds(shrinker, &launch);
}

static size_t start_of_line(struct tc_input value, size_t at) {
  while (at > 0 && value.bytes[at - 1] != '\n')
    at--;
  return at;
}

static void cut_pieces(struct shrinker *shrinker, size_t index, size_t length, bool are_lines) {
  const struct tc_input *value = &shrinker->launch.details[index].value;
  for (size_t end = value->size; end > 0 && shrinker->tries_left > 0;) {
    size_t start = end - tc_min(end, length);
    start = are_lines ? start_of_line(*value, start) : start;
    bool has_cut = cut(shrinker, index, start, end);
    end = has_cut || are_lines || length > FINEST_STEP || start == 0 ? start : end - 1;
  }
}

static void shorten_values(struct shrinker *shrinker, bool by_lines) {
  for (size_t i = 0; i < shrinker->launch.count; i++) {
    const struct tc_input *value = &shrinker->launch.details[i].value;
    for (size_t length = value->size; length > 0; length = tc_min(length, value->size) / 2)
      if (!by_lines || memchr(value->bytes, '\n', value->size))
        cut_pieces(shrinker, i, length, by_lines);
  }
}

struct tc_input tc_shrink_launch(struct tc_input input, struct tc_test test) {
  struct shrinker shrinker = {.test = test, .best = input, .tries_left = MOST_TRIES};
  tc_decode_launch(input, &shrinker.launch);
  drop_details(&shrinker, 1);
  drop_details(&shrinker, 2);
  shorten_values(&shrinker, true);
  shorten_values(&shrinker, false);
  drop_details(&shrinker, 1);
  return shrinker.best;
}
