/* Starts and ends an input, and runs one side of it within the limits of the trial. */
#include "support/asan.h"
#include "worker.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  STEPS_IN_A_TICK = 4096,
  QUICK_TICKS = 8,
  QUICK_BYTES = 256 << 10,
  PATIENT_DOUBLINGS = 6,
  HARNESS_DOUBLINGS = 3,
  MOST_DOUBLINGS = 20,
  TIMES_THE_OLD_SIDE = 16,
  TICKS_BETWEEN_CLOCKS = 64,
  SLOW_CALLS_TOLERATED = 8,
};

struct tc_worker tc_worker;

static uint64_t clock_started;

/* Which function a harness is about to call is not known. */
static size_t limited_callable(void) {
  return tc_has_harness() ? 0 : tc_worker.callable - __twincall_plan.callables;
}

static unsigned doublings(void) {
  return tc_worker.slowness[limited_callable()] + (tc_has_harness() ? HARNESS_DOUBLINGS : 0) +
         (tc_worker.trial->patience == TC_PATIENT ? PATIENT_DOUBLINGS : 0);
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
  if (thread->side != tc_first_side())
    limit = tc_max(2 * limit, TIMES_THE_OLD_SIDE * tc_worker.sides[TC_OLD].ticks);
  return tc_worker.trial->patience != TC_BY_THE_CLOCK && ticks > limit;
}

/* A function may simply need more than the search allows at first. */
void tc_note_slow_call(void) {
  struct tc_tally *tally = &tc_worker.tallies[limited_callable()];
  uint8_t *slowness = &tc_worker.slowness[limited_callable()];
  tc_worker.was_slow = true;
  if (tc_worker.trial->is_counted && *slowness < MOST_DOUBLINGS &&
      ++tally->hangs > SLOW_CALLS_TOLERATED + 4 * tally->counts[TC_COMPARED_CALLS]) {
    tally->hangs = 0;
    *slowness += 2;
  }
}

/* What a side already holds was allowed for by the calls that took it. */
static void set_limits(enum tc_side side) {
  size_t bytes = tc_worker.memory_limit;
  if (tc_worker.trial->patience != TC_BY_THE_CLOCK)
    bytes = tc_min(bytes, (size_t)QUICK_BYTES << (doublings() + 2 * (side != tc_first_side())));
  tc_worker.apart.steps_between_ticks = STEPS_IN_A_TICK;
  tc_worker.apart.memory_limit =
      tc_min(tc_worker.memory_limit, tc_worker.apart.held_bytes[side] + bytes);
  struct tc_journal *journal = &tc_worker.thread->journal;
  journal->line_limit = journal->lines.count + bytes / TC_LINE;
}

static void note_failure(enum tc_side side, const struct tc_outcome *outcome) {
  if (outcome->ending == TC_FAULTED)
    tc_worker.failure[side] = outcome->what;
  else if (outcome->ending == TC_HUNG)
    tc_worker.failure[side] =
        outcome->value == TC_MEMORY_LIMIT ? "passes the memory limit" : "passes the time limit";
  else if (outcome->undefined && !tc_worker.failure[side])
    tc_worker.failure[side] = outcome->undefined;
}

const struct tc_outcome *tc_run_side(enum tc_side side, tc_thunk *run, size_t stack_shift) {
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
  tc_replay(thread, &(struct tc_replay){side, run, state,
                                        stack_shift + (trial->excuses_fill ? TC_STACK_SHIFT : 0)});
  state->effects = thread->effects;
  tc_worker.has_had_effects[limited_callable()] |= state->effects != NULL;
  thread->effects = NULL;
  state->outcome = thread->outcome[TC_OLD];
  note_failure(side, &state->outcome);
  return &state->outcome;
}

void tc_register_functions(struct tc_module *module, struct tc_function *functions, size_t count) {
  static const struct tc_type *const no_structs[] = {NULL};
  *module = (struct tc_module){.abi_version = TC_ABI_VERSION,
                               .functions = functions,
                               .function_count = count,
                               .structs = {no_structs, no_structs}};
  __twincall_register(module);
}

static void construct(void *data, void *unused) {
  (void)data, (void)unused;
  enum tc_side side = tc_worker.thread->side;
  for (tc_code *const *next = __twincall_plan.constructors[side]; *next; next++)
    (*next)();
  static char name[] = "fuzzer";
  char **argv = (char *[]){name, NULL};
  if (__twincall_plan.harness_set_up[side])
    __twincall_plan.harness_set_up[side](&(int){1}, &argv);
}

bool tc_needs_constructing(enum tc_side side) {
  return *__twincall_plan.constructors[side] || __twincall_plan.harness_set_up[side];
}

bool tc_begin_input(const struct tc_trial *trial) {
  struct tc_thread *thread = tc_worker.thread;
  tc_worker.trial = trial;
  tc_worker.callable = __twincall_plan.callables;
  tc_worker.call = SIZE_MAX;
  tc_worker.failure[TC_OLD] = tc_worker.failure[TC_NEW] = NULL;
  tc_worker.old_is_undefined = tc_worker.has_diverged = tc_worker.has_been_called_back = false;
  tc_worker.loans.count = 0;
  tc_worker.errno_before = 0;
  tc_worker.may_leak = tc_worker.has_private_difference = false;
  tc_walk_reset(&tc_worker.walk);
  tc_worker.has_called = false;
  memset(__twincall_plan.probes, 0, __twincall_plan.probe_count);
  tc_forget_causes();
  tc_forget_blocks();
  thread->inline_state.fills_arrays = true;
  thread->trace.depth = 0;
  thread->heap.spreads_blocks = trial->spreads_blocks;
  for (int side = tc_first_side(); side < TC_SIDES; side++) {
    if (!tc_needs_constructing(side))
      continue;
    tc_worker.trial = &(struct tc_trial){.patience = TC_BY_THE_CLOCK};
    bool has_run = tc_run_side(side, construct, 0)->ending == TC_RETURNED;
    tc_worker.trial = trial;
    if (has_run)
      continue;
    for (size_t i = 0; trial->is_counted && i < __twincall_plan.callable_count; i++)
      tc_count_inconclusive(&tc_worker.tallies[i], "a constructor of the program cannot be run");
    return false;
  }
  tc_read_trails();
  return true;
}

void tc_end_input(void) {
  struct tc_thread *thread = tc_worker.thread;
  tc_journal_watch(&thread->journal, 0);
  tc_journal_rewind(&thread->journal);
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_side_state *state = &tc_worker.sides[side];
    if (state->effects)
      tc_effects_finish(state->effects);
    state->effects = NULL;
    state->roots.count = state->lost_blocks = 0;
    tc_worker.apart.held_bytes[side] = 0;
  }
  tc_finish(thread);
  if (!tc_worker.trial->remembers_fill) /* else the next trial needs the old side's record */
    tc_worker.earlier_effects = NULL;
  if (thread->scratch.total && !tc_worker.earlier_effects)
    tc_arena_reset(&thread->scratch);
  thread->phase = TC_OUTSIDE;
}

/* ASan's shadow of them goes too, and then says that they are clean. */
static void discard_pages(uintptr_t start, size_t size) {
  size_t scale = 0;
  size_t offset = 0;
  madvise((void *)start, size, MADV_DONTNEED);
  if (!tc_has_asan())
    return;
  __asan_get_shadow_mapping(&scale, &offset);
  uintptr_t page = (uintptr_t)getpagesize();
  uintptr_t first = ((start >> scale) + offset + page - 1) / page * page;
  uintptr_t end = (((start + size) >> scale) + offset) / page * page;
  madvise((void *)first, end - first, MADV_DONTNEED);
}

/* Otherwise the worker would keep the size that its heaviest input needed. */
void tc_give_back_memory(void) {
  enum { MOST_KEPT = 2 << 20 };
  struct tc_thread *thread = tc_worker.thread;
  struct tc_range stack = tc_stack_of(thread, TC_REPLAY_STACK);
  discard_pages(stack.start, stack.size - MOST_KEPT);
  if (thread->journal.lines.mapped <= MOST_KEPT && thread->heap.spare_dirty <= MOST_KEPT)
    return;
  tc_journal_free(&thread->journal);
  tc_heap_free(&thread->heap);
  tc_walk_free(&tc_worker.walk);
  tc_vector_free(&tc_worker.earlier_lines);
  tc_free_block_notes();
}
