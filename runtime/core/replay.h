/* The parts of tc_replay that every twin call has inline. */
#ifndef TWINCALL_REPLAY_H
#define TWINCALL_REPLAY_H

#include "exceptions.h"
#include "machine.h"
#include "registry.h"
#include "support/asan.h"
#include "thread.h"

enum { TC_STEPS_BETWEEN_TICKS = 1 << 16 };

void tc_note_duration(const struct tc_thread *thread);

static inline void tc_enter_replay(struct tc_thread *thread, enum tc_side side, const char *top,
                                   int64_t steps) {
  thread->side = side;
  tc_clear_outcome(&thread->outcome[TC_OLD]);
  thread->inline_state.steps = steps;
  thread->replay_started = 0;
  thread->sites = 0;
  thread->journal.stack_top = (uintptr_t)top;
  *(uint64_t *)thread->replay_result = ((uint64_t *)thread->replay_result)[1] = 0;
  *thread->errno_at = thread->errno_before;
  thread->phase = TC_RUNNING_REPLAY;
}

static inline void tc_leave_replay(struct tc_thread *thread) {
  thread->phase = TC_BETWEEN_RUNS;
  thread->outcome[TC_OLD].final_errno = *thread->errno_at;
  if (UNLIKELY(thread->has_saved_exceptions))
    tc_forget_exceptions(thread);
  if (UNLIKELY(thread->replay_started))
    tc_note_duration(thread);
}

/* The old side of a shadow build's call. */
static inline void tc_replay_old(struct tc_thread *thread) {
  tc_thunk *run = thread->target->run[TC_OLD];
  if (UNLIKELY(tc_program_flags & TC_READS_FLOAT_FLAGS) || UNLIKELY(tc_has_asan())) {
    tc_replay(thread, &(struct tc_replay){TC_OLD, run, thread->frame, 0});
    return;
  }
  char *top = thread->replay_stack_top;
  tc_enter_replay(thread, TC_OLD, top, TC_STEPS_BETWEEN_TICKS);
  tc_stack_call(thread->frame, thread->replay_result, run, top, &thread->way_back);
  tc_leave_replay(thread);
}

#endif
