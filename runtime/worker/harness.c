/* Runs a harness on both sides in step. Each side stops when a call into the project has returned,
 * and is resumed once the two have been compared. They share the replay stack, half each. */
#include "core/machine.h"
#include "support/asan.h"
#include "worker.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, GUARD_BYTES = 1 << 20 };

struct strand {
  void *resumption[5]; /* as __builtin_setjmp wants it */
  bool has_started;
  bool is_waiting;
  uintptr_t stopped_at;               /* its stack pointer */
  const struct tc_callable *callable; /* that it is in or has just left; else the harness */
  uintptr_t callback_frame;           /* while the project is calling the harness back */
  size_t claimed_blocks;
};

static struct strand strands[TC_SIDES];
static struct tc_input running;
static bool is_alone;

static struct strand *own_strand(void) {
  return &strands[tc_worker.thread->side];
}

/* Not so in a set-up function, nor in a callback. */
static bool is_at_top_level(void) {
  struct strand *strand = own_strand();
  if ((uintptr_t)__builtin_frame_address(0) > strand->callback_frame)
    strand->callback_frame = 0; /* the callback left by a jump or an exception */
  return !is_alone && strand->has_started && !strand->callback_frame;
}

static size_t size_of_frame(const struct tc_type *signature) {
  if (signature->member_count == 0)
    return sizeof(void *); /* it may hold the address of the result */
  const struct tc_member *last = &tc_members_of(signature)[signature->member_count - 1];
  return last->position / 8 +
         (last->flags & TC_MEMBER_INDIRECT ? sizeof(void *) : tc_type_of(last)->size);
}

void __twincall_before_call(uint64_t callable, void *frame) {
  enum tc_side side = tc_worker.thread->side;
  if (callable == 0 || !is_at_top_level())
    return;
  own_strand()->callable = &__twincall_plan.callables[callable];
  tc_claim_blocks(own_strand()->claimed_blocks, side);
  tc_copy(tc_worker.sides[side].frame, frame,
          tc_min(size_of_frame(own_strand()->callable->side[side].signature), TC_FRAME_BYTES));
}

__attribute__((noinline)) static void wait_for_other_side(struct strand *strand,
                                                          enum tc_ending ending) {
  if (__builtin_setjmp(strand->resumption))
    return;
  strand->is_waiting = true;
  strand->stopped_at = (uintptr_t)__builtin_frame_address(0);
  tc_worker.thread->outcome[TC_OLD].ending = ending;
  tc_stack_escape(tc_worker.thread->way_back);
}

static void end_call(enum tc_ending ending) {
  int error = errno;
  wait_for_other_side(own_strand(), ending);
  own_strand()->callable = __twincall_plan.callables;
  own_strand()->claimed_blocks = tc_worker.thread->heap.blocks.count;
  errno = error;
}

void __twincall_after_call(void *result) {
  enum tc_side side = tc_worker.thread->side;
  if (own_strand()->callable == __twincall_plan.callables || !is_at_top_level())
    return;
  const struct tc_callable_side *callable = &own_strand()->callable->side[side];
  tc_copy(tc_worker.sides[side].result, result,
          callable->result_in_memory ? 0 : callable->result_size);
  end_call(TC_RETURNED);
}

void __twincall_after_setjmp(int value) {
  struct tc_outcome *outcome = &tc_worker.thread->outcome[TC_OLD];
  if (value == 0 || !is_at_top_level() || own_strand()->callable == __twincall_plan.callables)
    return;
  outcome->value = value;
  outcome->goal[0] = outcome->goal[1] = 0;
  outcome->what = "longjmp";
  end_call(TC_JUMPED);
}

void __twincall_called_back(const struct tc_harness_callback *callback, void *frame) {
  struct strand *strand = own_strand();
  if (is_alone || !strand->has_started || strand->callable == __twincall_plan.callables ||
      !is_at_top_level())
    return;
  strand->callback_frame = (uintptr_t)frame;
  tc_note_handed(callback->name, callback->style, callback->signature, frame);
}

void __twincall_callback_returns(void *frame) {
  if (own_strand()->callback_frame == (uintptr_t)frame)
    own_strand()->callback_frame = 0;
}

void *__twincall_open_local(size_t size, size_t alignment) {
  void *local = tc_allocate(TC_MALLOC, size, alignment);
  tc_add_root(tc_worker.thread->side, (uintptr_t)local); /* a jump may leave it open */
  return local;
}

void __twincall_close_local(void *local) {
  struct tc_vector *roots = &tc_worker.sides[tc_worker.thread->side].roots;
  roots->count -= roots->count && ((uintptr_t *)roots->items)[roots->count - 1] == (uintptr_t)local;
  tc_release(TC_MALLOC, local);
}

static void start(void *data, void *unused) {
  (void)unused;
  struct tc_side_state *state = data;
  uint8_t *bytes = __twincall_open_local(running.size, 0);
  tc_will_write(bytes, running.size);
  tc_copy(bytes, running.bytes, running.size);
  int result = __twincall_plan.harness[tc_worker.thread->side](bytes, running.size);
  memset(state->frame, 0, 2 * sizeof(void *));
  memcpy(state->result, &result, sizeof result);
  own_strand()->callable = __twincall_plan.callables;
  tc_end_replay(tc_worker.thread, TC_RETURNED);
}

__attribute__((noinline)) static void resume(void *data, void *unused) {
  (void)data, (void)unused;
  own_strand()->is_waiting = false;
  __builtin_longjmp(own_strand()->resumption, 1);
}

static size_t shift_of(enum tc_side side) {
  static bool is_guarded;
  struct tc_range stack = tc_stack_of(tc_worker.thread, TC_REPLAY_STACK);
  if (!is_guarded && mprotect((void *)(stack.start + stack.size / 2), GUARD_BYTES, PROT_NONE) != 0)
    tc_die("cannot guard the stack");
  is_guarded = true;
  return side == TC_NEW ? stack.size / 2 : 0;
}

/* A side starts a page down, which leaves room for the frame that resumes it. */
static const struct tc_outcome *advance(enum tc_side side) {
  bool has_started = strands[side].has_started;
  strands[side].has_started = true;
  return tc_run_side(side, has_started ? resume : start, shift_of(side) + (has_started ? 0 : PAGE));
}

static void run_out(enum tc_side side) {
  while (strands[side].is_waiting)
    advance(side);
}

size_t tc_free_stack_shift(enum tc_side side) {
  if (!strands[side].is_waiting)
    return tc_has_harness() ? shift_of(side) : 0;
  return ((uintptr_t)tc_worker.thread->replay_stack_top - strands[side].stopped_at) / PAGE * PAGE +
         2 * (size_t)PAGE;
}

/* Frames that are never resumed would keep their red zones. */
static void abandon(enum tc_side side) {
  uintptr_t top = (uintptr_t)tc_worker.thread->replay_stack_top - shift_of(side);
  uintptr_t bottom = strands[side].stopped_at / PAGE * PAGE;
  if (strands[side].is_waiting)
    __asan_unpoison_memory_region((void *)bottom, top - bottom);
  strands[side] = (struct strand){0};
}

static size_t count_occurrence(const struct tc_callable *callable) {
  static struct tc_table counts;
  if (tc_worker.call == 0)
    tc_table_clear(&counts);
  uint32_t count = tc_table_get(&counts, (uintptr_t)callable) + 1;
  tc_walk_put(&tc_worker.walk, &counts, (uintptr_t)callable, count);
  return count;
}

static bool are_in_step(void) {
  bool both_returned =
      (strands[TC_OLD].is_waiting || tc_worker.sides[TC_OLD].outcome.ending == TC_RETURNED) &&
      (strands[TC_NEW].is_waiting || tc_worker.sides[TC_NEW].outcome.ending == TC_RETURNED);
  if (tc_is_single() || !both_returned || strands[TC_OLD].callable == strands[TC_NEW].callable)
    return true;
  if (tc_worker.trial->is_counted)
    tc_count_unchecked("the harness goes on to different calls on the two sides, though the calls "
                       "before gave the same; a macro that it uses may have changed");
  return false;
}

/* Returns whether both sides wait at the end of a call that showed nothing. */
static bool take_step(void) {
  tc_begin_call();
  tc_worker.callable = __twincall_plan.callables;
  if (!tc_is_single() && !tc_old_side_allows(advance(TC_OLD)))
    return false;
  advance(TC_NEW);
  if (tc_has_failed(&tc_worker.sides[TC_OLD].outcome))
    run_out(TC_NEW); /* it has fixed the fault only if it gets to the end */
  tc_worker.callable = strands[TC_NEW].callable;
  if (tc_worker.trial->sought || tc_worker.trial->patience == TC_BY_THE_CLOCK)
    tc_worker.occurrence = count_occurrence(tc_worker.callable);
  return are_in_step() && tc_settle_call() && strands[TC_NEW].is_waiting;
}

/* An input on which the old side faults is no finding, however late it does. */
static void see_old_side_out(void) {
  run_out(TC_OLD);
  const struct tc_outcome *old = &tc_worker.sides[TC_OLD].outcome;
  bool is_new_fault = tc_worker.failure[TC_OLD] && !tc_worker.old_is_undefined;
  if (!is_new_fault && old->ending != TC_GAVE_UP && old->ending != TC_DROPPED)
    return;
  tc_walk_reset(&tc_worker.walk);
  run_out(TC_NEW);
  if (tc_old_side_allows(old))
    tc_count_call(tc_fate_of_fault());
}

/* The harness's own row counts whole inputs. */
static void count_input(void) {
  if (!tc_worker.trial->is_counted || tc_worker.callable == __twincall_plan.callables)
    return;
  if (tc_worker.failure[TC_OLD])
    tc_count(tc_worker.tallies, tc_fate_of_fault());
  else if (tc_worker.has_diverged)
    tc_count(tc_worker.tallies, TC_COMPARED_CALLS);
}

void tc_run_harness(struct tc_input input) {
  running = input;
  for (int side = 0; side < TC_SIDES; side++)
    strands[side].callable = __twincall_plan.callables;
  for (tc_worker.call = 0; take_step();)
    tc_worker.call++;
  if (strands[TC_OLD].is_waiting && (tc_worker.walk.differences.count > 0 || tc_worker.is_replay))
    see_old_side_out();
  if (tc_worker.is_replay && tc_worker.failure[TC_OLD])
    run_out(TC_NEW);
  count_input();
  tc_worker.cost = input.size / TC_ITEM_BYTES;
  abandon(TC_OLD);
  abandon(TC_NEW);
}

void tc_run_harness_alone(struct tc_input input) {
  running = input;
  is_alone = true;
  tc_run_side(TC_NEW, start, 0);
}
