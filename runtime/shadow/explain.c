/* The slow path of a twin call: the bytes differ, so find out whether the meaning does.
 *
 * A difference is believed only after the old side has been replayed twice more, with other bytes
 * in its uninitialised memory and on another part of its stack; what moves then does not count.
 * Nor does what moves in the control run of control.c.
 * Each side is replayed once more for each new finding, to see which line wrote the place. */
#include "compare/endings.h"
#include "compare/pairs.h"
#include "compare/values.h"
#include "core/machine.h"
#include "core/registry.h"
#include "libc/libc.h"
#include "report/report.h"
#include "view.h"

#include <fenv.h>
#include <string.h>

enum { MOST_FINDINGS_IN_A_CALL = 10 };

static const char unlinked[] =
    "the sides keep objects in an order that follows from their addresses";
static const char shifted[] = "the length of the output follows from addresses";

static enum tc_interest wants(struct tc_walk *walk, const struct tc_spot *spot) {
  struct tc_workspace *work = (struct tc_workspace *)walk->world;
  if (tc_control_excuses(work, spot)) {
    if (spot->is_address) /* what the two pointers lead to goes uncompared */
      work->undecided = unlinked;
    return TC_EXCUSED;
  }
  if (work->lacks_trail ||
      (work->reports &&
       tc_is_known_finding(work->thread->target->tally, spot->kind, spot->identity, spot->way))) {
    work->saw_known_finding = true;
    return TC_UNWANTED;
  }
  return walk->differences.count < MOST_FINDINGS_IN_A_CALL ? TC_WANTED : TC_UNWANTED;
}

static bool excuses_output(const struct tc_effect_difference *effect, void *context) {
  struct tc_workspace *work = (struct tc_workspace *)((struct tc_walk *)context)->world;
  const struct tc_spot spot = tc_spot_of_effect(effect, tc_mix_text(0, effect->identity));
  const bool is_excused = tc_control_excuses(work, &spot);
  if (is_excused && effect->spot->offset < 0)
    work->undecided = shifted;
  return is_excused;
}

static void compare_runs(struct tc_workspace *work) {
  struct tc_thread *thread = work->thread;
  enum tc_ending ending = thread->outcome[TC_NEW].ending;
  tc_view_open(work);
  tc_walk_reset(&work->walk);
  work->saw_known_finding = false;
  work->undecided = NULL;
  if (!tc_compare_endings(&work->walk, thread->outcome, thread->target->name, 0))
    return;
  if (thread->effects)
    tc_effects_compare(thread->effects, work->has_earlier_replay, tc_note_effect, excuses_output,
                       &work->walk);
  /* After exit, only its handlers could see the state. */
  if (ending == TC_EXITED && !(tc_program_flags & TC_HAS_EXIT_HANDLERS))
    return;
  if (ending == TC_RETURNED)
    tc_compare_results(&work->walk,
                       (uintptr_t[]){tc_result_at(thread, TC_OLD), tc_result_at(thread, TC_NEW)},
                       thread->target->signature, thread->target->result_size);
  else if (ending == TC_THREW)
    tc_compare_exceptions(&work->walk, thread->outcome);
  tc_compare_errno(&work->walk, thread->outcome, thread->errno_before);
  bool blocks_matter = tc_collect_suspects(work);
  tc_locate_and_compare(work);
  tc_walk_drain(&work->walk);
  if (blocks_matter && ending != TC_EXITED)
    tc_compare_ownership(work);
  if (work->walk.undecided)
    work->undecided = work->walk.undecided;
}

static bool leave_unsteady(struct tc_workspace *work) {
  work->undecided = "how the old side ends depends on memory that it does not initialise";
  return false;
}

static bool compare_if_ended_so(struct tc_workspace *work, enum tc_ending ending) {
  if (work->thread->outcome[TC_OLD].ending != ending)
    return leave_unsteady(work);
  compare_runs(work);
  return true;
}

/* Replays the old side twice, with different bytes in its uninitialised memory, and compares.
 * Returns false if the side then does not have that ending. */
static bool compare_with_other_fills(struct tc_workspace *work, enum tc_ending ending) {
  struct tc_thread *thread = work->thread;
  thread->inline_state.fills_arrays = true;
  thread->inline_state.fill = TC_FIRST_FILL;
  tc_replay_again(thread, TC_OLD, 0);
  const bool is_steady = thread->outcome[TC_OLD].ending == ending;
  tc_view_remember_replay(work);
  thread->inline_state.fill = TC_SECOND_FILL;
  tc_replay_again(thread, TC_OLD, TC_STACK_SHIFT);
  thread->inline_state.fill = TC_USUAL_FILL;
  thread->inline_state.fills_arrays = false;
  return is_steady ? compare_if_ended_so(work, ending) : leave_unsteady(work);
}

/* One bit of an address stays the same on a side for n rounds with odds of 2^-n. So the rounds
 * double until the differences are explained, or nothing has moved for long enough. Returns as
 * compare_with_other_fills. */
static bool compare_after_control(struct tc_workspace *work, enum tc_ending ending) {
  enum { FIRST_ROUNDS = 3, QUIET_ROUNDS = 12, MOST_ROUNDS = 48 };
  const uint64_t deadline = tc_processor_time() + 2000000000;
  bool goes_on = true;
  for (unsigned done = 0, goal = FIRST_ROUNDS; goes_on; goal *= 2) {
    for (; goes_on && done < goal; done++)
      goes_on = tc_control_round(work, compare_runs) &&
                (done < FIRST_ROUNDS || tc_processor_time() < deadline);
    const bool has_moved = tc_control_saw_movement(&work->control);
    work->has_seen_movement |= has_moved;
    goes_on &= done < (work->has_seen_movement ? MOST_ROUNDS : QUIET_ROUNDS);
    if (goes_on && !has_moved)
      continue;
    if (!compare_with_other_fills(work, ending))
      return false;
    goes_on &= work->walk.differences.count > 0;
  }
  return true;
}

static bool may_follow_from_addresses(const struct tc_workspace *work) {
  enum { MOST_BLOCKS = 1 << 16 }; /* more would take too much memory when spread out */
  const struct tc_thread *thread = work->thread;
  return work->walk.differences.count > 0 && thread->heap.live_count > 0 &&
         thread->heap.live_count <= MOST_BLOCKS &&
         thread->outcome[TC_OLD].ending == thread->outcome[TC_NEW].ending;
}

/* `twincall run` tells differences apart by the changed code that ran, and probes go quiet once
 * they are credited. So if anything differs, both sides are replayed with every probe heard.
 * Returns as compare_with_other_fills. */
static bool compare_with_trail(struct tc_workspace *work, enum tc_ending ending) {
  struct tc_thread *thread = work->thread;
  work->lacks_trail = true;
  compare_runs(work);
  work->lacks_trail = false;
  if (!work->saw_known_finding)
    return true;
  thread->inline_state.hears_all_probes = true;
  tc_replay_again(thread, TC_NEW, 0);
  tc_replay_again(thread, TC_OLD, 0);
  thread->inline_state.hears_all_probes = false;
  return compare_if_ended_so(work, ending);
}

static void forget_trail(struct tc_trail *trail) {
  trail->probes.count = 0;
  tc_table_clear(&trail->probe_set);
  trail->last[TC_OLD] = trail->last[TC_NEW] = NULL;
}

static void trace_origin(struct tc_thread *thread, enum tc_side side,
                         const struct tc_difference *difference, struct tc_trace *trace) {
  bool in_result = difference->address[side] - (uintptr_t)thread->result < TC_RESULT_BYTES ||
                   difference->address[side] - (uintptr_t)thread->replay_result < TC_RESULT_BYTES;
  thread->trace.depth = 0;
  if (difference->site[side] || (difference->address[side] && !in_result)) {
    thread->watched_site = difference->site[side];
    tc_journal_watch(&thread->journal, difference->address[side]);
    tc_replay_again(thread, side, 0);
    tc_journal_watch(&thread->journal, 0);
    thread->watched_site = 0;
  }
  *trace = thread->trace;
}

/* An address tells a reader nothing, so this shows the start of what it leads to. */
static bool print_pointee(struct tc_text *text, struct tc_workspace *work, uintptr_t address,
                          const struct tc_type *type) {
  static const struct tc_type character = {.size = 1, .kind = TC_CHAR};
  const struct tc_type *pointee =
      type && type->kind == TC_POINTER ? tc_complete_type(tc_target_of(type), TC_NEW) : NULL;
  uintptr_t value = pointee ? tc_view_word(work, TC_OLD, address) : 0;
  if (!tc_has_layout(pointee) || tc_global_around(value) ||
      !tc_can_read(&work->readable_page, value, pointee->size))
    return false;
  if (tc_is_byte(pointee)) {
    tc_print_pointer(text, &work->world, TC_OLD, value, &character);
  } else {
    tc_print(text, "&");
    tc_print_value(text, &work->world, TC_OLD, value, pointee);
  }
  return true;
}

static void print_call(struct tc_text *text, struct tc_workspace *work) {
  const struct tc_thread *thread = work->thread;
  const struct tc_type *signature = thread->target->signature[TC_NEW];
  tc_print(text, "%s(", thread->target->name);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    const char *name = tc_name_at(&parameter->name);
    tc_print(text, "%s%s%s", i ? ", " : "", name, *name ? " = " : "");
    uintptr_t address = tc_argument_at(thread->frame, parameter);
    if (!print_pointee(text, work, address, tc_type_of(parameter)))
      tc_print_value(text, &work->world, TC_OLD, address, tc_type_of(parameter));
  }
  tc_print(text, ")");
}

static void report_differences(struct tc_workspace *work) {
  struct tc_thread *thread = work->thread;
  const struct tc_outcome old = thread->outcome[TC_OLD];
  const struct tc_trace fault = thread->trace;
  char call[4 * TC_PATH_TEXT];
  struct tc_text text = tc_text_in(call, sizeof call);
  /* With everything undone, the arguments point at what the call was given. */
  tc_rewind(thread);
  tc_view_open(work);
  print_call(&text, work);

  for (size_t i = 0; i < work->walk.differences.count; i++) {
    const struct tc_difference *difference =
        (struct tc_difference *)work->walk.differences.items + i;
    struct tc_finding finding = {.target = thread->target, .difference = difference, .call = call};
    if (thread->outcome[TC_NEW].ending == TC_FAULTED) {
      finding.origin[TC_NEW] = fault;
    } else {
      trace_origin(thread, TC_NEW, difference, &finding.origin[TC_NEW]);
      trace_origin(thread, TC_OLD, difference, &finding.origin[TC_OLD]);
    }
    tc_report(&finding);
  }
  thread->outcome[TC_OLD] = old;
}

/* False if the call cannot be decided. */
static bool find_differences(struct tc_workspace *work) {
  const enum tc_ending ending = work->thread->outcome[TC_OLD].ending;
  const bool has_faulted = work->thread->outcome[TC_NEW].ending == TC_FAULTED;
  work->has_earlier_replay = work->lacks_trail = false;
  work->earlier_lines.count = 0;
  tc_control_reset(&work->control);
  if (has_faulted || !tc_options.is_driven || !work->reports)
    compare_runs(work);
  else if (!compare_with_trail(work, ending))
    return false;
  if (has_faulted || (work->walk.differences.count == 0 && !work->undecided))
    return true;
  return compare_with_other_fills(work, ending) &&
         (!may_follow_from_addresses(work) || compare_after_control(work, ending));
}

static void explain(void *data, void *unused) {
  (void)unused;
  struct tc_workspace *work = data;
  const struct tc_thread *thread = work->thread;
  if (!find_differences(work))
    return;
  if (work->walk.differences.count == 0 && !work->saw_known_finding) {
    work->judgement = work->undecided ? TC_UNDECIDED : TC_AGREED;
  } else if (thread->relaid && !(thread->target->flags & TC_RESULT_RELAID)) {
    work->undecided = thread->relaid; /* the state now holds an object with the old layout */
  } else {
    if (work->reports && work->walk.differences.count > 0)
      report_differences(work);
    work->judgement = TC_DIFFERED;
  }
}

enum tc_judgement tc_explain(struct tc_thread *thread, bool reports) {
  if (!thread->workspace)
    thread->workspace = tc_map_pages(sizeof *thread->workspace);
  struct tc_workspace *work = thread->workspace;
  if (work) {
    work->thread = thread;
    work->walk.tolerance = &tc_options.tolerance;
    work->walk.wants = wants;
    work->reports = reports;
    work->judgement = TC_UNDECIDED;
    /* The program's own stack may be small, or nearly used up. */
    fenv_t float_state;
    feholdexcept(&float_state);
    tc_stack_call(work, NULL, explain, tc_top_of(thread, TC_RUNTIME_STACK), &work->way_back);
    fesetenv(&float_state);
    thread->inline_state.fill = TC_USUAL_FILL;
    thread->inline_state.fills_arrays = false;
    forget_trail(&thread->trail);
  }
  if (work && work->judgement != TC_UNDECIDED)
    return work->judgement;
  struct tc_text reason = tc_text_in(thread->reason, sizeof thread->reason);
  tc_print(&reason, "%s", work ? work->undecided : "twincall has no memory to compare the sides");
  return TC_UNDECIDED;
}

void tc_workspace_free(struct tc_workspace *work) {
  tc_walk_free(&work->walk);
  tc_control_free(&work->control);
  tc_vector_free(&work->blocks);
  tc_vector_free(&work->suspects);
  tc_vector_free(&work->earlier_lines);
  for (size_t i = 0; i < sizeof work->queues / sizeof *work->queues; i++)
    tc_vector_free(&work->queues[i]);
  tc_table_free(&work->visited);
  tc_unmap_pages(work, sizeof *work);
}
