/* Compares the two sides' outcomes of one call. */
#include "judge.h"
#include "compare/pairs.h"
#include "core/registry.h"
#include "locks.h"
#include "worker/executables.h"
#include "worker/sides/libraries/libraries.h"

#include <string.h>

enum { FRAMES_THAT_PLACE_A_FAULT = 6 };

void tc_open_judge(struct tc_judge *judge, struct tc_caller *caller) {
  judge->sides = caller->sides;
  judge->caller = caller;
  judge->probes_run = tc_keep(__twincall_plan.probe_count + 1);
  caller->on_callback = tc_note_handed;
  caller->context = judge;
  tc_open_world(judge);
}

void tc_begin_judging(struct tc_judge *judge) {
  judge->old_is_undefined = judge->has_diverged = judge->has_been_called_back = false;
  judge->has_private_difference = judge->has_excused = judge->has_collected_fault = false;
  judge->undefined = NULL;
  judge->is_slow = false;
  judge->loans.count = judge->calls_since_mirrored = 0;
  tc_walk_reset(&judge->walk);
  tc_forget_causes();
  tc_forget_locks(judge->sides);
}

/* Faults in different functions are different findings. */
static uint64_t function_of_fault(const struct tc_sides *sides) {
  static struct tc_table functions;
  const struct tc_trace *trace = &sides->thread->trace;
  uint64_t key = 0;
  for (int i = 0; i < trace->depth && i < FRAMES_THAT_PLACE_A_FAULT; i++)
    key = tc_mix(key, (uintptr_t)trace->frames[i]);
  if (!tc_table_get(&functions, key))
    tc_put(&functions, key, (uint32_t)tc_mix_text(0, tc_place_in_project(trace).function) | 1);
  return tc_table_get(&functions, key);
}

static void note_different_lookups(struct tc_judge *judge,
                                   const struct tc_effect_difference *effect) {
  static char buffer[TC_TALLY_TEXT];
  struct tc_text reason = tc_text_in(buffer, sizeof buffer);
  tc_print(&reason,
           "one revision asks for %s and the other for %s, which are alike only here; check again "
           "where they are not, or use twincall run",
           effect->old_value, effect->new_value);
  judge->walk.undecided = buffer;
}

/* Once a process has ended, nobody sees where its streams stood, or whether it closed them. */
static bool has_gone_with_process(const struct tc_sides *sides,
                                  const struct tc_effect_difference *effect) {
  static const char *const aspects[] = {"descriptors of ", "closing of "};
  if (!tc_executable_of(sides->harness) || sides->callable != sides->harness)
    return false;
  bool has_gone = !effect->is_output;
  for (size_t i = 0; effect->is_output && i < sizeof aspects / sizeof *aspects; i++)
    has_gone |= strncmp(effect->identity, aspects[i], strlen(aspects[i])) == 0;
  return has_gone;
}

/* The names of files come from the input, so they do not tell findings apart. */
static uint64_t identity_of(const struct tc_effect_difference *effect) {
  char buffer[TC_VALUE_TEXT];
  struct tc_text identity = tc_text_in(buffer, sizeof buffer);
  tc_print(&identity, "%.*s", (int)strcspn(effect->identity, "\""), effect->identity);
  return tc_mix_text(0, buffer);
}

static void note_effect(const struct tc_effect_difference *effect, void *walk) {
  struct tc_judge *judge = TC_OWNER_OF(walk, struct tc_judge, walk);
  if (effect->is_only_asked)
    note_different_lookups(judge, effect);
  else if (!has_gone_with_process(judge->sides, effect))
    tc_note_effect_as(walk, effect, identity_of(effect));
}

static bool is_in_numeral(int64_t byte) {
  return byte == ' ' || (byte >= '0' && byte <= '9');
}

/* Debug output that an environment variable turns on may print allocation sizes. Those may rightly
 * differ if the patch changes the layout of a private type. */
static bool may_be_size_in_trace(const struct tc_sides *sides,
                                 const struct tc_effect_difference *effect) {
  return __twincall_plan.flags & TC_HAS_RELAID_TYPES && sides->requesting.has_variable &&
         tc_is_same_name(effect->identity, "stderr") && effect->spot && effect->spot->offset >= 0 &&
         is_in_numeral(effect->spot->old_value);
}

static bool excuses_byte(const struct tc_effect_difference *effect, void *walk) {
  struct tc_judge *judge = TC_OWNER_OF(walk, struct tc_judge, walk);
  if (!may_be_size_in_trace(judge->sides, effect))
    return tc_walk_ask(walk, tc_spot_of_effect(effect, identity_of(effect))) == TC_EXCUSED;
  judge->walk.undecided = "a trace on stderr has other numbers, which may be the sizes of private "
                          "types that the patch lays out anew";
  return true;
}

static void compare_output(struct tc_judge *judge) {
  const struct tc_side_state *state = judge->sides->state;
  tc_effects_compare_apart(state[TC_OLD].effects, state[TC_NEW].effects, note_effect, excuses_byte,
                           &judge->walk);
  tc_compare_handed(judge);
}

/* Different data inside another library is only a gap, since we cannot tell whether it matters. */
static void compare_libraries(struct tc_judge *judge) {
  if (!judge->has_diverged && !judge->walk.undecided && tc_libraries_differ())
    judge->walk.undecided = "the sides leave another library, or libc, with different data, and "
                            "twincall cannot tell what that means";
}

/* We cannot see all the pointers that a harness holds, so its leaks are counted once it returns. */
static bool can_count_leaks(const struct tc_sides *sides) {
  return sides->harness
             ? sides->callable == sides->harness
             : !sides->trial->puts_off_leaks || tc_has_request_failed(&sides->requesting);
}

void tc_judge_call(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  struct tc_walk *walk = &judge->walk;
  const struct tc_outcome outcome[TC_SIDES] = {sides->state[TC_OLD].outcome,
                                               sides->state[TC_NEW].outcome};
  enum tc_ending ending = outcome[TC_NEW].ending;
  bool has_fault =
      ending == TC_FAULTED || (outcome[TC_NEW].undefined && !outcome[TC_OLD].undefined);
  if (tc_is_single() && !has_fault && ending != TC_HUNG && ending != TC_RETURNED)
    return;
  if (tc_was_asked_unfairly(judge)) {
    judge->has_diverged = true;
    return;
  }
  if (!tc_compare_endings(walk, outcome, sides->callable->name,
                          has_fault ? function_of_fault(sides) : 0))
    return;
  /* tc_compare_state resets the walk, which would lose this difference. State is compared on a
   * later run, once this one is known. */
  if (walk->differences.count > 0)
    return;
  if (!tc_is_single()) {
    if (ending != TC_EXITED && tc_sides_may_differ())
      tc_compare_state(judge, outcome);
    compare_output(judge);
    if (ending != TC_EXITED && tc_sides_may_differ())
      compare_libraries(judge);
  }
  if (ending != TC_RETURNED)
    return;
  if (can_count_leaks(sides) && (tc_is_single() || tc_sides_may_differ()))
    tc_compare_leaks(judge);
  if (__twincall_plan.invariant_count)
    tc_check_invariants(judge);
  if (!tc_is_single() && tc_sides_may_differ())
    tc_compare_locking(judge);
  if (!tc_is_single() && tc_sides_may_differ() && !judge->has_diverged)
    tc_compare_steps(judge);
  if (!tc_is_single() && tc_sides_may_differ() && !judge->has_diverged)
    tc_compare_result_owners(judge);
}
