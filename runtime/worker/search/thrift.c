/* libFuzzer mutates each input of its corpus equally often, though one may take a thousand times as
 * long as another. So most turns of a slow input go to a quick one, its *stand-in*. */
#include "search.h"

#include <time.h>

enum { REMEMBERED = 1 << 16, STAND_INS = 64, DEARER_IF_IDLE = 4 /* it ran no changed code */ };

static struct receipt {
  uint64_t hash;
  uint64_t cost;
} receipts[REMEMBERED], latest;

static struct tc_sequence stand_ins[STAND_INS]; /* members of the corpus that had their turn */
static size_t stand_in_count;
static double usual_cost; /* follows the median of the corpus */

static uint64_t hash_of(struct tc_input input) {
  uint64_t hash = input.size;
  size_t at = 0;
  for (uint64_t word; at + sizeof word <= input.size; at += sizeof word) {
    __builtin_memcpy(&word, input.bytes + at, sizeof word);
    hash = tc_mix(hash, word);
  }
  for (; at < input.size; at++)
    hash = tc_mix(hash, input.bytes[at]);
  return hash;
}

uint64_t tc_read_meter(const struct tc_runner *runner) {
  enum { EFFORT_OF_A_RUN = 1024 };
  if (runner->is_repeatable)
    return runner->sides->effort + EFFORT_OF_A_RUN * runner->runs;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ul + time.tv_nsec;
}

void tc_note_cost(struct tc_input input, uint64_t cost, bool may_be_kept) {
  latest = (struct receipt){hash_of(input), tc_sides_may_differ() ? cost : DEARER_IF_IDLE * cost};
  if (may_be_kept)
    receipts[latest.hash % REMEMBERED] = latest;
}

static void follow_median(uint64_t cost) {
  const double step = 1.02;
  usual_cost = usual_cost == 0             ? (double)cost
               : (double)cost > usual_cost ? usual_cost * step
                                           : usual_cost / step;
}

struct tc_input tc_affordable_source(struct tc_input source) {
  static struct tc_table known;
  const uint64_t hash = hash_of(source);
  const bool is_of_corpus = hash != latest.hash;
  uint64_t cost = is_of_corpus ? tc_table_get(&known, hash) : latest.cost;
  if (!cost && receipts[hash % REMEMBERED].hash == hash) {
    cost = tc_min(receipts[hash % REMEMBERED].cost, UINT32_MAX);
    tc_put(&known, hash, cost);
  }
  if (!cost)
    return source;
  if (is_of_corpus)
    follow_median(cost);
  if (stand_in_count > 0 && (double)tc_below(cost) > usual_cost)
    return tc_view(&stand_ins[tc_below(tc_min(stand_in_count, STAND_INS))]);
  if (is_of_corpus && source.size <= TC_INPUT_BYTES)
    tc_load(&stand_ins[stand_in_count++ % STAND_INS], source);
  return source;
}
