/* Runs one input on both sides, call by call. An old side that passes the search's limits drops the
 * input; a new one is a suspected hang, which findings.c then tries with more patience. */
#include "worker.h"

#include <errno.h>
#include <string.h>

enum {
  STEPS_IN_A_TICK = 4096,
  QUICK_TICKS = 8,
  QUICK_BYTES = 256 << 10,
  PATIENT_DOUBLINGS = 6,
  MOST_DOUBLINGS = 20,
  TIMES_THE_OLD_SIDE = 16,
  TICKS_BETWEEN_CLOCKS = 64,
  SLOW_CALLS_TOLERATED = 8,
};

struct tc_worker tc_worker;

static struct tc_decoded decoded;

static uint64_t clock_started;

struct tc_tally *tc_tally_of_call(void) {
  return &tc_worker.tallies[tc_worker.callable - __twincall_plan.callables];
}

static uint8_t *slowness_of_call(void) {
  return &tc_worker.slowness[tc_worker.callable - __twincall_plan.callables];
}

static unsigned doublings(void) {
  return *slowness_of_call() + (tc_worker.trial->patience == TC_PATIENT ? PATIENT_DOUBLINGS : 0);
}

bool tc_is_out_of_time(struct tc_thread *thread) {
  uint64_t ticks = ++tc_worker.sides[thread->side].ticks;
  if (ticks == TICKS_BETWEEN_CLOCKS)
    clock_started = tc_processor_time();
  if (ticks % TICKS_BETWEEN_CLOCKS == 0 &&
      (tc_worker.is_stopping ||
       (double)(tc_processor_time() - clock_started) > tc_worker.timeout * 1e9))
    return true;
  uint64_t limit = (uint64_t)QUICK_TICKS << doublings();
  if (thread->side == TC_NEW)
    limit = tc_max(2 * limit, TIMES_THE_OLD_SIDE * tc_worker.sides[TC_OLD].ticks);
  return tc_worker.trial->patience != TC_BY_THE_CLOCK && ticks > limit;
}

static void set_limits(enum tc_side side) {
  size_t bytes = tc_worker.memory_limit;
  if (tc_worker.trial->patience != TC_BY_THE_CLOCK)
    bytes = tc_min(bytes, (size_t)QUICK_BYTES << (doublings() + 2 * (side == TC_NEW)));
  tc_worker.apart.steps_between_ticks = STEPS_IN_A_TICK;
  tc_worker.apart.memory_limit = bytes;
  struct tc_journal *journal = &tc_worker.thread->journal;
  journal->line_limit = journal->lines.count + bytes / TC_LINE;
}

static void make_call(void *data, void *unused) {
  (void)unused;
  struct tc_side_state *state = data;
  struct tc_thread *thread = tc_worker.thread;
  const struct tc_callable_side *callable = &tc_worker.callable->side[thread->side];
  size_t first = thread->heap.blocks.count;
  tc_build_arguments(&decoded.arguments, callable, state->frame);
  for (size_t i = first; i < thread->heap.blocks.count; i++, state->argument_blocks++)
    tc_add_root(thread->side, (uintptr_t)tc_heap_blocks(&thread->heap)[i].address);
  errno = 0;
  callable->run(state->frame, state->result);
  for (size_t at = 0; !callable->result_in_memory && at < callable->result_size;
       at += sizeof(void *))
    tc_add_root(thread->side, *(const uintptr_t *)(state->result + at));
}

static void construct(void *data, void *unused) {
  (void)data, (void)unused;
  for (tc_code *const *next = __twincall_plan.constructors[tc_worker.thread->side]; *next; next++)
    (*next)();
}

static const struct tc_outcome *run_side(enum tc_side side, tc_thunk *run) {
  struct tc_thread *thread = tc_worker.thread;
  struct tc_side_state *state = &tc_worker.sides[side];
  const struct tc_trial *trial = tc_worker.trial;
  bool is_watched = side == TC_NEW && tc_worker.call == trial->call;
  state->ticks = 0;
  set_limits(side);
  thread->inline_state.fill = TC_USUAL_FILL;
  if (side == TC_OLD && (trial->remembers_fill || trial->excuses_fill))
    thread->inline_state.fill = trial->remembers_fill ? TC_FIRST_FILL : TC_SECOND_FILL;
  memset(state->result, 0, sizeof state->result);
  thread->effects = state->effects;
  thread->watched_site = is_watched ? trial->watched_site : 0;
  tc_journal_watch(&thread->journal, is_watched ? trial->watched_address : 0);
  tc_replay(thread,
            &(struct tc_replay){side, run, state, trial->excuses_fill ? TC_STACK_SHIFT : 0});
  state->effects = thread->effects;
  tc_worker.has_had_effects[tc_worker.callable - __twincall_plan.callables] |=
      state->effects != NULL;
  thread->effects = NULL;
  state->outcome = thread->outcome[TC_OLD];
  return &state->outcome;
}

static void count(enum tc_counter counter) {
  if (!tc_worker.trial->is_counted)
    return;
  tc_count(tc_tally_of_call(), counter);
  const struct tc_plan *plan = &__twincall_plan;
  bool is_credited = counter != TC_DROPPED_CALLS && tc_worker.callable->flags & TC_IS_TARGET;
  for (size_t i = 0; is_credited && i < plan->probe_count; i++)
    tc_worker.probes_run[i] |= plan->probes[i];
}

/* A function may simply need more than the search allows at first. */
static void note_slow_call(void) {
  struct tc_tally *tally = tc_tally_of_call();
  tc_worker.was_slow = true;
  if (tc_worker.trial->is_counted && *slowness_of_call() < MOST_DOUBLINGS &&
      ++tally->hangs > SLOW_CALLS_TOLERATED + 4 * tally->counts[TC_COMPARED_CALLS]) {
    tally->hangs = 0;
    *slowness_of_call() += 2;
  }
}

static bool could_not_be_followed(const struct tc_outcome *outcome) {
  if (outcome->ending == TC_GAVE_UP && tc_worker.trial->is_counted)
    tc_count_inconclusive(tc_tally_of_call(), tc_worker.thread->reason);
  else if (outcome->ending == TC_DROPPED)
    count(TC_DROPPED_CALLS);
  return outcome->ending == TC_GAVE_UP || outcome->ending == TC_DROPPED;
}

/* Returns whether the input goes on after it. */
static bool run_call(void) {
  const struct tc_trial *trial = tc_worker.trial;
  memset(__twincall_plan.probes, 0, __twincall_plan.probe_count);
  const struct tc_outcome *old = run_side(TC_OLD, make_call);
  if (old->ending == TC_HUNG && trial->patience != TC_BY_THE_CLOCK) {
    count(TC_DROPPED_CALLS);
    note_slow_call();
    return false;
  }
  if (could_not_be_followed(old))
    return false;
  const struct tc_outcome *new = run_side(TC_NEW, make_call);
  if (could_not_be_followed(new))
    return false;
  if (tc_has_failed(old)) {
    count(tc_has_failed(new) || new->undefined ? TC_PREEXISTING_FAULTS : TC_FIXED_FAULTS);
    return false;
  }
  tc_worker.old_is_undefined |= old->undefined != NULL;
  if (new->ending == TC_HUNG)
    note_slow_call();
  if (trial->remembers_fill && tc_worker.call == trial->call)
    tc_remember_fill();
  bool is_about_later_call =
      (trial->remembers_fill || trial->excuses_fill) && tc_worker.call < trial->call;
  if (!is_about_later_call && !trial->remembers_fill)
    tc_judge_call();
  if (tc_worker.walk.undecided && trial->is_counted)
    tc_count_inconclusive(tc_tally_of_call(), tc_worker.walk.undecided);
  else if (tc_worker.old_is_undefined && tc_worker.has_diverged)
    count(new->undefined || tc_has_failed(new) ? TC_PREEXISTING_FAULTS : TC_FIXED_FAULTS);
  else if (new->ending != TC_HUNG || trial->patience == TC_BY_THE_CLOCK)
    count(TC_COMPARED_CALLS);
  bool has_ended = old->ending != TC_RETURNED || new->ending != TC_RETURNED;
  return !has_ended && !tc_worker.has_diverged && tc_worker.walk.differences.count == 0;
}

static bool begin_input(const struct tc_trial *trial) {
  struct tc_thread *thread = tc_worker.thread;
  tc_worker.trial = trial;
  tc_worker.callable = __twincall_plan.callables;
  tc_worker.call = SIZE_MAX;
  tc_worker.old_is_undefined = tc_worker.has_diverged = false;
  tc_walk_reset(&tc_worker.walk);
  thread->inline_state.fills_arrays = true;
  thread->trace.depth = 0;
  for (int side = 0; side < TC_SIDES; side++) {
    if (!*__twincall_plan.constructors[side])
      continue;
    tc_worker.trial = &(struct tc_trial){.patience = TC_BY_THE_CLOCK};
    bool has_run = run_side(side, construct)->ending == TC_RETURNED;
    tc_worker.trial = trial;
    if (has_run)
      continue;
    for (size_t i = 0; trial->is_counted && i < __twincall_plan.callable_count; i++)
      tc_count_inconclusive(&tc_worker.tallies[i], "a constructor of the program cannot be run");
    return false;
  }
  return true;
}

static void end_input(void) {
  struct tc_thread *thread = tc_worker.thread;
  tc_journal_watch(&thread->journal, 0);
  tc_journal_rewind(&thread->journal);
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_side_state *state = &tc_worker.sides[side];
    if (state->effects)
      tc_effects_finish(state->effects);
    state->effects = NULL;
    state->roots.count = state->lost_blocks = state->argument_blocks = 0;
    tc_worker.apart.held_bytes[side] = 0;
  }
  tc_finish(thread);
  if (!tc_worker.trial->remembers_fill) /* else the next trial needs the old side's record */
    tc_worker.earlier_effects = NULL;
  if (thread->scratch.total && !tc_worker.earlier_effects)
    tc_arena_reset(&thread->scratch);
  thread->phase = TC_OUTSIDE;
}

bool tc_execute(const struct tc_sequence *input, const struct tc_trial *trial) {
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  bool goes_on = begin_input(trial);
  for (size_t i = 0; goes_on && i < count && tc_decode(input, &calls[i], &decoded); i++) {
    tc_worker.callable = calls[i].callable;
    tc_worker.call = i;
    tc_walk_reset(&tc_worker.walk);
    goes_on = run_call();
  }
  end_input();
  return tc_worker.walk.differences.count > 0;
}

void tc_execute_new_side(const struct tc_sequence *input) {
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  static const struct tc_trial trial = {.patience = TC_BY_THE_CLOCK};
  tc_worker.apart.lets_faults_through = true;
  bool goes_on = begin_input(&trial);
  for (size_t i = 0; goes_on && i < count && tc_decode(input, &calls[i], &decoded); i++) {
    tc_worker.callable = calls[i].callable;
    goes_on = run_side(TC_NEW, make_call)->ending == TC_RETURNED;
  }
}
