/* The slow path of a twin call: the bytes differ, so find out whether the meaning does.
 *
 * A difference is believed only after the old side has been replayed twice more, with other bytes
 * in its uninitialised memory and on another part of its stack; what moves then does not count.
 * Each side is replayed once more for each new finding, to see which line wrote the place. */
#include "compare/pairs.h"
#include "compare/values.h"
#include "exceptions.h"
#include "machine.h"
#include "registry.h"
#include "report.h"
#include "view.h"

#include <fenv.h>
#include <string.h>

enum { MOST_FINDINGS_IN_A_CALL = 10, OTHER_FILL = 0x55, STACK_SHIFT = 0x11110 };

static bool wants(struct tc_walk *walk, enum tc_kind kind, uint64_t identity) {
  struct tc_workspace *work = (struct tc_workspace *)walk->world;
  if (work->reports && tc_is_known_finding(work->thread->target->tally, kind, identity)) {
    work->saw_known_finding = true;
    return false;
  }
  return walk->differences.count < MOST_FINDINGS_IN_A_CALL;
}

static void describe_ending(struct tc_text *text, const struct tc_outcome *outcome) {
  if (outcome->ending == TC_RETURNED)
    tc_print(text, "%s", outcome->undefined ? outcome->undefined : "returns");
  else if (outcome->ending == TC_EXITED)
    tc_print(text, "%s(%d)", outcome->what, outcome->value);
  else if (outcome->ending == TC_JUMPED)
    tc_print(text, "longjmp with %d", outcome->value);
  else if (outcome->ending == TC_THREW)
    tc_print_exception(text, outcome);
  else
    tc_print(text, "%s", outcome->what);
}

static bool same_ending(const struct tc_outcome *old, const struct tc_outcome *new) {
  if (old->ending != new->ending || old->value != new->value)
    return false;
  if (old->ending == TC_JUMPED)
    return old->goal[0] == new->goal[0] && old->goal[1] == new->goal[1];
  /* exit and _exit differ in what they flush and run; _exit and _Exit do not. */
  return old->ending == TC_RETURNED ||
         (old->ending == TC_EXITED ? strcasecmp : strcmp)(old->what, new->what) == 0;
}

/* Returns whether the two runs got equally far, so that the rest is worth comparing. */
static bool compare_endings(struct tc_workspace *work) {
  const struct tc_outcome *old = &work->thread->outcome[TC_OLD];
  const struct tc_outcome *new = &work->thread->outcome[TC_NEW];
  bool is_undefined = new->undefined && !old->undefined &&new->ending != TC_FAULTED;
  bool crashed = new->ending == TC_FAULTED || is_undefined;
  if (!crashed && same_ending(old, new))
    return true;
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  struct tc_text text[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    text[side] = tc_text_in(buffer[side], TC_VALUE_TEXT);
    describe_ending(&text[side], &work->thread->outcome[side]);
  }
  if (!crashed && strcmp(buffer[TC_OLD], buffer[TC_NEW]) == 0)
    tc_print(&text[TC_NEW], ", to another setjmp");
  const char *fault = is_undefined ? new->undefined : new->what;
  tc_walk_note(&work->walk,
               (struct tc_difference){
                   .kind = crashed ? TC_KIND_CRASH : TC_KIND_EXIT,
                   .identity = crashed ? tc_mix_text(0, fault) : tc_mix(old->ending, new->ending),
                   .path = work->thread->target->name,
                   .value = {buffer[TC_OLD], crashed ? fault : buffer[TC_NEW]},
                   .site = {old->site, is_undefined ? new->undefined_site : new->site}});
  return !crashed && old->ending == new->ending && old->ending != TC_THREW;
}

static void note_returned_string(struct tc_workspace *work, uintptr_t string) {
  size_t length = 0;
  for (struct tc_sample sample; string; length++) {
    work->world.read(&work->world, TC_NEW, string + length, 1, &sample);
    if (!sample.bytes[0] || sample.unknown[0])
      break;
  }
  work->walk.returned_string = string;
  work->walk.returned_length = length;
}

static void compare_result(struct tc_workspace *work) {
  const struct tc_thread *thread = work->thread;
  struct tc_path path = tc_path_root("result", TC_KIND_RETURN);
  struct tc_subject result = {
      .room = thread->target->result_size, .to = thread->target->result_size, .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    result.at[side] = tc_result_at(thread, side);
    result.type[side] = tc_complete_type(tc_target_of(thread->target->signature[side]), side);
  }
  const struct tc_type *type = result.type[TC_NEW];
  if (!type || !result.type[TC_OLD] || type->kind == TC_OPAQUE) {
    result.type[TC_OLD] = result.type[TC_NEW] = NULL;
    tc_walk_compare_pointees(&work->walk, &result, true);
    return;
  }
  if (type->kind == TC_POINTER && tc_target_of(type) && tc_target_of(type)->kind == TC_CHAR)
    note_returned_string(work, tc_view_word(work, TC_NEW, result.at[TC_NEW]));
  tc_walk_compare(&work->walk, &result);
}

static bool sets_errno(const struct tc_thread *thread, enum tc_side side) {
  const struct tc_outcome *outcome = &thread->outcome[side];
  return outcome->stored_errno != 0 && outcome->stored_errno == outcome->final_errno &&
         outcome->stored_errno != thread->errno_before;
}

static void compare_errno(struct tc_workspace *work) {
  const struct tc_thread *thread = work->thread;
  if ((!sets_errno(thread, TC_OLD) && !sets_errno(thread, TC_NEW)) ||
      thread->outcome[TC_OLD].final_errno == thread->outcome[TC_NEW].final_errno)
    return;
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  struct tc_difference difference = {.kind = TC_KIND_STATE, .identity = 2, .path = "errno"};
  for (int side = 0; side < TC_SIDES; side++) {
    int value = thread->outcome[side].final_errno;
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    if (value && strerrorname_np(value))
      tc_print(&text, "%s", strerrorname_np(value));
    else
      tc_print(&text, "%d", value);
    difference.value[side] = buffer[side];
    difference.site[side] = thread->outcome[side].errno_site;
  }
  tc_walk_note(&work->walk, difference);
}

static void note_effect(const struct tc_effect_difference *effect, void *walk) {
  tc_walk_note(walk,
               (struct tc_difference){.kind = effect->is_output ? TC_KIND_OUTPUT : TC_KIND_STATE,
                                      .identity = tc_mix_text(0, effect->identity),
                                      .path = effect->path,
                                      .value = {effect->old_value, effect->new_value},
                                      .site = {effect->old_site, effect->new_site}});
}

static void compare_runs(struct tc_workspace *work) {
  struct tc_thread *thread = work->thread;
  enum tc_ending ending = thread->outcome[TC_NEW].ending;
  tc_view_open(work);
  tc_walk_reset(&work->walk);
  work->saw_known_finding = false;
  work->undecided = NULL;
  if (!compare_endings(work))
    return;
  if (thread->effects)
    tc_effects_compare(thread->effects, work->has_earlier_replay, note_effect, &work->walk);
  /* After exit, only its handlers could see the state. */
  if (ending == TC_EXITED && !(tc_program_flags & TC_HAS_EXIT_HANDLERS))
    return;
  if (ending == TC_RETURNED)
    compare_result(work);
  else if (ending == TC_THREW)
    tc_compare_exceptions(&work->walk, thread->outcome);
  compare_errno(work);
  bool blocks_matter = tc_collect_suspects(work);
  tc_locate_and_compare(work);
  tc_walk_drain(&work->walk);
  if (blocks_matter && ending != TC_EXITED)
    tc_compare_ownership(work);
}

static void replay_again(struct tc_thread *thread, enum tc_side side, size_t stack_shift) {
  tc_rewind(thread);
  tc_replay(thread,
            &(struct tc_replay){side, thread->target->run[side], thread->frame, stack_shift});
}

/* False if the old side does not end the same way twice, and so depends on the fill. */
static bool replay_with_other_fills(struct tc_workspace *work) {
  struct tc_thread *thread = work->thread;
  const struct tc_outcome first = thread->outcome[TC_OLD];
  thread->inline_state.fills_arrays = true;
  thread->inline_state.fill = OTHER_FILL;
  replay_again(thread, TC_OLD, 0);
  bool is_steady = thread->outcome[TC_OLD].ending == first.ending;
  tc_view_remember_replay(work);
  thread->inline_state.fill = TC_USUAL_FILL;
  replay_again(thread, TC_OLD, STACK_SHIFT);
  thread->inline_state.fills_arrays = false;
  return is_steady && thread->outcome[TC_OLD].ending == first.ending;
}

static void trace_origin(struct tc_thread *thread, enum tc_side side,
                         const struct tc_difference *difference, struct tc_trace *trace) {
  bool in_result = difference->address[side] - (uintptr_t)thread->result < TC_RESULT_BYTES ||
                   difference->address[side] - (uintptr_t)thread->replay_result < TC_RESULT_BYTES;
  thread->trace.depth = 0;
  if (difference->site[side] || (difference->address[side] && !in_result)) {
    thread->watched_site = difference->site[side];
    tc_journal_watch(&thread->journal, difference->address[side]);
    replay_again(thread, side, 0);
    tc_journal_watch(&thread->journal, 0);
    thread->watched_site = 0;
  }
  *trace = thread->trace;
}

static void print_call(struct tc_text *text, struct tc_workspace *work) {
  const struct tc_thread *thread = work->thread;
  const struct tc_type *signature = thread->target->signature[TC_NEW];
  tc_print(text, "%s(", thread->target->name);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    const char *name = tc_name_at(&parameter->name);
    tc_print(text, "%s%s%s", i ? ", " : "", name, *name ? " = " : "");
    tc_print_value(text, &work->world, TC_OLD, tc_argument_at(thread, parameter),
                   tc_type_of(parameter));
  }
  tc_print(text, ")");
}

static void report_differences(struct tc_workspace *work) {
  struct tc_thread *thread = work->thread;
  const struct tc_outcome old = thread->outcome[TC_OLD];
  const struct tc_trace fault = thread->trace;
  char call[2 * TC_PATH_TEXT];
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

static void explain(void *data, void *unused) {
  (void)unused;
  struct tc_workspace *work = data;
  const struct tc_thread *thread = work->thread;
  work->has_earlier_replay = false;
  work->earlier_lines.count = 0;
  compare_runs(work);
  if ((work->walk.differences.count > 0 || work->undecided) &&
      thread->outcome[TC_NEW].ending != TC_FAULTED) {
    if (!replay_with_other_fills(work)) {
      work->undecided = "how the old side ends depends on memory that it does not initialise";
      return;
    }
    compare_runs(work);
  }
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
  }
  if (work && work->judgement != TC_UNDECIDED)
    return work->judgement;
  struct tc_text reason = tc_text_in(thread->reason, sizeof thread->reason);
  tc_print(&reason, "%s", work ? work->undecided : "twincall has no memory to compare the sides");
  return TC_UNDECIDED;
}

void tc_workspace_free(struct tc_workspace *work) {
  if (!work)
    return;
  tc_walk_free(&work->walk);
  tc_vector_free(&work->blocks);
  tc_vector_free(&work->suspects);
  tc_vector_free(&work->earlier_lines);
  for (size_t i = 0; i < sizeof work->queues / sizeof *work->queues; i++)
    tc_vector_free(&work->queues[i]);
  tc_table_free(&work->visited);
  tc_unmap_pages(work, sizeof *work);
}
