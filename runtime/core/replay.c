/* Runs a side against the record, on a stack of its own, and stops it if it hangs. */
#include "replay.h"

#include "support/options.h"
#include "tally.h"

#include <time.h>
#include <xmmintrin.h>

enum { TIMES_THE_LIVE_RUN = 50, RED_ZONE = 128 };
static const uint64_t second = 1000000000;
static const uint64_t least_patience = 20000000;

uint64_t tc_processor_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * second + now.tv_nsec;
}

/* The nanoseconds that a replay may take. They halve with every hang, so that an old side that
 * hangs on many calls does not stall the program for seconds each time, but stay well above the
 * longest replay that did end. */
static uint64_t patience(const struct tc_thread *thread) {
  const struct tc_tally *tally = thread->target->tally;
  uint64_t usual = (uint64_t)(tc_options.old_timeout * (double)second);
  uint64_t shortened = tc_max(usual >> tc_min(tally->hangs, 32), least_patience);
  shortened = tc_min(usual, tc_max(shortened, 10 * tally->longest_replay));
  return shortened + TIMES_THE_LIVE_RUN * thread->live_time;
}

static int64_t steps_between_ticks(const struct tc_thread *thread) {
  return thread->apart ? thread->apart->steps_between_ticks : TC_STEPS_BETWEEN_TICKS;
}

/* Called each time the side has used up its steps, so short calls never read a clock. The limit is
 * on processor time, so that a loaded machine or a debugger does not look like a hang. */
void tc_tick(void) {
  struct tc_thread *thread = tc_this_thread();
  thread->inline_state.steps = steps_between_ticks(thread);
  if (thread->phase != TC_RUNNING_REPLAY)
    return;
  if (thread->apart) {
    if (thread->apart->is_out_of_time(thread))
      tc_end_replay(thread, TC_HUNG);
    return;
  }
  uint64_t now = tc_coarse_now();
  if (!thread->live_time)
    thread->live_time = now - thread->started + 1;
  if (now == thread->last_tick) /* the processor's time takes a system call */
    return;
  thread->last_tick = now;
  if (!thread->replay_started)
    thread->replay_started = tc_processor_time();
  else if (tc_processor_time() - thread->replay_started > patience(thread))
    tc_end_replay(thread, TC_HUNG);
}

void tc_note_duration(const struct tc_thread *thread) {
  struct tc_tally *tally = thread->target->tally;
  if (thread->outcome[TC_OLD].ending == TC_HUNG)
    tally->hangs++;
  else
    tally->longest_replay =
        tc_max(tally->longest_replay, tc_processor_time() - thread->replay_started);
}

void tc_end_replay(struct tc_thread *thread, enum tc_ending ending) {
  thread->outcome[TC_OLD].ending = ending;
  thread->deepest_stack = (uintptr_t)__builtin_frame_address(0);
  tc_stack_escape(thread->way_back);
}

static struct tc_range tell_asan_of_stack(struct tc_range stack) {
  void *fake_stack;
  const void *bottom;
  size_t size;
  __sanitizer_start_switch_fiber(&fake_stack, (void *)stack.start, stack.size);
  __sanitizer_finish_switch_fiber(fake_stack, &bottom, &size);
  return (struct tc_range){(uintptr_t)bottom, size};
}

static void run_under_asan(struct tc_thread *thread, const struct tc_replay *replay, char *top) {
  struct tc_range stack = tc_stack_of(thread, TC_REPLAY_STACK);
  stack.size = (uintptr_t)top - stack.start; /* on longjmp, ASan unpoisons up to this end */
  struct tc_range home = tell_asan_of_stack(stack);
  thread->deepest_stack = (uintptr_t)top;
  tc_stack_call(replay->frame, thread->replay_result, replay->run, top, &thread->way_back);
  tell_asan_of_stack(home);
  /* Frames that a fault or an exit left behind are still poisoned, and would trip the next replay.
   */
  uintptr_t deepest = tc_max(thread->deepest_stack - RED_ZONE, stack.start) / 16 * 16;
  if (deepest < (uintptr_t)top)
    __asan_unpoison_memory_region((void *)deepest, (uintptr_t)top - deepest);
}

void tc_replay(struct tc_thread *thread, const struct tc_replay *replay) {
  char *top = thread->replay_stack_top - replay->stack_shift;
  /* The program must see the live run's floating-point flags, not the replay's. Saving them is
   * slow, so it is done only if the program reads them. */
  bool keeps_float_flags = tc_program_flags & TC_READS_FLOAT_FLAGS;
  unsigned float_flags = UNLIKELY(keeps_float_flags) ? _mm_getcsr() : 0;
  tc_enter_replay(thread, replay->side, top, steps_between_ticks(thread));
  if (tc_has_asan())
    run_under_asan(thread, replay, top);
  else
    tc_stack_call(replay->frame, thread->replay_result, replay->run, top, &thread->way_back);
  tc_leave_replay(thread);
  if (UNLIKELY(keeps_float_flags))
    _mm_setcsr(float_flags);
}
