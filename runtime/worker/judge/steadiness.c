/* Counts, over the control runs of one input, how often the sides differ at each *spot*: one value
 * in one call, such as one element of an array.
 *
 * If a difference comes only from where memory lies, the old side's value will vary from run to run
 * as much as the new side's. So a spot is *steady*, and the difference real, if the old side has
 * the same value every time. */
#include "core/registry.h"
#include "judge.h"

/* A spot is steady after FEW_HITS if nothing has varied between the runs, else after MANY_HITS. The
 * odds that noise passes are 4^-FEW_HITS and 2^-MANY_HITS. */
enum { FEW_HITS = 6, MANY_HITS = 24, MOST_SPOTS = 1 << 16, NEAR_AN_ARGUMENT = 1 << 16 };

/* A spot that shows in fewer than one in RAREST runs is noise. Runs of a large input are slow, so
 * its spots are given up sooner. */
enum { RAREST = 16, RAREST_IF_BULKY = 4, BULKY = 4096 };

struct tally {
  uint64_t old_value;
  size_t call;
  uint32_t hits;
  uint32_t last_run;
  bool may_miss;
  bool is_dropped;
};

static struct tc_table places; /* from a spot's key to its index in tallies, plus one */
static struct tc_vector tallies;
static uint32_t runs;
static bool has_moved;

static struct tally *tally_at(size_t index) {
  return (struct tally *)tallies.items + index;
}

static struct tally *tally_of(const struct tc_judge *judge, const struct tc_spot *spot) {
  uint32_t place = tc_table_get(&places, tc_mix(spot->position, judge->sides->call) | 1);
  return place ? tally_at(place - 1) : NULL;
}

bool tc_distance_from_argument(const struct tc_sides *sides, enum tc_side side, uintptr_t address,
                               uint64_t *distance) {
  const struct tc_type *signature = tc_signature(sides, side);
  uintptr_t least = NEAR_AN_ARGUMENT;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (tc_type_of(parameter)->kind != TC_POINTER)
      continue;
    uintptr_t argument = tc_word_of(sides->state[side].frame, parameter);
    uintptr_t apart = tc_min(address - argument, argument - address);
    if (argument && apart < least) {
      least = apart;
      *distance = tc_mix(address - argument, i);
    }
  }
  return least < NEAR_AN_ARGUMENT;
}

/* Addresses change between control runs, so a pointer is reduced to something that does not, such
 * as the index of its block and its offset there. */
static uint64_t old_value_of(const struct tc_sides *sides, const struct tc_spot *spot) {
  uint64_t value = spot->old_value;
  if (!spot->is_address)
    return value;
  const struct tc_block *block = tc_block_around(sides, value);
  struct tc_range stack = tc_stack_of(sides->thread, TC_REPLAY_STACK);
  if (block && block->side == TC_OLD)
    return tc_mix(value - (uintptr_t)block->address, block - tc_heap_blocks(&sides->thread->heap));
  if (value - stack.start < stack.size)
    return stack.start;
  tc_distance_from_argument(sides, TC_OLD, spot->old_value, &value);
  return value;
}

void tc_forget_spots(bool expects_noise) {
  tc_table_clear(&places);
  tallies.count = runs = 0;
  has_moved = expects_noise;
}

void tc_collect_spot(const struct tc_judge *judge, const struct tc_spot *spot) {
  if (tally_of(judge, spot) || tallies.count == MOST_SPOTS)
    return;
  *(struct tally *)tc_push(&tallies, sizeof(struct tally)) =
      (struct tally){.old_value = old_value_of(judge->sides, spot),
                     .call = judge->sides->call,
                     .hits = 1,
                     .may_miss = spot->has_value};
  tc_put(&places, tc_mix(spot->position, judge->sides->call) | 1, tallies.count);
}

void tc_count_spot(const struct tc_judge *judge, const struct tc_spot *spot) {
  struct tally *tally = tally_of(judge, spot);
  if (!tally || tally->last_run == runs)
    return;
  tally->last_run = runs;
  tally->hits++;
  tally->is_dropped |= tally->old_value != old_value_of(judge->sides, spot);
}

void tc_drop_spots_from(size_t call) {
  for (size_t i = 0; i < tallies.count; i++)
    tally_at(i)->is_dropped |= tally_at(i)->call >= call;
}

bool tc_is_steady_spot(const struct tc_judge *judge, const struct tc_spot *spot) {
  const struct tally *tally = tally_of(judge, spot);
  return tally && !tally->is_dropped;
}

bool tc_has_anything_moved(void) {
  return has_moved;
}

size_t tc_last_call_with_spot(void) {
  size_t last = 0;
  for (size_t i = 0; i < tallies.count; i++)
    last = tally_at(i)->is_dropped ? last : tc_max(last, tally_at(i)->call);
  return last;
}

static void drop_rare_spots(uint32_t rarest) {
  for (size_t i = 0; i < tallies.count; i++) {
    struct tally *tally = tally_at(i);
    tally->is_dropped |= tally->may_miss ? runs > rarest * (tally->hits + 1) : tally->hits < runs;
    has_moved |= tally->is_dropped || tally->hits < runs;
  }
}

enum tc_steadiness tc_end_control_run(const struct tc_sides *sides, uint32_t calm_hits) {
  runs++;
  drop_rare_spots(sides->bulk > BULKY ? RAREST_IF_BULKY : RAREST);
  const uint32_t enough = has_moved ? MANY_HITS : calm_hits ? calm_hits : FEW_HITS;
  bool is_any_left = false;
  bool is_any_steady = false;
  for (size_t i = 0; i < tallies.count; i++) {
    is_any_left |= !tally_at(i)->is_dropped;
    is_any_steady |= !tally_at(i)->is_dropped && tally_at(i)->hits >= enough;
  }
  for (size_t i = 0; is_any_steady && i < tallies.count; i++)
    tally_at(i)->is_dropped |= tally_at(i)->hits < enough;
  return is_any_steady ? TC_STEADY : is_any_left ? TC_IN_DOUBT : TC_UNSTEADY;
}
