/* Chooses which input to mutate next, by how near it came to the changed lines.
 *
 * The goals are the changed lines that have not run or, once all have, the *sequels*: untaken
 * branches soon after them. The *frontier* is the waypoints (see guide.h) that some input has
 * passed, and from which untaken branches lead to a goal. An input is kept for each waypoint and,
 * once changed lines run, for each path through the changed functions. */
#include "core/registry.h"
#include "search.h"

#include <string.h>

enum { PATHS = 512, DRAWS = 2, ONE_RENEWAL_IN = 32, SPARE_COST = 64, COST_OF_A_TICK = 32 };
enum { TRIES_OF_GRACE = 64, TRIES_BEFORE_TRIMMING = 8 };

struct keeper {
  size_t least_cost;         /* 0 while it has no input */
  struct tc_sequence *input; /* the cheapest */
  struct tc_sequence *other; /* or NULL */
  bool is_trimmed;
};

struct place {
  struct keeper keeper;
  uint32_t distance; /* 1 at a goal, plus 1 for each untaken branch before it; 0 for no way */
  uint32_t tries;
  bool is_in_change; /* it leads straight to a probe */
  bool is_at_line;   /* and that probe is on a changed line */
};

static struct place *places;
static uint32_t *frontier;
static size_t frontier_size;
static bool is_stale = true;
static bool seeks_lines; /* the goals are changed lines, and not sequels */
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

static void store(struct tc_sequence **room, struct tc_input input) {
  *room = *room ? *room : tc_keep(sizeof **room);
  tc_load(*room, input);
}

/* Keeps the cheapest input, and a second that is replaced now and then, so that the search does not
 * get stuck on one. */
static void offer(struct keeper *keeper, struct tc_input input, size_t cost, bool may_renew) {
  if (!keeper->least_cost || cost < keeper->least_cost) {
    store(&keeper->input, input);
    keeper->least_cost = cost;
  } else if (may_renew && cost <= 2 * keeper->least_cost + SPARE_COST &&
             tc_one_in(ONE_RENEWAL_IN)) {
    store(&keeper->other, input);
  }
}

static struct tc_input some_input_of(const struct keeper *keeper) {
  return tc_view(keeper->other && tc_one_in(2) ? keeper->other : keeper->input);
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
  if (ran_line && kept_path_count == 0)
    tc_renew_seeds();
  if (ran_line && !paths[path % PATHS].input)
    kept_paths[kept_path_count++] = path % PATHS;
  if (ran_line)
    offer(&paths[path % PATHS], input, cost, true);
  is_stale |= is_first;
  return is_first;
}

bool tc_came_next_to_line(void) {
  enum { NEXT_TO_LINE = 2 };
  const size_t count = __twincall_plan.guide->place_count;
  for (size_t i = next_passed(__twincall_plan.probe_count); i < count; i = next_passed(i + 1))
    if (places[i].distance == NEXT_TO_LINE && !places[i].keeper.input)
      return true;
  return false;
}

/* Whether a changed line is still a goal. One that only a launch has run is, until a kept input
 * gets next to it, since calls are far quicker to vary than a test. */
static bool is_open(const struct tc_judge *judge, size_t probe) {
  const struct tc_guide *guide = __twincall_plan.guide;
  bool is_approached = false;
  for (size_t i = guide->first_way_in[probe]; i < guide->first_way_in[probe + 1]; i++)
    is_approached |= places[guide->ways_in[i]].keeper.input != NULL;
  return is_changed_line(probe) && (!judge->probes_run[probe] || !is_approached);
}

static size_t queue_goals(const struct tc_judge *judge, bool are_sequels) {
  const struct tc_guide *guide = __twincall_plan.guide;
  const size_t probes = __twincall_plan.probe_count;
  size_t queued = 0;
  for (size_t i = 0; i < guide->place_count; i++) {
    places[i].distance =
        i < probes ? is_open(judge, i)
                   : are_sequels && i < probes + guide->sequel_count && !places[i].keeper.input;
    if (places[i].distance)
      frontier[queued++] = i;
  }
  return queued;
}

/* Walks back from the goals. `frontier` is its queue too. */
static void find_frontier(const struct tc_judge *judge) {
  const struct tc_guide *guide = __twincall_plan.guide;
  size_t queued = queue_goals(judge, false);
  seeks_lines = queued > 0;
  queued = seeks_lines ? queued : queue_goals(judge, true);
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

/* In the long run a waypoint gets tries by the inverse square of its distance. Its weight falls
 * with each try, so a branch that no input can take does not use them all up. */
static double weight_of(const struct place *place) {
  const double square = (double)place->distance * place->distance;
  return 1 / (square * square * (TRIES_OF_GRACE + place->tries));
}

struct trimming {
  struct tc_runner *runner;
  size_t waypoint;
  uint64_t last_run;
};

static bool still_passes(void *context, struct tc_input input) {
  const struct trimming *trimming = context;
  const struct tc_sides *sides = trimming->runner->sides;
  if (trimming->runner->runs > trimming->last_run || sides->is_stopping)
    return false;
  tc_forget_passes();
  tc_execute(trimming->runner, input, &(struct tc_trial){.is_observed = true});
  return __twincall_plan.guide->passes[trimming->waypoint] && !sides->failure[TC_OLD];
}

/* Shrinks a waypoint's input to the least that still passes it, which is the easiest to extend. */
static void trim(struct tc_runner *runner, size_t waypoint) {
  enum { MOST_RUNS = 400, SHARE_OF_RUNS = 5 };
  static uint64_t spent;
  if (spent > MOST_RUNS + runner->runs / SHARE_OF_RUNS)
    return;
  struct keeper *keeper = &places[waypoint].keeper;
  struct trimming trimming = {runner, waypoint, runner->runs + MOST_RUNS};
  spent -= runner->runs;
  const struct tc_input small =
      tc_choose_feeder(runner, tc_view(keeper->input))
          ->shrink(tc_view(keeper->input), (struct tc_test){still_passes, &trimming});
  trimming.last_run = UINT64_MAX;
  runner->sides->was_slow = false;
  if (still_passes(&trimming, small))
    tc_learn_from(runner, small, false);
  spent += runner->runs;
  keeper->is_trimmed = true;
}

static struct tc_input from_frontier(struct tc_runner *runner) {
  double total = 0;
  for (size_t i = 0; i < frontier_size; i++)
    total += weight_of(&places[frontier[i]]);
  size_t i = 0;
  double left = total * (double)(tc_random() >> 11) * 0x1p-53;
  while (i + 1 < frontier_size && (left -= weight_of(&places[frontier[i]])) > 0)
    i++;
  struct place *place = &places[frontier[i]];
  if (++place->tries > TRIES_BEFORE_TRIMMING && !place->keeper.is_trimmed)
    trim(runner, frontier[i]);
  return some_input_of(&place->keeper);
}

static struct tc_input from_paths(void) {
  const struct keeper *cheapest = NULL;
  for (size_t i = 1 + tc_below(DRAWS); i > 0; i--) {
    const struct keeper *keeper = &paths[kept_paths[tc_below(kept_path_count)]];
    cheapest = !cheapest || keeper->least_cost < cheapest->least_cost ? keeper : cheapest;
  }
  return some_input_of(cheapest);
}

static bool has_frontier(const struct tc_runner *runner) {
  if (places && is_stale)
    find_frontier(runner->judge);
  return places && frontier_size > 0;
}

bool tc_seeks_lines(const struct tc_runner *runner) {
  return has_frontier(runner) && seeks_lines;
}

bool tc_recall_frontier(struct tc_runner *runner, struct tc_input *input) {
  if (!has_frontier(runner))
    return false;
  *input = from_frontier(runner);
  return true;
}

bool tc_recall_path(struct tc_input *input) {
  if (kept_path_count > 0)
    *input = from_paths();
  return kept_path_count > 0;
}

bool tc_recall_near(struct tc_runner *runner, struct tc_input *input) {
  if (!has_frontier(runner) && kept_path_count == 0)
    return false;
  const bool goes_to_frontier =
      has_frontier(runner) && (kept_path_count == 0 || !tc_one_in(seeks_lines ? 3 : 2));
  *input = goes_to_frontier ? from_frontier(runner) : from_paths();
  return true;
}
