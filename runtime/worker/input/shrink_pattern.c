/* Makes a pattern simple: no pattern at all, else the lowest counts, the shortest runs and the
 * plainest bytes. */
#include "input.h"

#include "support/memory.h"

#include <string.h>

struct shrinker {
  struct tc_test test;
  struct tc_pattern best;
  uint8_t blob[TC_LONGEST_BLOB]; /* that the runs of `best` point into */
};

static bool try_pattern(struct shrinker *shrinker, const struct tc_pattern *pattern) {
  uint8_t blob[TC_LONGEST_BLOB];
  const size_t size = tc_write_pattern(pattern, blob);
  if (size == 0 || !shrinker->test.passes(shrinker->test.context, (struct tc_input){blob, size}))
    return false;
  return tc_read_pattern(memcpy(shrinker->blob, blob, size), size, &shrinker->best);
}

/* With `together`, all runs of that count get the new one, as opening and closing brackets must. */
static bool try_count(struct shrinker *shrinker, size_t index, size_t count, bool together) {
  struct tc_pattern pattern = shrinker->best;
  for (size_t i = 0; i < pattern.run_count; i++)
    if (i == index || (together && pattern.runs[i].count == shrinker->best.runs[index].count))
      pattern.runs[i].count = count;
  return try_pattern(shrinker, &pattern);
}

static void lower_count(struct shrinker *shrinker, size_t index, bool together) {
  const struct tc_run *run = &shrinker->best.runs[index];
  if (run->count == 1 || !try_count(shrinker, index, run->count - 1, together))
    return;
  for (size_t fails = 0; run->count - fails > 1;) {
    const size_t middle = fails + (run->count - fails) / 2;
    fails = try_count(shrinker, index, middle, together) ? fails : middle;
  }
}

/* With `keeps_length`, the count rises as the run gets shorter. */
static bool try_run(struct shrinker *shrinker, size_t index, struct tc_input text,
                    bool keeps_length) {
  struct tc_pattern pattern = {0};
  for (size_t i = 0; i < shrinker->best.run_count; i++) {
    const struct tc_run *run = &shrinker->best.runs[i];
    if (i != index)
      tc_add_run(&pattern, run->bytes, run->size, run->count);
    else
      tc_add_run(&pattern, text.bytes, text.size,
                 keeps_length ? (run->size * run->count + text.size - 1) / text.size : run->count);
  }
  return try_pattern(shrinker, &pattern);
}

static void shorten_run(struct shrinker *shrinker, size_t index) {
  const struct tc_run *run = &shrinker->best.runs[index];
  uint8_t shorter[TC_LONGEST_BLOB];
  for (size_t cut = run->size / 2; cut > 0; cut /= 2) {
    for (size_t end = run->size; end >= cut && run->size > cut; end -= cut) {
      memcpy(shorter, run->bytes, end - cut);
      memcpy(shorter + end - cut, run->bytes + end, run->size - end);
      const struct tc_input text = {shorter, run->size - cut};
      if (!try_run(shrinker, index, text, false) && run->count > 1)
        try_run(shrinker, index, text, true);
    }
  }
}

static void simplify_run(struct shrinker *shrinker, size_t index) {
  const struct tc_run *run = &shrinker->best.runs[index];
  uint8_t plainer[TC_LONGEST_BLOB];
  for (size_t i = 0; i < run->size; i++) {
    memcpy(plainer, run->bytes, run->size);
    plainer[i] = 'a';
    if (run->bytes[i] != 'a')
      try_run(shrinker, index, (struct tc_input){plainer, run->size}, false);
  }
}

void tc_shrink_pattern(struct tc_input blob, struct tc_test test) {
  struct shrinker shrinker = {.test = test};
  const struct tc_pattern *best = &shrinker.best;
  uint8_t flat[TC_LONGEST_BLOB];
  tc_read_pattern(memcpy(shrinker.blob, blob.bytes, blob.size), blob.size, &shrinker.best);
  if (test.passes(test.context, (struct tc_input){flat, tc_flatten_pattern(best, flat)}))
    return;
  try_pattern(&shrinker,
              &(struct tc_pattern){1, {{(const uint8_t *)"a", 1, tc_length_of_pattern(best)}}});
  for (size_t i = best->run_count; i-- > 0;) {
    if (try_run(&shrinker, i, (struct tc_input){0}, false))
      continue;
    lower_count(&shrinker, i, true);
    lower_count(&shrinker, i, false);
  }
  for (size_t i = 0; i < best->run_count; i++) {
    shorten_run(&shrinker, i);
    simplify_run(&shrinker, i);
  }
  enum { SHORT_TEXT = 80 };
  if (tc_length_of_pattern(best) <= SHORT_TEXT) {
    tc_expand_pattern(best, flat);
    test.passes(test.context, (struct tc_input){flat, tc_length_of_pattern(best)});
  }
}
