/* Sets up what each thread needs for twin calls, clears it between them, and takes it down. */
#include "thread.h"

#include "hooks.h"
#include "support/asan.h"
#include "support/options.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>

_Thread_local struct tc_inline_state *__twincall_thread;

enum { GUARD = 1 << 20, OWN_STACK = 1 << 20, LEAST_REPLAY_STACK = 32 << 20 };
static const size_t most_replay_stack = (size_t)1 << 30;

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_key_t farewell;
static size_t replay_stack_size;
static const volatile unsigned *thread_count;

/* Each stack has a guard below it, and the last one above it too. */
static size_t offset_of(enum tc_stack stack) {
  return stack == TC_REPLAY_STACK ? GUARD : replay_stack_size + (size_t)stack * (GUARD + OWN_STACK);
}

struct tc_range tc_stack_of(const struct tc_thread *thread, enum tc_stack stack) {
  return (struct tc_range){(uintptr_t)thread->stacks + offset_of(stack),
                           stack == TC_REPLAY_STACK ? replay_stack_size : OWN_STACK};
}

void *tc_top_of(const struct tc_thread *thread, enum tc_stack stack) {
  struct tc_range range = tc_stack_of(thread, stack);
  return (void *)(range.start + range.size);
}

bool tc_is_on_stack(const void *address) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  return (uintptr_t)address >= here && (uintptr_t)address < tc_this_thread()->journal.stack_top;
}

/* glibc exports its private count from 2.34 on. The kernel's folder has a link for each thread. */
static bool counts_several_threads(void) {
  if (thread_count)
    return *thread_count > 1;
  int saved_errno = errno;
  struct stat threads;
  bool has_several = stat("/proc/self/task", &threads) != 0 || threads.st_nlink != 2 + 1;
  errno = saved_errno;
  return has_several;
}

/* __libc_single_threaded stays false once a thread has been started, even after it is joined. */
bool tc_other_threads_run(void) {
  return !__libc_single_threaded && counts_several_threads();
}

static void destroy(void *data) {
  struct tc_thread *thread = data;
  stack_t current;
  if (sigaltstack(NULL, &current) == 0 &&
      (uintptr_t)current.ss_sp == tc_stack_of(thread, TC_SIGNAL_STACK).start)
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  __twincall_thread = NULL;
  tc_journal_free(&thread->journal);
  tc_heap_free(&thread->heap);
  tc_vector_free(&thread->ignored);
  tc_vector_free(&thread->entered);
  tc_vector_free(&thread->trail.probes);
  tc_table_free(&thread->trail.probe_set);
  tc_table_free(&thread->entered_set);
  tc_arena_free(&thread->scratch);
  if (thread->workspace)
    tc_hooks.free_workspace(thread->workspace);
  tc_unmap_pages(thread->stacks, offset_of(TC_STACKS));
  tc_unmap_pages(thread, sizeof *thread);
}

/* The old side gets more stack than the program has, as its frames may be larger. */
static void prepare(void) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_STACK, &limit);
  replay_stack_size = tc_max(4 * tc_min(limit.rlim_cur, most_replay_stack / 4), LEAST_REPLAY_STACK);
  replay_stack_size = replay_stack_size / GUARD * GUARD;
  thread_count = dlsym(RTLD_DEFAULT, "__nptl_nthreads");
  tc_choose_line_loops();
  pthread_key_create(&farewell, destroy);
}

static bool map_stacks(struct tc_thread *thread) {
  char *stacks = mmap(NULL, offset_of(TC_STACKS), PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stacks == MAP_FAILED)
    return false;
  thread->stacks = stacks;
  for (int stack = 0; stack < TC_STACKS; stack++) {
    struct tc_range range = tc_stack_of(thread, stack);
    if (mprotect((void *)range.start, range.size, PROT_READ | PROT_WRITE) != 0)
      return false;
  }
  return true;
}

struct tc_thread *tc_thread_create(void) {
  int saved = errno;
  pthread_once(&prepared, prepare);
  struct tc_thread *thread = tc_map_pages(sizeof *thread);
  if (thread && !map_stacks(thread)) {
    destroy(thread);
    thread = NULL;
  }
  if (thread) {
    thread->inline_state.fill = TC_USUAL_FILL;
    thread->errno_at = &errno;
    thread->replay_stack_top = tc_top_of(thread, TC_REPLAY_STACK);
    thread->journal.slots = thread->inline_state.slots;
    thread->journal.line_limit = (tc_options.journal_mb << 20) / TC_LINE;
    __twincall_thread = &thread->inline_state;
    pthread_setspecific(farewell, thread);
    tc_guard_signals(thread);
  }
  errno = saved;
  return thread;
}

void tc_finish_records(struct tc_thread *thread) {
  if (thread->heap.blocks.count || thread->heap.smallest_refused)
    tc_heap_finish(&thread->heap);
  thread->ignored.count = 0;
  if (thread->entered.count) {
    thread->entered.count = 0;
    tc_table_clear(&thread->entered_set);
  }
}

void tc_finish(struct tc_thread *thread) {
  thread->phase = TC_BETWEEN_RUNS;
  tc_journal_reset(&thread->journal);
  tc_finish_records(thread);
}
