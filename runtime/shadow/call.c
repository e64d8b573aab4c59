/* One twin call: run the new revision for real, undo it, replay the old one, compare, and leave
 * the new one's state. */
#include "call.h"

#include "compare/endings.h"
#include "core/hooks.h"
#include "core/replay.h"
#include "libc/libc.h"
#include "report/events.h"
#include "report/process.h"
#include "report/summary.h"
#include "support/options.h"

#include <pthread.h>
#include <string.h>

enum { MOST_TRUSTED_CALLS = 4096 };

/* Under `twincall run`, the frame of the outermost target that is running. A longjmp out of a call
 * that is not compared leaves a stale value, until a call starts higher on the stack. */
static _Thread_local uintptr_t outermost_frame __attribute__((tls_model("initial-exec")));

void tc_rewind(struct tc_thread *thread) {
  tc_journal_rewind(&thread->journal);
  tc_heap_rewind(&thread->heap);
  if (thread->effects)
    tc_effects_rewind(thread->effects);
}

void tc_replay_again(struct tc_thread *thread, enum tc_side side, size_t stack_shift) {
  tc_rewind(thread);
  tc_replay(thread,
            &(struct tc_replay){side, thread->target->run[side], thread->frame, stack_shift});
}

__attribute__((noinline)) static void finish_records(struct tc_thread *thread) {
  if (thread->effects)
    tc_effects_finish(thread->effects);
  thread->effects = NULL;
  tc_finish_records(thread);
}

/* Whether the call did more than write to memory. */
static inline bool has_records(const struct tc_thread *thread) {
  return (uintptr_t)thread->effects | thread->heap.blocks.count | thread->heap.smallest_refused |
         thread->ignored.count | thread->entered.count;
}

void tc_finish_call(struct tc_thread *thread) {
  thread->phase = TC_BETWEEN_RUNS;
  tc_journal_reset(&thread->journal);
  if (UNLIKELY(has_records(thread)))
    finish_records(thread);
}

/* Signals that had to wait arrive here, and their handlers may make twin calls of their own. */
static void hand_back(struct tc_thread *thread, int error) {
  thread->phase = TC_OUTSIDE;
  if (UNLIKELY(thread->deferred_signals))
    tc_release_signals(thread);
  *thread->errno_at = error;
}

__attribute__((noinline)) static void abandon(struct tc_thread *thread) {
  int error = *thread->errno_at;
  if (thread->outcome[TC_NEW].ending == TC_DROPPED)
    tc_count(thread->target->tally, TC_DROPPED_CALLS);
  else
    tc_count_inconclusive(thread->target->tally, thread->reason);
  tc_finish_call(thread);
  hand_back(thread, error);
}

static bool same_result(const struct tc_thread *thread) {
  const struct tc_target *target = thread->target;
  /* The first word starts out as zero on both sides, so a narrower result compares as a word. */
  if (LIKELY(!target->flags && target->result_size <= sizeof(uint64_t)))
    return *(const uint64_t *)thread->result == *(const uint64_t *)thread->replay_result;
  size_t words = target->flags & TC_RESULT_IN_MEMORY ? 0 : (target->result_size + 7) / 8;
  for (size_t i = 0; i < words; i++)
    if (((const uint64_t *)thread->result)[i] != ((const uint64_t *)thread->replay_result)[i])
      return false;
  return !(target->flags & TC_RESULT_RELAID);
}

static void note_effect_difference(const struct tc_effect_difference *difference, void *found) {
  (void)difference;
  *(bool *)found = true;
}

__attribute__((noinline)) static bool have_same_effects(const struct tc_thread *thread) {
  bool differ = false;
  tc_effects_compare(thread->effects, false, note_effect_difference, NULL, &differ);
  return !differ;
}

/* Whether both sides ended alike and wrote the same bytes, which is the common case. Memory then
 * already holds what the live run left, and needs no restoring. */
static bool is_identical(const struct tc_thread *thread) {
  const struct tc_outcome *old = &thread->outcome[TC_OLD];
  const struct tc_outcome *new = &thread->outcome[TC_NEW];
  bool is_unusual =
      old->ending | new->ending | (uintptr_t)new->undefined | (uintptr_t)thread->relaid;
  if (UNLIKELY(is_unusual || !same_result(thread) ||
               (old->stored_errno | new->stored_errno && old->final_errno != new->final_errno)))
    return false;
  enum tc_agreement memory = tc_journal_compare(&thread->journal);
  /* Bytes that only the old side wrote, in a new block or in the result, are uninitialised in the
   * new side even if they happen to be equal. */
  if (UNLIKELY(memory != TC_SAME_WRITES) &&
      (memory == TC_OTHER_VALUES || thread->heap.blocks.count ||
       thread->target->flags & TC_RESULT_IN_MEMORY))
    return false;
  return (LIKELY(!thread->heap.blocks.count) || tc_heap_agrees(&thread->heap)) &&
         (LIKELY(!thread->effects) || have_same_effects(thread));
}

__attribute__((noinline)) static void credit_changes(const struct tc_thread *thread) {
  for (size_t i = 0; i < thread->entered.count; i++) {
    struct tc_function *function = ((struct tc_function **)thread->entered.items)[i];
    function->ran = function;
    if (function->flags & TC_FUNCTION_PROBE)
      tc_log_probe(thread->target, function);
  }
}

static inline void count_agreement(const struct tc_thread *thread) {
  if (UNLIKELY(thread->unchecked)) {
    tc_count_inconclusive(thread->target->tally, thread->unchecked);
    return;
  }
  tc_count(thread->target->tally, TC_COMPARED_CALLS);
  if (UNLIKELY(thread->entered.count))
    credit_changes(thread);
}

static void count_old_failure(const struct tc_thread *thread) {
  const struct tc_outcome *new = &thread->outcome[TC_NEW];
  const bool is_fixed = !tc_has_failed(new) && !new->undefined;
  tc_count(thread->target->tally, is_fixed ? TC_FIXED_FAULTS : TC_PREEXISTING_FAULTS);
  /* For `twincall run`, a line that only ran into a fault has not run. A guard against a fault runs
   * only where the old side has it, so that counts. */
  if (!tc_options.is_driven || is_fixed)
    credit_changes(thread);
}

/* Counts a call whose sides were not identical. If the old side faulted, hung or had undefined
 * behaviour, no difference is reported against the new one. */
__attribute__((noinline)) static void judge(struct tc_thread *thread) {
  struct tc_tally *tally = thread->target->tally;
  const struct tc_outcome *old = &thread->outcome[TC_OLD];
  bool is_undefined = old->undefined != NULL;
  if (old->ending == TC_DROPPED) {
    tc_count(tally, TC_DROPPED_CALLS);
    return;
  }
  enum tc_judgement judgement = TC_DIFFERED;
  if (old->ending == TC_GAVE_UP)
    judgement = TC_UNDECIDED;
  else if (!tc_has_failed(old))
    judgement = tc_explain(thread, !is_undefined && !thread->doubt);

  if (judgement == TC_AGREED) {
    count_agreement(thread);
  } else if (judgement == TC_UNDECIDED || thread->doubt) {
    tc_count_inconclusive(tally, judgement == TC_UNDECIDED ? thread->reason : thread->doubt);
  } else if (tc_has_failed(old) || is_undefined) {
    count_old_failure(thread);
  } else {
    tc_count(tally, TC_COMPARED_CALLS);
    credit_changes(thread);
  }
}

static void compare_with_old(struct tc_thread *thread) {
  thread->live_footprint = thread->journal.lines.count * TC_LINE + thread->scratch.total;
  tc_journal_set_aside(&thread->journal);
  if (UNLIKELY(tc_program_flags & TC_HAS_CHANGED_CONSTANTS))
    tc_look_for_changed_constants(thread);
  if (UNLIKELY(thread->heap.blocks.count))
    tc_heap_set_aside(&thread->heap);
  if (UNLIKELY(thread->effects))
    tc_effects_rewind(thread->effects);
  tc_replay_old(thread);

  bool identical = is_identical(thread);
  if (LIKELY(identical))
    count_agreement(thread);
  else
    judge(thread);
  struct tc_invariant_checks *checks = UNLIKELY(tc_program_flags & TC_HAS_INVARIANTS)
                                           ? tc_invariants_prepare(thread, identical)
                                           : NULL;
  if (UNLIKELY(!identical || checks))
    tc_journal_restore_live(&thread->journal);
  tc_finish_call(thread);
  if (UNLIKELY(checks))
    tc_invariants_check(thread, checks);
}

static bool only_code_can_differ(const struct tc_target *target) {
  const uint64_t hindrances = TC_HAS_CHANGED_DATA | TC_HAS_CHANGED_CONSTANTS | TC_HAS_INVARIANTS;
  return tc_options.skips_unchanged && !(tc_program_flags & hindrances) &&
         !(target->flags & TC_RESULT_RELAID);
}

/* If the live run met no changed code or data, the old side would do the same, and can be skipped.
 * A fault is still replayed, to be counted as preexisting. */
static bool would_repeat_live_run(const struct tc_thread *thread) {
  const struct tc_outcome *new = &thread->outcome[TC_NEW];
  return !thread->inline_state.met_change && only_code_can_differ(thread->target) &&
         !tc_has_failed(new) && !new->undefined && !thread->doubt && !thread->unchecked;
}

__attribute__((flatten)) static void conclude(struct tc_thread *thread) {
  int error = *thread->errno_at;
  thread->phase = TC_BETWEEN_RUNS;
  if (UNLIKELY(thread->outcome[TC_NEW].ending != TC_RETURNED) &&
      outermost_frame == (uintptr_t)thread->frame)
    outermost_frame = 0;
  if (UNLIKELY(thread->interrupted_by)) {
    struct tc_text reason = tc_text_in(thread->reason, sizeof thread->reason);
    const char *name = sigabbrev_np(thread->interrupted_by);
    tc_print(&reason, "was interrupted by the program's handler for ");
    if (name)
      tc_print(&reason, "SIG%s", name);
    else
      tc_print(&reason, "signal %d", (int)thread->interrupted_by);
    abandon(thread);
    return;
  }
  if (would_repeat_live_run(thread)) {
    tc_count(thread->target->tally, TC_UNCHANGED_CALLS);
    tc_finish_call(thread);
    hand_back(thread, error);
    return;
  }
  thread->outcome[TC_NEW].final_errno = error;
  /* Code built without the plugin can replace our signal handlers unnoticed, so check them again,
   * at growing intervals. */
  if (UNLIKELY(++thread->replays > thread->signals_trusted_until)) {
    thread->signals_trusted_until =
        thread->replays + tc_min(thread->replays, MOST_TRUSTED_CALLS) - 1;
    tc_guard_signals(thread);
  }

  sigset_t mask;
  bool unblocks = thread->blocks_faults;
  if (UNLIKELY(unblocks))
    tc_unblock_faults(&mask);
  compare_with_old(thread);
  if (UNLIKELY(unblocks))
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (UNLIKELY(tc_options.halts))
    tc_halt_if_diverged();
  hand_back(thread, error);
}

static void begin(struct tc_thread *thread, struct tc_target *target, void *frame, void *result,
                  uintptr_t stack_top) {
  if (UNLIKELY(thread->journal.used_count))
    tc_journal_reset(&thread->journal);
  if (UNLIKELY(thread->scratch.total))
    tc_arena_reset(&thread->scratch);
  thread->side = TC_NEW;
  thread->target = target;
  thread->frame = frame;
  thread->result = result;
  thread->live_stack_top = thread->journal.stack_top = stack_top;
  thread->errno_before = *thread->errno_at;
  thread->started = tc_coarse_now();
  thread->live_time = 0;
  tc_clear_outcome(&thread->outcome[TC_NEW]);
  thread->unchecked = NULL;
  thread->relaid = NULL;
  thread->interrupted_by = 0;
  thread->sites = 0;
  thread->inline_state.met_change = false;
  *(uint64_t *)result = ((uint64_t *)result)[1] = 0;
  __asm__ volatile("" ::: "memory");
  thread->phase = TC_RUNNING_LIVE;
}

/* A signal handler may have left the live run by longjmp. If the stack is now at or above where
 * that run began, it is over; otherwise this call is nested in it. */
static bool is_free_for_call(struct tc_thread *thread, uintptr_t stack_top) {
  if (thread->phase != TC_RUNNING_LIVE || stack_top < thread->live_stack_top ||
      tc_is_on_signal_stack())
    return false;
  tc_give_up("was left by a jump from a signal handler");
  return true;
}

static bool is_sampled(struct tc_tally *tally) {
  uint64_t earlier = tc_count(tally, TC_ALL_CALLS);
  return LIKELY(tc_options.sample == 1) || earlier % tc_options.sample == 0;
}

static void set_hooks(void) {
  tc_hooks.conclude = conclude;
  tc_hooks.abandon = abandon;
  tc_hooks.free_workspace = tc_workspace_free;
}

/* Prepares for a thread's first call, or its first since a file was loaded or unloaded. The index
 * is built now, so that a lack of memory for it is known before the call starts. */
__attribute__((noinline)) static struct tc_thread *catch_up(struct tc_thread *thread) {
  static pthread_once_t hooks_set = PTHREAD_ONCE_INIT;
  pthread_once(&hooks_set, set_hooks);
  thread = thread ? thread : tc_thread_create();
  if (thread) {
    thread->registry_age = tc_registry_age;
    memset(thread->inline_state.callees, 0, sizeof thread->inline_state.callees);
    tc_index();
  }
  return thread;
}

static struct tc_thread *admit(struct tc_target *target, uintptr_t stack_top) {
  struct tc_thread *thread = tc_this_thread();
  if (UNLIKELY(!target->tally) ||
      (UNLIKELY(thread && thread->phase != TC_OUTSIDE) && !is_free_for_call(thread, stack_top)) ||
      !is_sampled(target->tally))
    return NULL;
  if (UNLIKELY(!thread || thread->registry_age != tc_registry_age) && !target->obstacle)
    thread = catch_up(thread);
  const char *obstacle = tc_obstacle ? tc_obstacle : target->obstacle;
  if (LIKELY(thread && !obstacle))
    return thread;
  tc_count_inconclusive(target->tally,
                        obstacle ? obstacle : "twincall has no memory for another thread");
  return NULL;
}

/* In a function of its own, so that a call that is not compared can leave no frame of ours. */
__attribute__((noinline, flatten)) static void run_live(struct tc_thread *thread,
                                                        struct tc_target *target, void *frame,
                                                        void *result, const char *doubt) {
  /* The gap keeps the caller's objects and the side's locals out of the same line of the journal.
   */
  char gap[TC_LINE];
  __asm__("" : : "r"(gap));
  uintptr_t stack_top = ((uintptr_t)gap + TC_LINE) / TC_LINE * TC_LINE;
  thread->doubt = doubt;
  begin(thread, target, frame, result, stack_top);
  tc_live_call(frame, result, target->run[TC_NEW]);
  if (LIKELY(thread->phase == TC_RUNNING_LIVE && thread->live_stack_top == stack_top))
    conclude(thread);
}

static bool can_run_plain(struct tc_target *target) {
  if (target->reach / 2 != tc_registry_age)
    target->reach = 2 * tc_registry_age + (only_code_can_differ(target) && !tc_options.is_driven &&
                                           tc_is_cut_off_from_changes(target));
  return target->reach % 2;
}

__attribute__((noinline)) static void call(struct tc_target *target, void *frame, void *result,
                                           const char *doubt) {
  struct tc_thread *thread = admit(target, (uintptr_t)frame);
  if (LIKELY(thread) && !can_run_plain(target)) {
    run_live(thread, target, frame, result, doubt);
    return;
  }
  if (thread)
    tc_count(target->tally, TC_UNCHANGED_CALLS);
  target->run[TC_PLAIN](frame, result);
}

/* `twincall run` makes targets of changed functions. If the caller changed too and is not
 * being compared, a difference proves nothing: both may have changed to a new contract. */
__attribute__((noinline)) static void call_unmarked(struct tc_target *target, void *frame,
                                                    void *result) {
  if ((uintptr_t)frame < outermost_frame) {
    call(target, frame, result,
         "it differs inside a changed caller that could not be compared, and may be meant to");
    return;
  }
  outermost_frame = (uintptr_t)frame;
  call(target, frame, result, target->doubt);
  outermost_frame = 0;
}

_Static_assert(TC_OUTSIDE == 0, "is_ready takes any other phase for an obstacle");

/* Whether `admit` would have nothing to do but count the call, and it may meet a change. */
static inline bool is_ready(const struct tc_thread *thread, const struct tc_target *target) {
  return LIKELY(thread) && LIKELY(target->tally) &&
         LIKELY(!(thread->phase | (thread->registry_age ^ tc_registry_age) |
                  (target->reach ^ 2 * tc_registry_age) | (tc_options.sample - 1) |
                  (uintptr_t)tc_obstacle | (uintptr_t)target->obstacle));
}

void __twincall_call(struct tc_target *target, void *frame, void *result) {
  struct tc_thread *thread = tc_this_thread();
  if (UNLIKELY(tc_options.is_driven)) {
    call_unmarked(target, frame, result);
  } else if (is_ready(thread, target)) {
    tc_count(target->tally, TC_ALL_CALLS);
    run_live(thread, target, frame, result, target->doubt);
  } else {
    call(target, frame, result, target->doubt);
  }
}
