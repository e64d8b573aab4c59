/* Remembers a few *ways in*, kept launches that run it, for each block of the changed functions.
 * Code that has not run mostly lies behind a block that seldom runs, so those are mutated most. */
#include "core/registry.h"
#include "launches.h"

enum { WAYS_TO_A_BLOCK = 8, FEW_WAYS = 3, DRAWS = 4 };

struct block {
  uint64_t hits;
  uint64_t offers;
  struct tc_way_in ways[WAYS_TO_A_BLOCK];
};

static struct block *blocks;
static struct tc_vector known; /* the blocks that have a way */

static bool has_run(size_t probe) {
  return tc_launch_state()->probes_run && tc_launch_state()->probes_run[probe];
}

bool tc_count_launch_probes(void) {
  blocks = blocks ? blocks : tc_keep((__twincall_plan.probe_count + 1) * sizeof *blocks);
  bool has_any = false;
  for (size_t i = 0; i < __twincall_plan.probe_count; i++) {
    blocks[i].hits += has_run(i);
    has_any |= has_run(i);
  }
  return has_any;
}

/* A new combination of blocks suggests a new shape of input. */
static bool is_new_mix(void) {
  enum { MOST_MIXES = 1024 };
  static struct tc_table mixes;
  static size_t count;
  uint64_t key = 0;
  for (size_t i = 0; i < __twincall_plan.probe_count; i++)
    key = has_run(i) ? tc_mix(key, i) : key;
  if (count == MOST_MIXES || tc_table_get(&mixes, key | 1))
    return false;
  tc_put(&mixes, key | 1, ++count);
  return true;
}

bool tc_has_run_rare_probe(void) {
  for (size_t i = 0; i < __twincall_plan.probe_count; i++)
    if (has_run(i) && blocks[i].offers < FEW_WAYS)
      return true;
  return is_new_mix();
}

/* Once a block's list is full, a new launch replaces an entry half of the time, since later
 * launches tend to get further. */
void tc_remember_way_in(struct tc_way_in way) {
  for (struct block *block = blocks; block < blocks + __twincall_plan.probe_count; block++) {
    if (!has_run(block - blocks))
      continue;
    if (block->offers == 0)
      *(struct block **)tc_push(&known, sizeof(struct block *)) = block;
    if (block->offers < WAYS_TO_A_BLOCK)
      block->ways[block->offers] = way;
    else if (tc_one_in(2))
      block->ways[tc_below(WAYS_TO_A_BLOCK)] = way;
    block->offers++;
  }
}

bool tc_recall_way_in(struct tc_way_in *way) {
  const struct block *rarest = NULL;
  for (int i = 0; i < DRAWS && known.count > 0; i++) {
    const struct block *block = ((struct block **)known.items)[tc_below(known.count)];
    rarest = !rarest || block->hits < rarest->hits ? block : rarest;
  }
  if (rarest)
    *way = rarest->ways[tc_below(tc_min(rarest->offers, WAYS_TO_A_BLOCK))];
  return rarest;
}
