/* Chooses which input to change next, by how near it came to the changed lines.
 *
 * The frontier is the waypoints that some input has passed, and from which a way that none has
 * taken leads to a changed line that has not run. Each keeps an input that passes it. Once changed
 * lines run, it also keeps an input for each path through the changed functions. */
#include "core/registry.h"
#include "search.h"

#include <string.h>

enum { PATHS = 512, DRAWS = 2, ONE_RENEWAL_IN = 32, SPARE_COST = 64, COST_OF_A_TICK = 32 };
enum { TRIES_OF_GRACE = 64 };

struct keeper {
  size_t least_cost; /* 0 while it has no input */
  size_t cost;
  struct tc_sequence *input;
};

struct place {
  struct keeper keeper;
  uint32_t distance; /* to a changed line that has not run, over untaken ways; 0 for none */
  uint32_t tries;
  bool is_in_change; /* it leads straight to a probe */
  bool is_at_line;   /* that of a changed line */
};

static struct place *places;
static uint32_t *frontier;
static size_t frontier_size;
static bool is_stale = true;
static struct keeper paths[PATHS];
static uint16_t kept_paths[PATHS];
static size_t kept_path_count;

static bool is_changed_line(size_t probe) {
  return __twincall_plan.probe_flags[probe] & TC_PROBE_IS_CHANGED;
}

static void open_places(void) {
  const struct tc_guide *guide = __twincall_plan.guide;
  places = tc_keep((guide->place_count + 1) * sizeof *places);
  frontier = tc_keep((guide->place_count + 1) * sizeof *frontier);
  for (size_t probe = 0; probe < __twincall_plan.probe_count; probe++) {
    for (size_t i = guide->first_way_in[probe]; i < guide->first_way_in[probe + 1]; i++) {
      places[guide->ways_in[i]].is_in_change = true;
      places[guide->ways_in[i]].is_at_line |= is_changed_line(probe);
    }
  }
}

void tc_forget_passes(void) {
  memset(__twincall_plan.guide->passes, 0, __twincall_plan.guide->place_count);
}

/* Now and then a dearer input takes over, so that the search does not hang on one of them. */
static void offer(struct keeper *keeper, struct tc_input input, size_t cost, bool may_renew) {
  const bool is_record = !keeper->least_cost || cost < keeper->least_cost;
  if (!is_record &&
      !(may_renew && cost <= 2 * keeper->least_cost + SPARE_COST && tc_one_in(ONE_RENEWAL_IN)))
    return;
  keeper->input = keeper->input ? keeper->input : tc_keep(sizeof *keeper->input);
  keeper->least_cost = is_record ? cost : keeper->least_cost;
  keeper->cost = cost;
  tc_load(keeper->input, input);
}

static size_t next_passed(size_t index) {
  const struct tc_guide *guide = __twincall_plan.guide;
  for (uint64_t word; index < guide->place_count; index += sizeof word) {
    __builtin_memcpy(&word, guide->passes + index, sizeof word);
    if (word)
      return index + __builtin_ctzll(word) / 8;
  }
  return guide->place_count;
}

bool tc_learn_from(const struct tc_runner *runner, struct tc_input input, bool ran_new_probe) {
  const struct tc_guide *guide = __twincall_plan.guide;
  const struct tc_sides *sides = runner->sides;
  is_stale |= ran_new_probe;
  if (sides->was_slow || runner->judge->has_diverged || input.size > TC_INPUT_BYTES)
    return false;
  if (!places)
    open_places();
  const size_t cost = 1 + input.size + sides->bulk + COST_OF_A_TICK * sides->state[TC_NEW].ticks +
                      (sides->failure[TC_OLD] ? TC_INPUT_BYTES : 0);
  uint64_t path = 0;
  bool ran_line = false;
  bool is_first = false;
  for (size_t i = next_passed(__twincall_plan.probe_count); i < guide->place_count;
       i = next_passed(i + 1)) {
    struct place *place = &places[i];
    is_first |= !place->keeper.input;
    offer(&place->keeper, input, cost, place->distance > 0);
    path = place->is_in_change ? tc_mix(path, 4 * i + tc_min(guide->passes[i], 3)) : path;
    ran_line |= place->is_at_line;
  }
  if (ran_line && !paths[path % PATHS].input)
    kept_paths[kept_path_count++] = path % PATHS;
  if (ran_line)
    offer(&paths[path % PATHS], input, cost, true);
  is_stale |= is_first;
  return is_first;
}

/* Walks back from the lines that have not run. `frontier` is its queue too. */
static void find_frontier(const struct tc_judge *judge) {
  const struct tc_guide *guide = __twincall_plan.guide;
  size_t queued = 0;
  for (size_t i = 0; i < guide->place_count; i++) {
    places[i].distance =
        i < __twincall_plan.probe_count && is_changed_line(i) && !judge->probes_run[i];
    if (places[i].distance)
      frontier[queued++] = i;
  }
  frontier_size = 0;
  for (size_t next = 0; next < queued; next++) {
    const uint32_t at = frontier[next];
    if (places[at].keeper.input) {
      frontier[frontier_size++] = at;
      continue;
    }
    for (size_t i = guide->first_way_in[at]; i < guide->first_way_in[at + 1]; i++) {
      if (places[guide->ways_in[i]].distance)
        continue;
      places[guide->ways_in[i]].distance = places[at].distance + 1;
      frontier[queued++] = guide->ways_in[i];
    }
  }
  is_stale = false;
}

/* In the long run a waypoint gets tries by the inverse square of its distance. One whose way is
 * shut for good, as by a failed allocation, does not take them all. */
static double weight_of(const struct place *place) {
  const double square = (double)place->distance * place->distance;
  return 1 / (square * square * (TRIES_OF_GRACE + place->tries));
}

static struct tc_input from_frontier(void) {
  double total = 0;
  for (size_t i = 0; i < frontier_size; i++)
    total += weight_of(&places[frontier[i]]);
  size_t i = 0;
  double left = total * (double)(tc_random() >> 11) * 0x1p-53;
  while (i + 1 < frontier_size && (left -= weight_of(&places[frontier[i]])) > 0)
    i++;
  places[frontier[i]].tries++;
  return tc_view(places[frontier[i]].keeper.input);
}

static struct tc_input from_paths(void) {
  const struct keeper *cheapest = NULL;
  for (size_t i = 1 + tc_below(DRAWS); i > 0; i--) {
    const struct keeper *keeper = &paths[kept_paths[tc_below(kept_path_count)]];
    cheapest = !cheapest || keeper->cost < cheapest->cost ? keeper : cheapest;
  }
  return tc_view(cheapest->input);
}

bool tc_recall_near(const struct tc_runner *runner, struct tc_input *input) {
  if (places && is_stale)
    find_frontier(runner->judge);
  const bool has_frontier = places && frontier_size > 0;
  if (!has_frontier && kept_path_count == 0)
    return false;
  *input = has_frontier && (kept_path_count == 0 || tc_one_in(2)) ? from_frontier() : from_paths();
  return true;
}
