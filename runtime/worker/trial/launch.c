/* Starts an executable, and follows a test through its cases and calls. It ends the run once the
 * test does something that an ordinary caller would not. */
#include "launch.h"
#include "core/registry.h"
#include "libc/given.h"
#include "worker/judge/launches.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Limits on the work of one launch. The heap only grows during an input, and each comparison takes
 * time in proportion to it. */
enum { MOST_WORK = 20000, WORK_OF_A_CALL = 2, BLOCKS_IN_A_TICK = 64, TIMES_IF_AS_WRITTEN = 3 };
enum { MOST_CALLS_AFTER_AMENDMENT = 256 };

static struct tc_launch_state state;
static struct tc_sides *running_sides;
static struct tc_table occurrences;

struct tc_launch_state *tc_launch_state(void) {
  return &state;
}

static struct tc_headway *own_headway(void) {
  return &state.headway[running_sides->thread->side];
}

void tc_begin_launch(struct tc_sides *sides, struct tc_input input) {
  running_sides = sides;
  tc_decode_launch(input, &state.launch);
  tc_begin_judging_launch(tc_has_options(&state.launch));
  memset(state.headway, 0, sizeof state.headway);
  state.work = state.product.size = 0;
  state.probes_run = state.probes_run ? state.probes_run : tc_keep(__twincall_plan.probe_count + 1);
  memset(state.probes_run, 0, __twincall_plan.probe_count);
  tc_table_clear(&occurrences);
  tc_forget_callbacks();
}

static void *copy_for_side(const void *bytes, size_t size) {
  void *copy = __twincall_open_local(size, 0);
  tc_will_write(copy, size);
  tc_copy(copy, bytes, size);
  return copy;
}

static void write_file(const struct tc_detail *detail) {
  FILE *file = TC_LIBC(fopen)(detail->name, "w");
  if (!file)
    return;
  TC_LIBC(fwrite)(detail->value.bytes, 1, detail->value.size, file);
  TC_LIBC(fclose)(file);
}

static void furnish_process(const struct tc_launch *launch) {
  static char folder[PATH_MAX];
  for (const struct tc_detail *at = launch->details; at < launch->details + launch->count; at++) {
    if (at->kind == TC_FILE)
      write_file(at);
    else if (at->kind == TC_STDIN)
      tc_give_stdin(at->value.bytes, at->value.size);
    else if (at->kind == TC_VARIABLE)
      tc_give_variable(at->name, (const char *)at->value.bytes);
    running_sides->requesting.has_variable |= at->kind == TC_VARIABLE;
  }
  tc_expect_exit();
  if (launch->executable->kind == TC_TOOL && running_sides->thread->side == TC_NEW)
    tc_forget_longest_output();
  const char *file = launch->executable->file;
  struct tc_text text = tc_text_in(folder, sizeof folder);
  tc_print(&text, "%.*s", strrchr(file, '/') ? (int)(strrchr(file, '/') - file) : 0, file);
  if (launch->executable->kind != TC_TOOL)
    tc_lend_files(state.root, folder);
}

const char *tc_name_of_executable(const struct tc_executable *executable) {
  static char name[NAME_MAX + 1];
  const char *last = strrchr(executable->file, '/');
  last = last ? last + 1 : executable->file;
  struct tc_text text = tc_text_in(name, sizeof name);
  tc_print(&text, "%.*s", (int)strcspn(last, "."), last);
  return name;
}

/* Lays out argv and envp in one array, each ending in a null pointer, as a process gets them. */
static char **lay_out_words(const struct tc_launch *launch, int *argument_count) {
  char *words[TC_MOST_DETAILS + 3] = {0};
  const char *name = tc_name_of_executable(launch->executable);
  size_t count = 0;
  words[count++] = copy_for_side(name, strlen(name) + 1);
  for (const struct tc_detail *at = launch->details; at < launch->details + launch->count; at++)
    if (at->kind == TC_ARGUMENT)
      words[count++] = copy_for_side(at->value.bytes, at->value.size + 1);
  *argument_count = (int)count++;
  for (const struct tc_detail *at = launch->details; at < launch->details + launch->count; at++) {
    if (at->kind != TC_VARIABLE)
      continue;
    size_t size = strlen(at->name) + at->value.size + sizeof "=";
    struct tc_text text = tc_text_in(tc_scratch(size), size);
    tc_print(&text, "%s=%s", at->name, (const char *)at->value.bytes);
    words[count++] = copy_for_side(text.bytes, size);
  }
  return (char **)copy_for_side((void *)words, (count + 1) * sizeof *words);
}

int tc_start_executable(struct tc_sides *sides) {
  const enum tc_side side = sides->thread->side;
  const struct tc_executable *executable = state.launch.executable;
  int count = 0;
  furnish_process(&state.launch);
  char **words = lay_out_words(&state.launch, &count);
  for (tc_code *const *next = executable->constructors[side]; *next; next++)
    (*next)();
  if (executable->set_up[side])
    ((int (*)(int *, char ***))executable->set_up[side])(&count, &words);
  if (executable->kind == TC_FOUND_HARNESS) {
    const struct tc_detail *data = tc_detail_of(&state.launch, TC_DATA);
    const struct tc_input bytes = data ? data->value : (struct tc_input){0};
    return ((tc_harness *)executable->start[side])(copy_for_side(bytes.bytes, bytes.size),
                                                   bytes.size);
  }
  int status =
      ((int (*)(int, char **, char **))executable->start[side])(count, words, words + count + 1);
  if (executable->kind == TC_TOOL)
    TC_LIBC(exit)(tc_target_of(sides->harness->side[side].signature) ? status : 0);
  return 0; /* a test's exit status is not compared */
}

void __twincall_reach_site(const char *site) {
  own_headway()->next_site = site;
}

/* Only the outermost case is filtered, since the chosen one may call functions named like cases. */
int __twincall_skips_case(const char *name, uint64_t is_entering) {
  struct tc_headway *headway = own_headway();
  const struct tc_detail *chosen = tc_detail_of(&state.launch, TC_CASE);
  if (chosen && headway->case_depth == 0 &&
      (headway->has_entered_case || !tc_is_same_name(chosen->name, name)))
    return true;
  headway->case_depth += is_entering;
  headway->has_entered_case |= is_entering;
  return false;
}

void __twincall_leave_case(void) {
  own_headway()->case_depth--;
}

/* A test's own allocator that refuses a block ends the run. The patch may change the number and
 * order of allocations, so the two sides might be refused different ones. */
void __twincall_allocator_returns(const struct tc_harness_callback *callback, void *frame,
                                  void *block) {
  own_headway()->has_strayed |= !block && tc_size_of_buffer(callback->signature, frame) > 0;
}

/* Changed code that runs outside a watched call was reached through a private function, whose
 * behaviour the patch is free to change. */
static bool has_run_change(enum tc_side side) {
  for (size_t i = 0; i < __twincall_plan.change_count; i++)
    if (__twincall_plan.changes[i].trail[side])
      return true;
  return false;
}

static void apply_amendments(struct tc_sides *sides, const struct tc_callable *callable,
                             uint8_t *frame) {
  struct tc_headway *headway = own_headway();
  for (size_t i = 0; i < state.launch.count; i++) {
    const struct tc_detail *detail = &state.launch.details[i];
    if (detail->kind == TC_AMENDMENT && detail->history == headway->history &&
        detail->occurrence == headway->occurrence &&
        tc_is_same_name(detail->name, callable->name) && tc_amend(sides, callable, frame, detail)) {
      headway->amended[i] =
          (struct tc_amended){callable, headway->site, headway->occurrence_in_case};
      headway->last_amended = headway->calls;
    }
  }
}

static uint32_t count_one_more(uintptr_t key) {
  const uint32_t count = tc_table_get(&occurrences, key) + 1;
  tc_put(&occurrences, key, count);
  return count;
}

void tc_enter_watched_call(struct tc_sides *sides, const struct tc_callable *callable,
                           uint8_t *frame) {
  const enum tc_side side = sides->thread->side;
  struct tc_headway *headway = own_headway();
  headway->has_strayed |= has_run_change(side);
  headway->calls++;
  headway->site = headway->next_site;
  headway->occurrence = count_one_more((uintptr_t)callable + side);
  if (headway->has_entered_case || !tc_detail_of(&state.launch, TC_CASE))
    headway->occurrence_in_case = count_one_more((uintptr_t)callable + TC_SIDES + side);
  apply_amendments(sides, callable, frame);
  if (state.on_opening && side == TC_OLD)
    tc_each_opening(sides, callable, frame, headway, state.on_opening);
  headway->history = (uint32_t)tc_mix_text(headway->history, callable->name);
}

/* Whether the test passed the same numbers on both sides; they differ if it uses a changed macro.
 * Enumerators are not checked, since they count by name. */
static bool have_same_numbers(const struct tc_sides *sides, const struct tc_callable *callable) {
  const struct tc_type *old = callable->side[TC_OLD].signature;
  const struct tc_type *new = callable->side[TC_NEW].signature;
  bool are_same = old->member_count == new->member_count;
  for (uint32_t i = 0; are_same && i < new->member_count; i++) {
    const struct tc_type *type = tc_type_of(&tc_members_of(new)[i]);
    are_same = !(tc_is_integer(type) || type->kind == TC_FLOAT) || type->kind == TC_ENUM ||
               tc_word_of(sides->state[TC_OLD].frame, &tc_members_of(old)[i]) ==
                   tc_word_of(sides->state[TC_NEW].frame, &tc_members_of(new)[i]);
  }
  return are_same;
}

static bool has_amendments(void) {
  return tc_detail_of(&state.launch, TC_AMENDMENT);
}

/* Whether a test exited or faulted in its own code, as on a failed assertion; that is no finding.
 * This does not apply to a harness: its checks hold for any input, so they count, as with
 * --harness. */
static bool is_tests_own_end(const struct tc_sides *sides, enum tc_side side, struct tc_halt halt) {
  const struct tc_outcome *outcome = &sides->state[side].outcome;
  if (state.launch.executable->kind != TC_TEST ||
      (outcome->ending != TC_EXITED && !tc_has_failed(outcome)))
    return false;
  return halt.callable == sides->harness || (halt.is_in_callback && has_amendments());
}

static bool has_given_up(const struct tc_sides *sides) {
  return sides->state[TC_NEW].outcome.ending == TC_GAVE_UP;
}

static bool is_fair_test_step(const struct tc_sides *sides, const struct tc_halt halts[TC_SIDES]) {
  for (int side = 0; side < TC_SIDES; side++)
    if (state.headway[side].has_strayed || is_tests_own_end(sides, side, halts[side]) ||
        (halts[side].callable == sides->harness && has_run_change(side)))
      return false;
  const struct tc_callable *callable = halts[TC_NEW].callable;
  if (halts[TC_OLD].callable != callable)
    return state.launch.executable->kind == TC_FOUND_HARNESS && callable == sides->harness &&
           tc_has_failed(&sides->state[TC_NEW].outcome);
  return callable == sides->harness || have_same_numbers(sides, callable);
}

bool tc_is_fair_step(struct tc_sides *sides, const struct tc_halt halts[TC_SIDES]) {
  state.work +=
      WORK_OF_A_CALL + sides->state[TC_NEW].ticks + sides->compared_blocks / BLOCKS_IN_A_TICK;
  sides->compared_blocks %= BLOCKS_IN_A_TICK;
  for (size_t i = 0; i < __twincall_plan.probe_count; i++)
    state.probes_run[i] |= __twincall_plan.probes[i];
  if (state.launch.executable->kind != TC_TOOL)
    return has_given_up(sides) || is_fair_test_step(sides, halts);
  static uint8_t product[TC_LONGEST_PRODUCT];
  state.product = (struct tc_input){product, tc_copy_longest_output(product, sizeof product)};
  for (int side = 0; side < TC_SIDES; side++)
    if (sides->state[side].outcome.ending == TC_EXITED)
      sides->state[side].outcome.value &= UINT8_MAX; /* all that a parent process gets */
  return true;
}

bool tc_launch_goes_on(const struct tc_sides *sides) {
  const struct tc_headway *headway = &state.headway[TC_NEW];
  bool is_far_past =
      headway->last_amended && headway->calls > headway->last_amended + MOST_CALLS_AFTER_AMENDMENT;
  for (size_t i = 0; is_far_past && i < state.launch.count; i++)
    is_far_past = state.launch.details[i].kind != TC_AMENDMENT || headway->amended[i].callable;
  return state.work < (has_amendments() ? 1 : TIMES_IF_AS_WRITTEN) * (size_t)MOST_WORK &&
         (!state.most_work || state.work < state.most_work) && !is_far_past &&
         !tc_may_stop_midway(sides);
}

bool tc_launch_has_fitted(struct tc_text *why) {
  const struct tc_headway *headway = &state.headway[TC_OLD];
  const char *file = state.launch.executable->file;
  for (size_t i = 0; i < state.launch.count; i++) {
    const struct tc_detail *detail = &state.launch.details[i];
    if (detail->kind == TC_CASE && !headway->has_entered_case) {
      tc_print(why, "%s does not run a case %s", file, detail->name);
      return false;
    }
    if (detail->kind == TC_AMENDMENT && !headway->amended[i].callable) {
      tc_print(why,
               "%s does not get to call %u of %s by the same calls, or %s cannot have that value",
               file, detail->occurrence, detail->name, detail->parameter);
      return false;
    }
  }
  return true;
}
