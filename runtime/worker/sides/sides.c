/* Starts and ends an input, and runs one side of it within the limits of the trial. */
#include "sides.h"
#include "core/registry.h"
#include "libraries/libraries.h"
#include "support/asan.h"
#include "worker/executables.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  /* The limits on time are checked at each tick. */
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

uint64_t __twincall_turns;
static uint64_t clock_started;

void *tc_push(struct tc_vector *vector, size_t item_size) {
  void *item = tc_vector_push(vector, item_size);
  if (!item)
    tc_die("out of memory");
  return item;
}

void tc_put(struct tc_table *table, uintptr_t key, uint32_t value) {
  if (!tc_table_put(table, key, value))
    tc_die("out of memory");
}

struct tc_text tc_open_text(struct tc_vector *room, size_t size) {
  if (room->mapped < size && !tc_vector_grow(room, size))
    tc_die("out of memory");
  return tc_text_in(room->items, size);
}

/* The callable whose limits apply. With a harness that is the harness itself, since it is not known
 * which function it will call next. */
static size_t limited_callable(const struct tc_sides *sides) {
  return (sides->harness ? sides->harness : sides->callable) - __twincall_plan.callables;
}

static unsigned doublings(const struct tc_sides *sides) {
  return sides->slowness[limited_callable(sides)] + (sides->harness ? HARNESS_DOUBLINGS : 0) +
         (sides->trial->patience == TC_PATIENT ? PATIENT_DOUBLINGS : 0);
}

/* The extra steps, or bytes of memory, that a large input is allowed. A very large one gets less
 * per byte, since code that is quadratic on both sides would use up any allowance. */
static size_t allowance_for_bulk(const struct tc_sides *sides, enum tc_side side) {
  enum { FOR_EACH = 64, FOR_EACH_OF_MANY = 8, SPARE = 4 << 20, TIMES_WITH_PATIENCE = 8 };
  const bool is_patient = sides->trial->patience == TC_PATIENT && side != tc_first_side();
  return tc_min(FOR_EACH * sides->bulk, FOR_EACH_OF_MANY * sides->bulk + SPARE) *
         (is_patient ? TIMES_WITH_PATIENCE : 1);
}

/* Whether to end the run because the worker is stopping. A suspected hang is ended too: it is still
 * announced, and the driver's replay decides. */
static bool is_cut_short(const struct tc_sides *sides, enum tc_side side) {
  return tc_may_stop_midway(sides) ||
         (sides->is_stopping && side == TC_NEW && !sides->trial->sought);
}

static bool is_out_of_time(struct tc_thread *thread) {
  struct tc_sides *sides = TC_OWNER_OF(thread->apart, struct tc_sides, apart);
  uint64_t ticks = ++sides->state[thread->side].ticks;
  /* A step that calls libc can be slow, so a run limited only by time reads the clock each tick. */
  const uint64_t period = sides->trial->patience == TC_BY_THE_CLOCK ? 1 : TICKS_BETWEEN_CLOCKS;
  if (ticks == period)
    clock_started = tc_processor_time();
  if (ticks % period == 0 &&
      ((ticks % TICKS_BETWEEN_CLOCKS == 0 && is_cut_short(sides, thread->side)) ||
       (double)(tc_processor_time() - clock_started) > sides->timeout * 1e9))
    return true;
  uint64_t limit = ((uint64_t)QUICK_TICKS << doublings(sides)) +
                   allowance_for_bulk(sides, thread->side) / STEPS_IN_A_TICK;
  if (thread->side != tc_first_side())
    limit = tc_max(2 * limit, TIMES_THE_OLD_SIDE * sides->state[TC_OLD].ticks);
  return sides->trial->patience != TC_BY_THE_CLOCK && ticks > limit;
}

void tc_open_sides(struct tc_sides *sides) {
  const struct tc_plan *plan = &__twincall_plan;
  sides->thread = tc_thread_create();
  if (!sides->thread)
    tc_die("out of memory");
  sides->thread->apart = &sides->apart;
  sides->most_bulk = SIZE_MAX;
  sides->apart.is_out_of_time = is_out_of_time;
  tc_open_libraries(sides);
  const size_t count = tc_count_all_callables();
  sides->tallies = tc_keep(count * sizeof *sides->tallies);
  for (size_t i = 0; i < count; i++)
    sides->tallies[i].name = plan->callables[i].name;
  sides->has_had_effects = tc_keep(count);
  sides->wants = tc_keep(tc_count_all_callables() * sizeof *sides->wants);
  sides->slowness = tc_keep(count);
}

/* With a harness it counts against the harness, whichever function was being called. */
void tc_count_unchecked(const struct tc_sides *sides, const char *reason) {
  tc_count_inconclusive(&sides->tallies[limited_callable(sides)], reason);
}

static void note_project_frame(const struct tc_place *place, void *found) {
  /* The project's paths are relative; those of the runtime and of libc are not, or climb out. */
  bool is_ours = place->line && *place->file != '/' && strncmp(place->file, "../", 3) != 0 &&
                 strncmp(place->function, "__", 2) != 0;
  if (is_ours && !((struct tc_place *)found)->line)
    *(struct tc_place *)found = *place;
}

struct tc_place tc_place_in_project(const struct tc_trace *trace) {
  struct tc_place place = {0};
  tc_trace_resolve(trace, TC_ALL_FRAMES, note_project_frame, &place);
  return place;
}

/* Raises the limits of a function that keeps passing them, since it may simply need more. */
void tc_note_slow_call(struct tc_sides *sides) {
  struct tc_tally *tally = &sides->tallies[limited_callable(sides)];
  uint8_t *slowness = &sides->slowness[limited_callable(sides)];
  sides->was_slow = true;
  if (sides->trial->is_counted && sides->bulk == 0 && *slowness < MOST_DOUBLINGS &&
      ++tally->hangs > SLOW_CALLS_TOLERATED + 4 * tally->counts[TC_COMPARED_CALLS]) {
    tally->hangs = 0;
    *slowness += 2;
  }
}

/* The allowance is for this call alone, on top of the memory that the side already holds. */
static void set_limits(struct tc_sides *sides, enum tc_side side) {
  size_t bytes = sides->memory_limit;
  if (sides->trial->patience != TC_BY_THE_CLOCK)
    bytes = tc_min(bytes,
                   (((size_t)QUICK_BYTES << doublings(sides)) + 2 * allowance_for_bulk(sides, side))
                       << 2 * (side != tc_first_side()));
  sides->apart.steps_between_ticks = STEPS_IN_A_TICK;
  sides->apart.memory_limit = tc_min(sides->memory_limit, sides->apart.held_bytes[side] + bytes);
  struct tc_journal *journal = &sides->thread->journal;
  journal->line_limit = journal->lines.count + bytes / TC_LINE;
}

static void note_failure(struct tc_sides *sides, enum tc_side side,
                         const struct tc_outcome *outcome) {
  if (outcome->ending == TC_FAULTED)
    sides->failure[side] = outcome->what;
  else if (outcome->ending == TC_HUNG)
    sides->failure[side] =
        outcome->value == TC_MEMORY_LIMIT ? "passes the memory limit" : "passes the time limit";
  else if (outcome->undefined && side == TC_NEW && !sides->failure[side])
    sides->failure[side] = outcome->undefined;
}

void __twincall_grow_stack(uint64_t is_large) {
  if (is_large)
    tc_give_up("puts an array on the stack that grows with the input, to 256 KiB or more");
}

static void take_steps(struct tc_sides *sides, struct tc_side_state *state) {
  enum { BYTES_AS_LONG_AS_A_TURN = 16 };
  const uint64_t turns = __twincall_turns;
  state->least_steps += turns + sides->apart.least_bytes;
  state->most_steps += turns + sides->apart.most_bytes;
  sides->effort += turns + sides->apart.most_bytes / BYTES_AS_LONG_AS_A_TURN;
  __twincall_turns = sides->apart.least_bytes = sides->apart.most_bytes = 0;
}

const struct tc_outcome *tc_run_side(struct tc_sides *sides, enum tc_side side, tc_thunk *run,
                                     void *context, size_t stack_shift) {
  struct tc_thread *thread = sides->thread;
  struct tc_side_state *state = &sides->state[side];
  const struct tc_trial *trial = sides->trial;
  bool is_watched = side == TC_NEW && sides->call == trial->call;
  state->ticks = 0;
  set_limits(sides, side);
  stack_shift += tc_place_side(sides, side);
  memset(state->result, 0, sizeof state->result);
  thread->effects = state->effects;
  thread->watched_site = is_watched ? trial->watched_site : 0;
  tc_journal_watch(&thread->journal, is_watched ? trial->watched_address : 0);
  tc_resume_libraries(side);
  tc_replay(thread, &(struct tc_replay){side, run, context, stack_shift});
  tc_stop_requests(sides, side);
  tc_suspend_libraries(&thread->outcome[TC_OLD]);
  state->effects = thread->effects;
  sides->has_had_effects[limited_callable(sides)] |= state->effects != NULL;
  thread->effects = NULL;
  state->outcome = thread->outcome[TC_OLD];
  note_failure(sides, side, &state->outcome);
  take_steps(sides, state);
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
  (void)unused;
  const struct tc_sides *sides = data;
  enum tc_side side = sides->thread->side;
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

bool tc_begin_sides(struct tc_sides *sides, const struct tc_trial *trial) {
  struct tc_thread *thread = sides->thread;
  sides->trial = trial;
  sides->callable = sides->harness ? sides->harness : __twincall_plan.callables;
  sides->call = SIZE_MAX;
  sides->failure[TC_OLD] = sides->failure[TC_NEW] = NULL;
  sides->errno_before = 0;
  sides->bulk = sides->compared_blocks = 0;
  sides->has_called = false;
  memset(__twincall_plan.probes, 0, __twincall_plan.probe_count);
  tc_forget_blocks();
  tc_forget_requests(&sides->requesting);
  thread->inline_state.fills_arrays = true;
  thread->trace.depth = 0;
  thread->heap.spreads_blocks = trial->spreads_blocks;
  thread->heap.scatter = trial->placement;
  for (int side = tc_first_side(); side < TC_SIDES; side++) {
    if (!tc_needs_constructing(side))
      continue;
    sides->trial = &(struct tc_trial){.patience = TC_BY_THE_CLOCK};
    bool has_run = tc_run_side(sides, side, construct, sides, 0)->ending == TC_RETURNED;
    sides->trial = trial;
    if (has_run)
      continue;
    for (size_t i = 0; trial->is_counted && i < __twincall_plan.callable_count; i++)
      tc_count_inconclusive(&sides->tallies[i], "a constructor of the program cannot be run");
    return false;
  }
  for (int side = 0; side < TC_SIDES; side++)
    sides->state[side].least_steps = sides->state[side].most_steps = 0;
  return true;
}

void tc_end_sides(struct tc_sides *sides) {
  struct tc_thread *thread = sides->thread;
  tc_journal_watch(&thread->journal, 0);
  tc_rewind_with_libraries();
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_side_state *state = &sides->state[side];
    if (state->effects)
      tc_effects_finish(state->effects);
    state->effects = NULL;
    state->roots.count = state->lost_blocks = state->free_stack = 0;
    sides->apart.held_bytes[side] = 0;
  }
  tc_finish(thread);
  if (thread->scratch.total)
    tc_arena_reset(&thread->scratch);
  thread->phase = TC_OUTSIDE;
}

/* Returns the pages to the kernel, along with ASan's shadow of them, which then reads as
 * unpoisoned. */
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

bool tc_free_side_memory(const struct tc_sides *sides) {
  enum { MOST_KEPT = 2 << 20 };
  struct tc_thread *thread = sides->thread;
  struct tc_range stack = tc_stack_of(thread, TC_REPLAY_STACK);
  discard_pages(stack.start, stack.size - MOST_KEPT);
  if (thread->journal.lines.mapped <= MOST_KEPT && thread->heap.spare_dirty <= MOST_KEPT)
    return false;
  tc_journal_free(&thread->journal);
  tc_heap_free(&thread->heap);
  tc_free_block_notes();
  return true;
}
