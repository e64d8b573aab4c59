/* What a running side can tell the runtime, from its clones or from a libc model. */
#include "hooks.h"
#include "machine.h"
#include "registry.h"
#include "support/asan.h"
#include "support/options.h"
#include "support/text.h"
#include "thread.h"
#include "undefined.h"

#include <errno.h>
#include <setjmp.h>
#include <sys/single_threaded.h>

enum { LARGE_RANGE = 64 << 10 };

enum tc_mode tc_mode(void) {
  enum tc_phase phase = tc_this_thread()->phase;
  return phase == TC_BETWEEN_RUNS ? TC_IDLE : (enum tc_mode)phase;
}

bool tc_runs_apart(void) {
  return tc_this_thread()->apart != NULL;
}

void tc_end_side(struct tc_thread *thread, enum tc_ending ending) {
  struct tc_outcome *outcome = tc_running_outcome(thread);
  if (ending == TC_FAULTED && outcome->is_throwing && thread->phase == TC_RUNNING_LIVE) {
    tc_give_up("lets out an exception that nothing catches");
    return;
  }
  outcome->site = ending == TC_THREW ? outcome->throw_site : tc_next_site(thread);
  if (thread->phase == TC_RUNNING_REPLAY)
    tc_end_replay(thread, ending);
  outcome->ending = ending;
  if (ending == TC_FAULTED)
    tc_trace_capture(&thread->trace);
  if (ending == TC_GAVE_UP || ending == TC_DROPPED)
    tc_hooks.abandon(thread);
  else
    tc_hooks.conclude(thread);
}

void tc_give_up(const char *format, ...) {
  struct tc_thread *thread = tc_this_thread();
  if (!tc_is_running_side(thread))
    return;
  struct tc_text reason = tc_text_in(thread->reason, sizeof thread->reason);
  tc_print(&reason, "the %s side ", thread->side == TC_OLD ? "old" : "new");
  va_list arguments;
  va_start(arguments, format);
  tc_vprint(&reason, format, arguments);
  va_end(arguments);
  tc_end_side(thread, TC_GAVE_UP);
}

void tc_pass_memory_limit(struct tc_thread *thread) {
  thread->outcome[TC_OLD].value = TC_MEMORY_LIMIT;
  tc_end_replay(thread, TC_HUNG);
}

void tc_out_of_room(void) {
  struct tc_thread *thread = tc_this_thread();
  /* If the old side fills the journal where the new one hardly used it, the old side is at fault,
   * as in an endless loop that allocates. */
  size_t used =
      thread->journal.lines.count * TC_LINE + thread->scratch.total + thread->heap.spare_used;
  bool has_run_away =
      used > (tc_options.journal_mb << 20) / 2 && used / 16 > thread->live_footprint;
  if (thread->phase == TC_RUNNING_REPLAY && (thread->apart || has_run_away))
    tc_pass_memory_limit(thread);
  tc_give_up("writes or allocates more than twincall can hold (journal_mb=%lu)",
             tc_options.journal_mb);
}

__attribute__((noinline)) static void store_slowly(uintptr_t address, size_t size) {
  struct tc_thread *thread = tc_this_thread();
  if (UNLIKELY(!tc_is_running_side(thread))) {
    tc_journal_let_pass(&thread->journal, address);
    return;
  }
  if (UNLIKELY(thread->journal.watched - address < size) && thread->journal.watched)
    tc_trace_capture(&thread->trace);
  if (UNLIKELY(!tc_journal_announce(&thread->journal, address, size)))
    tc_out_of_room();
}

void tc_store(void *address, size_t size);
void tc_store(void *address, size_t size) {
  struct tc_thread *thread = tc_this_thread();
  if (LIKELY(tc_is_running_side(thread) && !thread->journal.watched))
    tc_line_loops.announce((uintptr_t)address, size, &thread->journal, store_slowly);
  else
    store_slowly((uintptr_t)address, size);
}

void __twincall_store_lanes(void *address, size_t lane_size, uint64_t lanes) {
  for (; lanes; lanes &= lanes - 1)
    tc_store((char *)address + __builtin_ctzll(lanes) * lane_size, lane_size);
}

bool tc_checks_reads(void) {
  return tc_has_asan();
}

/* In growing parts, since ASan reads the shadow of the whole range, and a wrong size is often huge.
 */
static bool is_poisoned(const void *address, size_t size) {
  uintptr_t start = (uintptr_t)address;
  if (size == 0 || tc_is_plainly_clean(start, size))
    return false;
  for (size_t done = 0, part; start + size > start && done < size; done += part) {
    part = tc_min(size - done, done + LARGE_RANGE);
    if (__asan_region_is_poisoned((char *)address + done, part))
      return true;
  }
  return start + size < start;
}

/* ASan's own check comes only after this, when the journal would have taken all memory. */
void __twincall_store_range(void *address, size_t size) {
  if (UNLIKELY(size > LARGE_RANGE) && tc_has_asan() && is_poisoned(address, size))
    tc_fault("AddressSanitizer: bad access");
  else
    tc_store(address, size);
}

/* Otherwise a loop over long strings could run for minutes between two ticks. Copying and filling
 * go by words. */
static void spend_steps_on(size_t bytes, bool is_copy) {
  enum { BYTES_IN_A_STEP = 32 };
  struct tc_thread *thread = tc_this_thread();
  if (!thread->apart || thread->phase != TC_RUNNING_REPLAY)
    return;
  thread->apart->most_bytes += is_copy ? bytes / sizeof(uintptr_t) : bytes;
  thread->apart->least_bytes += is_copy ? bytes / sizeof(uintptr_t) : 0;
  for (thread->inline_state.steps -= (int64_t)(bytes / BYTES_IN_A_STEP);
       thread->inline_state.steps < 0;) {
    const int64_t owed = thread->inline_state.steps;
    tc_tick();
    thread->inline_state.steps += owed;
  }
}

void tc_count_reading(size_t size) {
  struct tc_thread *thread = tc_this_thread();
  if (thread->apart)
    thread->apart->least_bytes += size;
}

void tc_will_read(const void *address, size_t size) {
  if (tc_has_asan() && is_poisoned(address, size))
    tc_fault("AddressSanitizer: bad read");
  else
    spend_steps_on(size, false);
}

void tc_will_read_string(const char *text, size_t limit) {
  if (!tc_has_asan() || !tc_is_running_side(tc_this_thread()))
    return;
  size_t length = 0;
  while (length < limit && ((const volatile char *)text)[length])
    length++;
  tc_will_read(text, length + (length < limit));
}

void tc_will_write(void *address, size_t size) {
  if (tc_has_asan() && is_poisoned(address, size)) {
    tc_fault("AddressSanitizer: bad write");
    return;
  }
  tc_store(address, size);
  spend_steps_on(size, true);
}

void __twincall_access(const void *address, size_t size) {
  if (is_poisoned(address, size))
    tc_fault("AddressSanitizer: bad access");
  else
    spend_steps_on(size, true);
}

void __twincall_disjoint(const void *to, const void *from, size_t size) {
  if (to != from &&
      ((uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size))
    tc_fault("AddressSanitizer: memcpy of overlapping ranges");
}

void tc_ignore_range(const void *address, size_t size) {
  struct tc_thread *thread = tc_this_thread();
  if (!tc_is_running_side(thread) || tc_is_on_stack(address))
    return;
  /* A loop ignores the same few ranges again and again; do not list them twice. */
  const struct tc_range *ranges = thread->ignored.items;
  for (size_t i = thread->ignored.count, seen = 0; i-- > 0 && seen++ < 8;)
    if (ranges[i].start == (uintptr_t)address && ranges[i].size >= size)
      return;
  struct tc_range *range = tc_vector_push(&thread->ignored, sizeof *range);
  if (range)
    *range = (struct tc_range){(uintptr_t)address, size};
  else
    tc_out_of_room();
}

void tc_synchronise(const char *what) {
  if (tc_other_threads_run())
    tc_give_up("synchronises with other running threads (%s)", what);
}

void __twincall_atomic(void) {
  if (!__libc_single_threaded)
    tc_synchronise("an atomic or volatile access");
}

static void end_with(enum tc_ending ending, const char *what, int value) {
  struct tc_thread *thread = tc_this_thread();
  if (!tc_is_running_side(thread))
    return;
  tc_running_outcome(thread)->what = what;
  tc_running_outcome(thread)->value = value;
  tc_end_side(thread, ending);
}

void tc_fault(const char *what) {
  struct tc_thread *thread = tc_this_thread();
  if (tc_lets_faults_through(thread))
    return;
  if (thread->apart && thread->side == TC_NEW)
    tc_trace_capture(&thread->trace);
  end_with(TC_FAULTED, what, 0);
}

void __twincall_fault(const char *what) {
  tc_fault(what);
}

void tc_exit(const char *function, int status) {
  end_with(TC_EXITED, function, status);
}

void __twincall_drop(void) {
  end_with(TC_DROPPED, NULL, 0);
}

void tc_longjmp(const void *jump_buffer, int value) {
  struct tc_thread *thread = tc_this_thread();
  uintptr_t stack = tc_unscramble(((const uintptr_t *)jump_buffer)[TC_JUMP_STACK]);
  if (!tc_is_running_side(thread) || tc_is_on_stack((void *)stack))
    return;
  tc_running_outcome(thread)->goal[0] = stack;
  tc_running_outcome(thread)->goal[1] =
      tc_unscramble(((const uintptr_t *)jump_buffer)[TC_JUMP_PLACE]);
  end_with(TC_JUMPED, "longjmp", value ? value : 1);
}

/* setjmp saves registers and stack addresses, which always differ between the sides. */
void __twincall_setjmp(void *jump_buffer) {
  tc_store(jump_buffer, sizeof(jmp_buf));
  tc_ignore_range(jump_buffer, sizeof(jmp_buf));
}

static void keep_quiet(void) {}

tc_code *__twincall_undefined(const char *what, tc_code *handler) {
  struct tc_thread *thread = tc_this_thread();
  if (!tc_is_running_side(thread) || tc_lets_faults_through(thread))
    return handler;
  struct tc_outcome *outcome = tc_running_outcome(thread);
  /* An overflow must not hide a later read out of bounds. */
  if (!outcome->undefined || (what != outcome->undefined && !tc_is_predictable(what) &&
                              tc_is_predictable(outcome->undefined))) {
    outcome->undefined = what;
    outcome->undefined_at = __builtin_return_address(0);
    outcome->undefined_site = tc_next_site(thread);
    if (thread->apart && thread->side == TC_NEW)
      tc_trace_capture(&thread->trace);
  }
  return thread->phase == TC_RUNNING_LIVE ? handler : keep_quiet;
}

void __twincall_set_errno(int value) {
  struct tc_thread *thread = tc_this_thread();
  if (tc_is_running_side(thread)) {
    tc_running_outcome(thread)->stored_errno = value;
    tc_running_outcome(thread)->errno_site = tc_next_site(thread);
  }
  errno = value;
}

void __twincall_caveat(uint32_t caveat, const char *reason) {
  struct tc_thread *thread = tc_this_thread();
  if (caveat == TC_STOPS_CALL)
    tc_give_up("%s", reason);
  else if (caveat == TC_VOIDS_DIFFERENCE)
    thread->doubt = reason;
  else
    thread->unchecked = reason;
}

void __twincall_expect(const void *bound, const void *linked, const char *reason) {
  if (!linked || bound != linked)
    tc_give_up("%s", reason);
}

/* The old side is about to use an object whose type has changed. That is harmless if the object is
 * its own: a local, a constant, a block that it allocated, or its result. Any other has the new
 * layout. */
void __twincall_relaid(const void *object, uint32_t caveat, const char *reason) {
  struct tc_thread *thread = tc_this_thread();
  if (!object || tc_is_on_stack(object) || tc_is_old_constant(object) ||
      tc_is_old_constant((const char *)object - 1))
    return;
  const char *result = thread->target->flags & TC_RESULT_IN_MEMORY ? *(char **)thread->frame : NULL;
  if (tc_heap_is_fresh(&thread->heap, object) ||
      (result && (size_t)((const char *)object - result) < thread->target->result_size))
    thread->relaid = reason;
  else
    __twincall_caveat(caveat, reason);
}

static void note_once(struct tc_vector *list, struct tc_table *set, struct tc_function *function) {
  if (tc_table_get(set, (uintptr_t)function))
    return;
  struct tc_function **entry = tc_vector_push(list, sizeof(void *));
  if (entry)
    *entry = function;
  if (!entry || !tc_table_put(set, (uintptr_t)function, 1))
    tc_out_of_room();
}

void *__twincall_enter(struct tc_function *function) {
  struct tc_thread *thread = tc_this_thread();
  if (thread->phase == TC_RUNNING_LIVE)
    note_once(&thread->entered, &thread->entered_set, function);
  return function;
}

/* A run with its blocks elsewhere is not the program's, so its lines are not credited. */
void *__twincall_probe(struct tc_function *probe) {
  struct tc_thread *thread = tc_this_thread();
  if (!tc_is_running_side(thread) || thread->heap.scatter)
    return probe;
  struct tc_trail *trail = &thread->trail;
  if (!thread->inline_state.hears_all_probes) {
    note_once(&thread->entered, &thread->entered_set, probe);
  } else if (probe->flags & TC_FUNCTION_CHANGED) {
    note_once(&trail->probes, &trail->probe_set, probe);
    trail->last[thread->side] = probe;
  }
  return probe;
}

void *tc_scratch(size_t size) {
  struct tc_thread *thread = tc_this_thread();
  bool fits = size <= (tc_options.journal_mb << 20) &&
              thread->scratch.total + size <= 2 * (tc_options.journal_mb << 20);
  void *block = fits ? tc_arena_take(&thread->scratch, size) : NULL;
  if (!block)
    tc_out_of_room();
  return block;
}

uint32_t tc_site(void) {
  return tc_next_site(tc_this_thread());
}

/* The sides have different stacks, so a pointer to one counts only as written. */
static uint64_t digest_of_word(const struct tc_line *line, size_t offset) {
  uint64_t marks;
  uint64_t word = 0;
  tc_copy(&marks, line->marks + offset, sizeof marks);
  if (marks)
    tc_copy(&word, (const char *)line->address + offset, sizeof word);
  word = tc_is_on_stack((const void *)word) ? 0 : word & marks;
  return marks ? tc_mix(tc_mix(line->address + offset, marks), word) : 0;
}

uint64_t tc_digest_of_writes(unsigned *cost) {
  const struct tc_journal *journal = &tc_this_thread()->journal;
  uint64_t digest = 0;
  for (size_t i = 0; i < journal->lines.count; i++)
    for (size_t offset = 0; offset < TC_LINE; offset += sizeof digest)
      digest += digest_of_word(&tc_journal_lines(journal)[i], offset);
  *cost += journal->lines.count;
  return digest;
}

struct tc_effects **tc_effects_slot(void) {
  return &tc_this_thread()->effects;
}
