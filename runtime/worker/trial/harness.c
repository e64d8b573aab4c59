/* Runs a harness on both sides in step. Each side stops when a call into the project has returned,
 * and is resumed once the two have been compared. They share the replay stack, half each. */
#include "core/machine.h"
#include "launch.h"
#include "support/asan.h"
#include "trial.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, GUARD_BYTES = 1 << 20 };

/* One side's run of the harness, as a coroutine. */
struct strand {
  void *resumption[5]; /* as __builtin_setjmp wants it */
  bool has_started;
  bool is_waiting;
  uintptr_t stopped_at;               /* its stack pointer */
  const struct tc_callable *callable; /* the function it is in or just left; else the harness */
  uintptr_t callback_frame;           /* while the project is calling the harness back */
  size_t claimed_blocks;
};

static struct tc_runner *registered; /* global, since the hooks get no context */
static struct strand strands[TC_SIDES];
static struct tc_input running;
static bool is_alone;
static bool has_null_data;

void tc_register_harness(struct tc_runner *runner) {
  registered = runner;
}

static struct strand *own_strand(void) {
  return &strands[registered->sides->thread->side];
}

/* Whether the harness's main code is running, rather than its set-up function or a callback. */
static bool is_at_top_level(void) {
  struct strand *strand = own_strand();
  if ((uintptr_t)__builtin_frame_address(0) > strand->callback_frame)
    strand->callback_frame = 0; /* the callback left by a jump or an exception */
  return strand->has_started && !strand->callback_frame;
}

static size_t size_of_frame(const struct tc_type *signature) {
  if (signature->member_count == 0)
    return sizeof(void *); /* it may hold the address of the result */
  const struct tc_member *last = &tc_members_of(signature)[signature->member_count - 1];
  return last->position / 8 +
         (last->flags & TC_MEMBER_INDIRECT ? sizeof(void *) : tc_type_of(last)->size);
}

void __twincall_before_call(uint64_t callable, void *frame) {
  struct tc_sides *sides = registered->sides;
  enum tc_side side = sides->thread->side;
  if (callable == 0 || !is_at_top_level())
    return;
  own_strand()->callable = &__twincall_plan.callables[callable];
  tc_claim_blocks(sides, own_strand()->claimed_blocks, side);
  if (tc_executable_of(sides->harness)) {
    size_t first = sides->thread->heap.blocks.count;
    tc_enter_watched_call(sides, own_strand()->callable, frame);
    tc_claim_blocks(sides, first, side);
  }
  tc_copy(sides->state[side].frame, frame,
          tc_min(size_of_frame(own_strand()->callable->side[side].signature), TC_FRAME_BYTES));
}

__attribute__((noinline)) static void
wait_for_other_side(const struct tc_sides *sides, struct strand *strand, enum tc_ending ending) {
  if (__builtin_setjmp(strand->resumption))
    return;
  strand->is_waiting = true;
  strand->stopped_at = (uintptr_t)__builtin_frame_address(0);
  sides->thread->outcome[TC_OLD].ending = ending;
  tc_stack_escape(sides->thread->way_back);
}

static void end_call(const struct tc_sides *sides, enum tc_ending ending) {
  int error = errno;
  if (!is_alone)
    wait_for_other_side(sides, own_strand(), ending);
  own_strand()->callable = sides->harness;
  own_strand()->claimed_blocks = sides->thread->heap.blocks.count;
  errno = error;
}

void __twincall_after_call(void *result) {
  struct tc_sides *sides = registered->sides;
  enum tc_side side = sides->thread->side;
  if (own_strand()->callable == sides->harness || !is_at_top_level())
    return;
  const struct tc_callable_side *callable = &own_strand()->callable->side[side];
  tc_copy(sides->state[side].result, result,
          callable->result_in_memory ? 0 : callable->result_size);
  end_call(sides, TC_RETURNED);
}

void __twincall_after_setjmp(int value) {
  struct tc_sides *sides = registered->sides;
  struct tc_outcome *outcome = &sides->thread->outcome[TC_OLD];
  if (value == 0 || !is_at_top_level() || own_strand()->callable == sides->harness)
    return;
  outcome->value = value;
  outcome->goal[0] = outcome->goal[1] = 0;
  outcome->what = "longjmp";
  end_call(sides, TC_JUMPED);
}

void __twincall_called_back(const struct tc_harness_callback *callback, void *frame) {
  struct strand *strand = own_strand();
  if (!strand->has_started || strand->callable == registered->sides->harness || !is_at_top_level())
    return;
  strand->callback_frame = (uintptr_t)frame;
  if (!is_alone)
    tc_note_handed(registered->judge, callback->name, callback->style, callback->signature, frame);
}

void __twincall_callback_returns(void *frame) {
  if (own_strand()->callback_frame == (uintptr_t)frame)
    own_strand()->callback_frame = 0;
}

void *__twincall_open_local(size_t size, size_t alignment) {
  struct tc_sides *sides = registered->sides;
  void *local = tc_allocate(TC_MALLOC, size, alignment);
  tc_add_root(sides, sides->thread->side, (uintptr_t)local); /* a jump may leave it open */
  return local;
}

void __twincall_close_local(void *local) {
  struct tc_sides *sides = registered->sides;
  struct tc_vector *roots = &sides->state[sides->thread->side].roots;
  roots->count -= roots->count && ((uintptr_t *)roots->items)[roots->count - 1] == (uintptr_t)local;
  tc_release(TC_MALLOC, local);
}

static int call_harness(enum tc_side side) {
  uint8_t *bytes = __twincall_open_local(running.size, 0);
  tc_will_write(bytes, running.size);
  tc_copy(bytes, running.bytes, running.size);
  return __twincall_plan.harness[side](has_null_data ? NULL : bytes, running.size);
}

static void start(void *data, void *unused) {
  enum { MOST_PARAMETERS = 3 };
  (void)unused;
  struct tc_sides *sides = data;
  struct tc_side_state *state = &sides->state[sides->thread->side];
  int result = tc_executable_of(sides->harness) ? tc_start_executable(sides)
                                                : call_harness(sides->thread->side);
  memset(state->frame, 0, MOST_PARAMETERS * sizeof(void *));
  memcpy(state->result, &result, sizeof result);
  own_strand()->callable = sides->harness;
  tc_end_replay(sides->thread, TC_RETURNED);
}

__attribute__((noinline)) static void resume(void *data, void *unused) {
  (void)data, (void)unused;
  own_strand()->is_waiting = false;
  __builtin_longjmp(own_strand()->resumption, 1);
}

static size_t shift_of(const struct tc_sides *sides, enum tc_side side) {
  static bool is_guarded;
  struct tc_range stack = tc_stack_of(sides->thread, TC_REPLAY_STACK);
  if (!is_guarded && mprotect((void *)(stack.start + stack.size / 2), GUARD_BYTES, PROT_NONE) != 0)
    tc_die("cannot guard the stack");
  is_guarded = true;
  return side == TC_NEW ? stack.size / 2 : 0;
}

/* A side starts one page below the top of its stack, so that the frame of resume() fits above
 * it. */
static const struct tc_outcome *advance(struct tc_sides *sides, enum tc_side side) {
  bool has_started = strands[side].has_started;
  strands[side].has_started = true;
  const struct tc_outcome *outcome = tc_run_side(sides, side, has_started ? resume : start, sides,
                                                 shift_of(sides, side) + (has_started ? 0 : PAGE));
  size_t in_use = (uintptr_t)sides->thread->replay_stack_top - strands[side].stopped_at;
  sides->state[side].free_stack =
      strands[side].is_waiting ? in_use / PAGE * PAGE + 2 * (size_t)PAGE : shift_of(sides, side);
  return outcome;
}

/* Runs a side to its end, within the time limit, since it may make calls for ever. A test is not
 * run further: each of its calls is judged alone, whatever the test does next. */
static void run_out(struct tc_sides *sides, enum tc_side side) {
  const struct tc_executable *executable = tc_executable_of(sides->harness);
  const uint64_t start = tc_processor_time();
  while (strands[side].is_waiting && !(executable && executable->kind == TC_TEST)) {
    if ((double)(tc_processor_time() - start) >= sides->timeout * 1e9) {
      if (side == TC_NEW && !sides->failure[side])
        sides->failure[side] = "passes the time limit";
      return;
    }
    advance(sides, side);
  }
}

/* Unpoisons the stack of a side that is never resumed, or ASan's red zones would stay on it. */
static void abandon(const struct tc_sides *sides, enum tc_side side) {
  uintptr_t top = (uintptr_t)sides->thread->replay_stack_top - shift_of(sides, side);
  uintptr_t bottom = strands[side].stopped_at / PAGE * PAGE;
  if (strands[side].is_waiting)
    __asan_unpoison_memory_region((void *)bottom, top - bottom);
  strands[side] = (struct strand){0};
}

static size_t count_occurrence(const struct tc_sides *sides, const struct tc_callable *callable) {
  static struct tc_table counts;
  if (sides->call == 0)
    tc_table_clear(&counts);
  uint32_t count = tc_table_get(&counts, (uintptr_t)callable) + 1;
  tc_put(&counts, (uintptr_t)callable, count);
  return count;
}

static bool are_in_step(const struct tc_sides *sides) {
  bool both_returned =
      (strands[TC_OLD].is_waiting || sides->state[TC_OLD].outcome.ending == TC_RETURNED) &&
      (strands[TC_NEW].is_waiting || sides->state[TC_NEW].outcome.ending == TC_RETURNED);
  if (tc_is_single() || !both_returned || strands[TC_OLD].callable == strands[TC_NEW].callable)
    return true;
  if (sides->trial->is_counted)
    tc_count_unchecked(sides,
                       "the harness goes on to different calls on the two sides, though the calls "
                       "before gave the same; a macro that it uses may have changed");
  return false;
}

static bool is_fair_step(struct tc_sides *sides) {
  struct tc_halt halts[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    halts[side] = (struct tc_halt){strands[side].callable, strands[side].callback_frame != 0};
  return !tc_executable_of(sides->harness) || tc_is_fair_step(sides, halts);
}

/* Runs both sides to the end of their next call into the project, and judges it. Returns whether
 * the harness is to go on. */
static bool take_step(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  tc_begin_call(judge);
  sides->callable = sides->harness;
  if (!tc_is_single() && !tc_old_side_allows(judge, advance(sides, TC_OLD)))
    return false;
  advance(sides, TC_NEW);
  if (!is_fair_step(sides))
    return false;
  if (tc_has_failed(&sides->state[TC_OLD].outcome))
    run_out(sides, TC_NEW); /* it has fixed the fault only if it gets to the end */
  sides->callable = strands[TC_NEW].callable;
  if (sides->trial->sought || sides->trial->patience == TC_BY_THE_CLOCK)
    sides->occurrence = count_occurrence(sides, sides->callable);
  return are_in_step(sides) && tc_settle_call(judge) && strands[TC_NEW].is_waiting &&
         (!tc_executable_of(sides->harness) || tc_launch_goes_on(sides));
}

/* Runs the old side to its end and, if it faults, discards the differences: such an input is no
 * finding, however late the fault comes. */
static void see_old_side_out(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  run_out(sides, TC_OLD);
  const struct tc_outcome *old = &sides->state[TC_OLD].outcome;
  bool is_new_fault = sides->failure[TC_OLD] && !judge->old_is_undefined;
  if (!is_new_fault && old->ending != TC_GAVE_UP && old->ending != TC_DROPPED)
    return;
  tc_walk_reset(&judge->walk);
  run_out(sides, TC_NEW);
  if (tc_old_side_allows(judge, old))
    tc_count_call(judge, tc_fate_of_fault(sides));
}

/* The harness's tally counts whole inputs. This adds one that ended at a call into the project. */
static void count_input(const struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  if (!sides->trial->is_counted || sides->callable == sides->harness)
    return;
  if (sides->failure[TC_OLD])
    tc_count(sides->tallies, tc_fate_of_fault(sides));
  else if (judge->has_diverged)
    tc_count(sides->tallies, TC_COMPARED_CALLS);
}

static void begin(struct tc_runner *runner, struct tc_input input) {
  running = input;
  runner->caller->decoded = NULL;
  runner->caller->stock.count = 0;
  for (int side = 0; side < TC_SIDES; side++)
    strands[side].callable = runner->sides->harness;
  if (tc_executable_of(runner->sides->harness))
    tc_begin_launch(runner->sides, input);
}

void tc_run_harness(struct tc_runner *runner, struct tc_input input) {
  struct tc_judge *judge = runner->judge;
  struct tc_sides *sides = runner->sides;
  begin(runner, input);
  for (sides->call = 0; take_step(judge);)
    sides->call++;
  if (strands[TC_OLD].is_waiting && (judge->walk.differences.count > 0 || runner->is_replay))
    see_old_side_out(judge);
  if (runner->is_replay && sides->failure[TC_OLD])
    run_out(sides, TC_NEW);
  count_input(judge);
  sides->cost = input.size / TC_ITEM_BYTES;
  abandon(sides, TC_OLD);
  abandon(sides, TC_NEW);
}

void tc_try_null_data(struct tc_runner *runner) {
  has_null_data = true;
  tc_scout_for_lines(runner, (struct tc_input){(const uint8_t *)"", 0}, 0);
  has_null_data = false;
}

void tc_run_harness_alone(struct tc_runner *runner, struct tc_input input) {
  struct tc_sides *sides = runner->sides;
  static const struct tc_trial trial = {.patience = TC_BY_THE_CLOCK, .is_observed = true};
  sides->apart.lets_faults_through = true;
  if (!tc_begin_input(runner, &trial))
    return;
  begin(runner, input);
  is_alone = strands[TC_NEW].has_started = true;
  tc_run_side(sides, TC_NEW, start, sides, 0);
}
