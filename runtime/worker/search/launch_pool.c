/* Shares the time between sequences and launches, between the executables, and between the kept
 * launches that are mutated. Each turn goes to whichever has had the least time relative to its
 * merit. */
#include "core/registry.h"
#include "launches.h"

#include <string.h>
#include <time.h>

enum { MOST_KEPT = 2048, MOST_KEPT_BYTES = 64 << 20, DRAWS = 8, BURST = 12 };
enum { TICKS_IN_AN_INPUT = 16, RUNS_OF_GRACE = 100, ONE_EXPECTATION_IN = 16 };
enum { BRIEF_WORK = 1000 };
enum merit { IDLE = 1, RUNS_CHANGE = 8, DISCOVERS = 64 };

struct kept {
  struct tc_input input;
  enum merit merit;
  uint64_t spent;
  size_t work;
  bool needs_patience;
};

/* The state of the search for one executable. */
struct lane {
  struct tc_openers openers;
  struct tc_vector kept;
  struct tc_vector long_cases; /* names of cases that were cut short, to be run in full later */
  enum merit merit;
  uint64_t spent;
  uint64_t runs; /* since its first trials */
  bool has_run_change;
};

static struct {
  bool is_repeatable;
  uint64_t work;
  uint64_t opening_time;
  uint64_t first_time; /* when launches began */
  uint64_t spent;
  struct lane *lanes;
  struct tc_arena bytes;

  /* A *burst* is several launches in a row that mutate one kept launch, the parent. */
  struct lane *lane;
  size_t parent;          /* its index plus one, or 0 */
  struct tc_sweep *sweep; /* of the latest launch, if that was a sample */
  size_t left_in_burst;
  uint64_t spent_on_ways;
  uint64_t spent_on_retries;
  bool follows_way;
  bool is_patient;
  bool is_retry;
  bool amends;
  uint64_t start_time;
} pool;

static uint64_t now(void) {
  struct timespec time;
  if (pool.is_repeatable)
    return pool.work;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000ul + time.tv_nsec / 1000;
}

void tc_open_launch_pool(bool is_repeatable) {
  pool.is_repeatable = is_repeatable;
  pool.lanes = tc_keep((__twincall_executables.count + 1) * sizeof *pool.lanes);
  for (size_t i = 0; i < __twincall_executables.count; i++)
    pool.lanes[i].merit = RUNS_CHANGE;
}

static const struct tc_executable *executable_of(const struct lane *lane) {
  return &__twincall_executables.items[lane - pool.lanes];
}

/* Launches get half of the time. That becomes three quarters once one has been the first to run
 * some changed block, and a fifth once none seems to get to a change. Sequences have a head start,
 * since a few calls make the better witness. */
static bool is_due(void) {
  enum { HEAD_START = 1500, MICROSECONDS_OF_HEAD_START = 300000 };
  if (__twincall_executables.count == 0 || __twincall_plan.callable_count == 0)
    return __twincall_executables.count > 0;
  pool.opening_time = pool.opening_time ? pool.opening_time : now();
  if (pool.work < HEAD_START && now() - pool.opening_time < MICROSECONDS_OF_HEAD_START)
    return false;
  pool.first_time = pool.first_time ? pool.first_time : now();
  enum merit best = IDLE;
  for (size_t i = 0; i < __twincall_executables.count; i++)
    best = tc_max(best, pool.lanes[i].merit);
  const uint64_t percent = best > RUNS_CHANGE ? 75 : best > IDLE ? 50 : 20;
  return 100 * pool.spent <= percent * (now() - pool.first_time);
}

bool tc_is_launch_due(void) {
  const bool is_launch = is_due();
  pool.work += !is_launch; /* a launch counts its own */
  return is_launch;
}

/* A lane with first trials left has top merit: an untried case or option finds new code cheaply. */
static uint64_t merit_of(const struct lane *lane) {
  return tc_has_first_trials_left(&lane->openers, executable_of(lane)) ? DISCOVERS : lane->merit;
}

static struct lane *neediest_lane(void) {
  struct lane *best = pool.lanes;
  for (struct lane *lane = best; lane < pool.lanes + __twincall_executables.count; lane++)
    if (lane->spent * merit_of(best) < best->spent * merit_of(lane))
      best = lane;
  return best;
}

static struct kept *kept_at(const struct lane *lane, size_t index) {
  return (struct kept *)lane->kept.items + index;
}

/* Starts from a recent launch, as those are the likeliest to have had no turn yet. */
static size_t neediest_parent(const struct lane *lane) {
  size_t best = lane->kept.count - 1 - tc_below(tc_min(lane->kept.count, DRAWS));
  for (int i = 0; i < DRAWS; i++) {
    const size_t other = tc_below(lane->kept.count);
    if (kept_at(lane, other)->spent * kept_at(lane, best)->merit <
        kept_at(lane, best)->spent * kept_at(lane, other)->merit)
      best = other;
  }
  return best;
}

/* First trials run under a low limit, so that a few long cases do not hold up the many short ones.
 * Later, samples get roughly as many turns as mutated launches do. */
static bool choose_opener(struct lane *lane, struct tc_launch *launch) {
  launch->executable = executable_of(lane);
  if (tc_next_first_trial(&lane->openers, launch)) {
    tc_launch_state()->most_work = launch->executable->cases.count > 0 ? BRIEF_WORK : 0;
    return true;
  }
  tc_launch_state()->most_work = 0;
  if (lane->long_cases.count > 0 && tc_one_in(2)) {
    const char *name = ((const char **)lane->long_cases.items)[--lane->long_cases.count];
    if (name)
      tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_CASE, .name = name});
    return true;
  }
  pool.sweep = tc_one_in(2 * BURST) ? NULL : tc_next_sample(&lane->openers, launch);
  return pool.sweep || lane->kept.count == 0;
}

/* Mutating the launches that reach rare blocks of changed code gets a quarter of the time while
 * first trials are left, and 60% after that. */
static bool is_way_due(void) {
  bool has_trials_left = false;
  for (size_t i = 0; i < __twincall_executables.count; i++)
    has_trials_left |=
        tc_has_first_trials_left(&pool.lanes[i].openers, executable_of(&pool.lanes[i]));
  return 100 * pool.spent_on_ways < (has_trials_left ? 25 : 60) * pool.spent;
}

static bool choose_learned_sample(struct tc_launch *launch) {
  for (size_t i = 0; i < __twincall_executables.count; i++) {
    pool.lane = &pool.lanes[i];
    launch->executable = executable_of(pool.lane);
    if (tc_next_learned_sample(&pool.lane->openers, launch)) {
      pool.follows_way = false;
      tc_launch_state()->most_work = 0;
      return true;
    }
  }
  return false;
}

/* Returns true if it has put an opener in `launch`. Otherwise it has chosen a parent to mutate. */
static bool begin_burst(struct tc_runner *runner, struct tc_launch *launch) {
  struct tc_way_in way = {0};
  pool.parent = 0;
  if (choose_learned_sample(launch))
    return true;
  pool.follows_way = is_way_due() && tc_recall_way_in(&way);
  struct lane *lane = pool.lane = pool.follows_way ? &pool.lanes[way.lane] : neediest_lane();
  if (!pool.follows_way && choose_opener(lane, launch))
    return true;
  const struct tc_executable *executable = executable_of(lane);
  pool.parent = (pool.follows_way ? way.index : neediest_parent(lane)) + 1;
  tc_launch_state()->most_work = BRIEF_WORK + 2 * kept_at(lane, pool.parent - 1)->work;
  pool.amends = executable->kind == TC_TEST &&
                (!executable->takes_input || tc_one_in(2) || executable->cases.count > 0) &&
                tc_choose_opening(runner, kept_at(lane, pool.parent - 1)->input);
  pool.left_in_burst = BURST;
  if (!pool.amends && !executable->takes_input) { /* it would be the same run each time */
    kept_at(lane, pool.parent - 1)->spent += kept_at(lane, pool.parent - 1)->spent / 2;
    pool.left_in_burst = 1;
  }
  return false;
}

static void meet_expectation(struct tc_runner *runner, struct tc_input input) {
  struct tc_launch launch;
  tc_decode_launch(input, &launch);
  if (launch.count == 0)
    return;
  const struct tc_detail *detail =
      &launch.details[pool.amends ? launch.count - 1 : tc_below(launch.count)];
  tc_meet_expectation(runner, input, (uint8_t *)detail->value.bytes, detail->value.size);
}

struct tc_input tc_next_launch(struct tc_runner *runner) {
  static uint8_t room[TC_HARNESS_INPUT_BYTES];
  struct tc_launch launch = {0};
  pool.start_time = now();
  pool.sweep = NULL;
  tc_forget_details();
  const bool is_opener = pool.left_in_burst == 0 && begin_burst(runner, &launch);
  if (!is_opener) {
    pool.left_in_burst--;
    tc_decode_launch(kept_at(pool.lane, pool.parent - 1)->input, &launch);
    (pool.amends ? tc_amend_launch : tc_change_launch)(&launch);
  }
  const struct tc_input input = tc_encode_launch(&launch, room);
  if (!is_opener && tc_one_in(ONE_EXPECTATION_IN))
    meet_expectation(runner, input);
  pool.is_patient = !is_opener && kept_at(pool.lane, pool.parent - 1)->needs_patience;
  pool.is_retry = false;
  tc_clear_coverage();
  return input;
}

enum tc_patience tc_patience_of_launch(void) {
  return pool.is_patient ? TC_PATIENT : TC_QUICK;
}

/* A mutated script often never ends. So except for first trials, reruns with higher limits get at
 * most a fifth of the time. */
bool tc_give_launch_patience(void) {
  const bool is_first_trial = !pool.parent && !pool.sweep;
  if (pool.is_patient || (!is_first_trial && 5 * pool.spent_on_retries > pool.spent))
    return false;
  pool.is_retry = !is_first_trial;
  return pool.is_patient = true;
}

static void keep(struct lane *lane, struct tc_input input, enum merit merit, uint64_t cost) {
  uint8_t *copy =
      pool.bytes.total < MOST_KEPT_BYTES ? tc_arena_take(&pool.bytes, input.size) : NULL;
  if (!copy)
    return;
  struct kept *kept = lane->kept.count < MOST_KEPT ? tc_push(&lane->kept, sizeof *kept)
                                                   : kept_at(lane, tc_below(MOST_KEPT));
  *kept = (struct kept){{memcpy(copy, input.bytes, input.size), input.size},
                        merit,
                        BURST * cost,
                        tc_launch_state()->work,
                        pool.is_patient};
  tc_remember_way_in((struct tc_way_in){lane - pool.lanes, kept - kept_at(lane, 0)});
  if (pool.sweep)
    pool.sweep->gains++;
  if (tc_launch_state()->product.size > 0)
    tc_keep_product(tc_launch_state()->product);
}

/* A lane starts at RUNS_CHANGE. It drops to IDLE if its first trials and RUNS_OF_GRACE more
 * launches have run no changed code. */
static void rate_lane(struct lane *lane, enum merit merit) {
  lane->runs +=
      !tc_has_first_trials_left(&lane->openers, executable_of(lane)) && lane->long_cases.count == 0;
  lane->has_run_change |= merit > IDLE;
  if (lane->runs > RUNS_OF_GRACE && !lane->has_run_change)
    lane->merit = IDLE;
  lane->merit = tc_max(lane->merit, merit == DISCOVERS ? 2 * RUNS_CHANGE : merit);
}

/* If the patch changes only data, any launch may read it, so each counts as running a change. */
static enum merit merit_of_launch(bool is_discovery) {
  const bool has_run_change = tc_count_launch_probes() || __twincall_plan.change_count == 0;
  return is_discovery ? DISCOVERS : has_run_change ? RUNS_CHANGE : IDLE;
}

static void note_if_cut_short(struct lane *lane) {
  const struct tc_launch_state *state = tc_launch_state();
  const struct tc_detail *chosen = tc_detail_of(&state->launch, TC_CASE);
  if (pool.parent || !state->most_work || state->work < state->most_work)
    return;
  *(const char **)tc_push(&lane->long_cases, sizeof(char *)) =
      chosen ? strcpy(tc_keep(strlen(chosen->name) + 1), chosen->name) : NULL;
}

void tc_review_launch(const struct tc_runner *runner, struct tc_input input, bool is_discovery) {
  struct lane *lane = pool.lane;
  const struct tc_sides *sides = runner->sides;
  pool.work += 1 + (tc_launch_state()->work + sides->state[TC_OLD].ticks) / TICKS_IN_AN_INPUT;
  const uint64_t cost = tc_max(now() - pool.start_time, 1);
  const enum merit merit = merit_of_launch(is_discovery);
  pool.spent += cost;
  pool.spent_on_retries += pool.is_retry ? cost : 0;
  if (pool.is_patient && sides->was_slow)
    pool.left_in_burst = 0;
  *(pool.follows_way ? &pool.spent_on_ways : &lane->spent) += cost;
  if (pool.parent)
    kept_at(lane, pool.parent - 1)->spent += cost;
  const bool is_case = !pool.parent && tc_detail_of(&tc_launch_state()->launch, TC_CASE);
  const bool is_new =
      tc_has_new_coverage() || is_discovery || tc_has_run_rare_probe() || (is_case && merit > IDLE);
  if (lane->kept.count == 0 || (is_new && !sides->was_slow))
    keep(lane, input, merit, cost);
  note_if_cut_short(lane);
  rate_lane(lane, merit);
}
