/* Runs a sequence of calls on both sides, call by call. */
#include "worker.h"

#include <errno.h>
#include <string.h>

enum { BLOCKS_FOR_A_CALL = 32, BYTES_FOR_A_CALL = 64 };

/* Each call costs as much as the heap is large, and a few calls can double that again and again. */
enum { MOST_WORK = 1 << 15, WORK_OF_A_TICK = 256 };

static struct tc_decoded decoded;

/* A struct that comes back by value needs a place to stay. */
static uintptr_t keep_result(const struct tc_callable_side *callable,
                             const struct tc_side_state *state) {
  const struct tc_type *type = tc_target_of(callable->signature);
  if (callable->result_in_memory)
    return *(const uintptr_t *)state->frame;
  if (type->kind == TC_POINTER)
    return *(const uintptr_t *)state->result;
  return (uintptr_t)memcpy(tc_allocate_zeroed(type->size), state->result,
                           tc_min(type->size, TC_RESULT_BYTES));
}

static bool is_object(uintptr_t address, enum tc_side side) {
  for (size_t i = tc_stock.count; i > 0 && tc_stock.objects[i - 1].call == tc_worker.call; i--)
    if (tc_stock.objects[i - 1].address[side] == address)
      return true;
  for (size_t i = 0; i < decoded.link_count; i++)
    if (decoded.links[i]->member->role == TC_SLOT && decoded.links[i]->member->variety &&
        tc_stock.slots[i][side] == address)
      return true;
  return tc_worker.callable->result_kind && tc_worker.callable->side[side].result_in_memory &&
         address == *(const uintptr_t *)tc_worker.sides[side].frame;
}

static void make_call(void *data, void *unused) {
  (void)unused;
  struct tc_side_state *state = data;
  struct tc_thread *thread = tc_worker.thread;
  const enum tc_side side = thread->side;
  const struct tc_callable_side *callable = &tc_worker.callable->side[side];
  size_t first = thread->heap.blocks.count;
  tc_build_arguments(&decoded, callable, state->frame);
  for (size_t end = tc_claim_blocks(first, side); first < end; first++)
    if (!is_object((uintptr_t)tc_heap_blocks(&thread->heap)[first].address, side))
      tc_add_root(side, (uintptr_t)tc_heap_blocks(&thread->heap)[first].address);
  errno = tc_worker.errno_before;
  callable->run(state->frame, state->result);
  if (tc_worker.callable->result_kind) {
    first = thread->heap.blocks.count;
    tc_stock.result[side] = keep_result(callable, state);
    tc_claim_blocks(first, side);
    return;
  }
  for (size_t at = 0; !callable->result_in_memory && at < callable->result_size;
       at += sizeof(void *))
    tc_add_root(side, *(const uintptr_t *)(state->result + at));
}

/* The witness must put on the heap what the call frees. */
static void note_freed_parameters(void) {
  const struct tc_type *signature = tc_signature(TC_NEW);
  for (uint32_t i = 0; i < decoded.arguments.count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (decoded.arguments.parts[i].kind == TC_ADDRESS &&
        tc_is_freed(tc_word_of(tc_worker.sides[TC_NEW].frame, parameter)))
      tc_stock.turns[tc_worker.call].freed_parameters |= 1u << i;
  }
}

/* No caller clears errno between calls, so code that reads it must. */
static void pass_on_errno(enum tc_side side) {
  tc_worker.errno_before = tc_worker.sides[side].outcome.final_errno;
}

/* Returns whether the input goes on after it. */
static bool run_call(void) {
  tc_begin_call();
  if (!tc_is_single() && !tc_old_side_allows(tc_run_side(TC_OLD, make_call, 0)))
    return false;
  const struct tc_outcome *new = tc_run_side(TC_NEW, make_call, 0);
  if (tc_worker.trial->sought)
    note_freed_parameters();
  if (new->ending == TC_RETURNED &&
      tc_worker.sides[tc_first_side()].outcome.ending == TC_RETURNED) {
    tc_update_objects(&decoded);
    if (tc_worker.trial->is_observed)
      tc_observe_call();
  }
  bool goes_on = tc_settle_call();
  pass_on_errno(tc_first_side());
  return goes_on;
}

static void run_sequence(struct tc_input input) {
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  const struct tc_trial *trial = tc_worker.trial;
  size_t work = 0;
  tc_worker.decoded = &decoded;
  tc_stock.count = tc_stock.files = tc_stock.element_size = 0;
  tc_stock.reuses_file = false;
  tc_forget_callbacks();
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    tc_worker.callable = calls[i].callable;
    tc_worker.call = i;
    if (trial->before_call && !trial->before_call(trial->context, i, &decoded))
      break;
    if (tc_pick_links(&decoded) && !run_call())
      break;
    work += tc_worker.thread->heap.blocks.count + tc_worker.thread->journal.lines.count / 8 +
            WORK_OF_A_TICK * tc_worker.sides[TC_NEW].ticks /
                (1u << tc_worker.slowness[calls[i].callable - __twincall_plan.callables]);
    if (work > MOST_WORK && tc_worker.trial->patience != TC_BY_THE_CLOCK &&
        !tc_worker.trial->sought)
      break;
  }
  tc_worker.cost = count + tc_worker.thread->heap.blocks.count / BLOCKS_FOR_A_CALL +
                   (count > 1 ? input.size / BYTES_FOR_A_CALL : 0);
  tc_worker.may_leak = tc_worker.trial->puts_off_leaks && !tc_worker.has_diverged &&
                       (tc_is_single() || tc_sides_may_differ()) && tc_new_side_loses_more();
}

bool tc_execute(struct tc_input input, const struct tc_trial *trial) {
  if (tc_begin_input(trial))
    (tc_has_harness() ? tc_run_harness : run_sequence)(input);
  tc_end_input();
  return tc_worker.walk.differences.count > 0;
}

/* The real heap says nothing about objects, so each call gets those that it got the time before. */
static void repeat_sequence(struct tc_input input, size_t count) {
  struct tc_call calls[TC_MOST_CALLS];
  count = tc_min(count, tc_split_input(input, calls));
  for (int i = 0; tc_callback_at(i); i++)
    tc_callback_at(i)->progress[TC_NEW] = 0;
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    tc_worker.callable = calls[i].callable;
    tc_worker.call = i;
    if (tc_stock.turns[i].is_skipped)
      continue;
    if (tc_run_side(TC_NEW, make_call, 0)->ending != TC_RETURNED)
      return;
    tc_recall_objects(&decoded);
    pass_on_errno(TC_NEW);
  }
}

void tc_execute_new_side(struct tc_input input) {
  static const struct tc_trial trial = {.patience = TC_BY_THE_CLOCK, .is_observed = true};
  if (!tc_has_harness())
    tc_execute(input, &trial);
  size_t count = tc_worker.call + 1;
  tc_worker.apart.lets_faults_through = true;
  if (!tc_begin_input(&trial))
    return;
  if (tc_has_harness())
    tc_run_harness_alone(input);
  else
    repeat_sequence(input, count);
}
