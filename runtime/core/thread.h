/* The state of one thread's twin call, and the functions that move it from phase to phase. */
#ifndef TWINCALL_THREAD_H
#define TWINCALL_THREAD_H

#include "heap/heap.h"
#include "journal/journal.h"
#include "readable.h"
#include "trace.h"

#include <signal.h>
#include <time.h>

enum tc_phase {
  TC_OUTSIDE = TC_IDLE,
  TC_RUNNING_LIVE = TC_LIVE,
  TC_RUNNING_REPLAY = TC_REPLAY,
  /* Here and in a replay, memory does not hold the program's real state. */
  TC_BETWEEN_RUNS = TC_REPLAY + 1,
};

enum tc_ending {
  TC_RETURNED = 0,
  TC_EXITED,
  TC_JUMPED,
  TC_THREW,
  TC_FAULTED,
  TC_HUNG,
  TC_GAVE_UP,
  TC_DROPPED,
};

/* How one run ended. */
struct tc_outcome {
  enum tc_ending ending;
  int value;             /* exit status or longjmp value */
  const char *undefined; /* the first that it survived, of the worst class */
  int stored_errno;      /* the last value that the code itself gave errno */
  uint32_t errno_site;
  uint32_t site;
  bool is_throwing; /* an exception is on its way out of the side */

  /* These mean something only where the fields above say so. */
  const char *what;         /* the fault, the exit function, or the type of the exception */
  uintptr_t goal[2];        /* stack and place of a longjmp; the exception that was thrown */
  const void *undefined_at; /* the code that had it */
  uint32_t undefined_site;
  uint32_t throw_site;
  int final_errno;
};

static inline void tc_clear_outcome(struct tc_outcome *outcome) {
  __builtin_memset(outcome, 0, offsetof(struct tc_outcome, what));
}

struct tc_thread;

struct tc_range {
  uintptr_t start;
  size_t size;
};

/* The C++ library's record of a thread's exceptions. */
struct tc_exception_state {
  void *caught;
  unsigned uncaught;
};

/* The limits of a worker, where each side has its own variables and heap and so runs "apart". */
struct tc_apart {
  bool (*is_out_of_time)(struct tc_thread *thread);
  int64_t steps_between_ticks;
  size_t memory_limit;
  size_t held_bytes[TC_SIDES];

  /* Bytes that libc has worked on since the worker last cleared these. A model may check more of a
   * buffer than the real function reads, so there are two bounds. */
  uint64_t least_bytes;
  uint64_t most_bytes;

  bool lets_faults_through; /* to the sanitizer, whose report needs the real heap */
};

/* Under `twincall run`, the changed code that a differing call ran. */
struct tc_trail {
  struct tc_vector probes; /* of struct tc_function *, from both sides */
  struct tc_table probe_set;
  const struct tc_function *last[TC_SIDES]; /* or NULL */
};

enum { TC_REASON_BYTES = 400 };

struct tc_thread {
  struct tc_inline_state inline_state; /* first, as __twincall_thread points at both */
  volatile enum tc_phase phase;
  enum tc_side side;
  struct tc_apart *apart; /* set in a worker of `twincall check`, which has no live runs */

  struct tc_target *target;
  void *frame;
  void *result;
  uintptr_t live_stack_top;
  int *errno_at; /* &errno; looking it up costs a tenth of a small call */
  int errno_before;
  uint64_t started;                    /* nanoseconds on the coarse clock */
  struct tc_outcome outcome[TC_SIDES]; /* [TC_OLD] the latest replay, [TC_NEW] the live run */
  const char *doubt;                   /* why a difference would prove nothing */
  const char *unchecked;               /* why agreement would prove nothing */
  const char *relaid; /* set if the old side made an object whose type has changed */
  volatile sig_atomic_t interrupted_by;
  uint32_t sites;
  uint32_t watched_site;
  struct tc_effects *effects;
  struct tc_vector ignored; /* of struct tc_range */
  struct tc_vector entered; /* the changed functions that ran */
  struct tc_table entered_set;
  struct tc_arena scratch;

  char *stacks; /* one mapping: the replay's, the runtime's own, and one for signals */
  char *replay_stack_top;
  void *way_back;
  uintptr_t deepest_stack;
  uint64_t replay_started;
  uint64_t live_time;
  uint64_t last_tick;
  size_t live_footprint; /* bytes of journal and record */
  _Alignas(16) uint8_t replay_result[TC_RESULT_BYTES];

  bool has_saved_exceptions;
  struct tc_exception_state saved_exceptions;

  uint64_t replays;
  uint64_t signals_trusted_until; /* a count of replays */
  bool blocks_faults;
  volatile uint64_t deferred_signals;

  uint64_t registry_age; /* tc_registry_age when inline_state.callees was last cleared */

  struct tc_heap heap;
  struct tc_journal journal;
  struct tc_workspace *workspace; /* the buffers of shadow/explain.c */
  struct tc_trail trail;
  struct tc_trace trace; /* of the watched write or site */
  char reason[TC_REASON_BYTES];
};

static inline struct tc_thread *tc_this_thread(void) {
  return (struct tc_thread *)__twincall_thread;
}

static inline bool tc_is_running_side(const struct tc_thread *thread) {
  enum tc_phase phase = thread->phase;
  return phase == TC_RUNNING_LIVE || phase == TC_RUNNING_REPLAY;
}

static inline bool tc_lets_faults_through(const struct tc_thread *thread) {
  return thread->apart && thread->apart->lets_faults_through;
}

static inline struct tc_outcome *tc_running_outcome(struct tc_thread *thread) {
  return &thread->outcome[thread->phase == TC_RUNNING_LIVE ? TC_NEW : TC_OLD];
}

/* A site is a numbered event of a run, such as an output or a store to errno. A later replay can
 * watch for that number to find its source line. */
static inline uint32_t tc_next_site(struct tc_thread *thread) {
  if (UNLIKELY(++thread->sites == thread->watched_site))
    tc_trace_capture(&thread->trace);
  return thread->sites;
}

/* thread.c */
enum tc_stack {
  TC_REPLAY_STACK,
  TC_RUNTIME_STACK,
  TC_RESCUE_STACK,
  TC_SIGNAL_STACK,
  TC_NESTED_SIGNAL_STACK,
  TC_STACKS
};
struct tc_thread *tc_thread_create(void); /* NULL if there is no memory */
struct tc_range tc_stack_of(const struct tc_thread *thread, enum tc_stack stack);
void *tc_top_of(const struct tc_thread *thread, enum tc_stack stack);
bool tc_is_on_stack(const void *address);
bool tc_other_threads_run(void);

/* Ends a twin call, or an input of a worker: empties the journal, and then does what
 * tc_finish_records does. The caller must have finished the record of effects. */
void tc_finish(struct tc_thread *thread);

/* Carries out the frees that had to wait, and forgets the ignored ranges and entered functions. */
void tc_finish_records(struct tc_thread *thread);

/* replay.c */
/* To expose reads of uninitialised memory, the old side is replayed with each of these bytes in it,
 * the second time with its stack moved by TC_STACK_SHIFT. */
enum { TC_FIRST_FILL = 0xff, TC_SECOND_FILL = 0, TC_STACK_SHIFT = 0x11110 };

struct tc_replay {
  enum tc_side side;
  tc_thunk *run;
  void *frame;
  size_t stack_shift;
};
static inline uint64_t tc_coarse_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000000000ul + now.tv_nsec;
}
uint64_t tc_processor_time(void);
void tc_tick(void);
void tc_replay(struct tc_thread *thread, const struct tc_replay *replay); /* from memory as it is */
_Noreturn void tc_end_replay(struct tc_thread *thread, enum tc_ending ending);

/* side.c */
void tc_end_side(struct tc_thread *thread, enum tc_ending ending);
void tc_out_of_room(void);
enum { TC_MEMORY_LIMIT = 1 }; /* an outcome's `value` if TC_HUNG means too much memory */
_Noreturn void tc_pass_memory_limit(struct tc_thread *thread);

/* signals.c */
void tc_guard_signals(struct tc_thread *thread);
void tc_unblock_faults(sigset_t *saved);
void tc_release_signals(struct tc_thread *thread);
bool tc_is_on_signal_stack(void);

#endif
