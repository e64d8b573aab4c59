/* Runs a sequence of calls on both sides, call by call. */
#include "trial.h"

#include <errno.h>
#include <string.h>

enum { BLOCKS_FOR_A_CALL = 32, BYTES_FOR_A_CALL = 64, BULK_FOR_A_CALL = 64 };

/* Limits on the work of one sequence. Comparing a call takes time in proportion to the heap, and a
 * few calls can double the heap again and again. */
enum { MOST_WORK = 1 << 15, WORK_OF_A_TICK = 256, WORK_OF_BULK = 16 };

static struct tc_decoded decoded;

/* The address of the returned object. A struct that came back in registers is copied to the
 * heap. */
static uintptr_t keep_result(const struct tc_callable_side *callable,
                             const struct tc_side_state *state) {
  const struct tc_type *type = tc_target_of(callable->signature);
  if (callable->result_in_memory)
    return *(const uintptr_t *)state->frame;
  if (type->kind == TC_POINTER)
    return *(const uintptr_t *)state->result;
  return (uintptr_t)memcpy(tc_allocate_aligned_zeros(type->size, tc_alignment_for(type)),
                           state->result, tc_min(type->size, TC_RESULT_BYTES));
}

static bool is_object(const struct tc_caller *caller, uintptr_t address, enum tc_side side) {
  struct tc_sides *sides = caller->sides;
  for (size_t i = caller->stock.count; i > 0 && caller->stock.objects[i - 1].call == sides->call;
       i--)
    if (caller->stock.objects[i - 1].address[side] == address)
      return true;
  for (size_t i = 0; i < decoded.link_count; i++)
    if (decoded.links[i]->member->role == TC_SLOT && decoded.links[i]->member->variety &&
        caller->stock.slots[i][side] == address)
      return true;
  return sides->callable->result_kind && sides->callable->side[side].result_in_memory &&
         address == *(const uintptr_t *)sides->state[side].frame;
}

/* Of a call that is repeated, only the last round is compared. */
static void enter(struct tc_caller *caller, const struct tc_callable_side *callable,
                  struct tc_side_state *state) {
  const uint64_t flags = caller->sides->callable->flags;
  if (flags & TC_IS_VARIADIC)
    tc_open_extras(caller, &decoded, state->frame);
  tc_run_rounds(caller, callable, state);
  if (flags & TC_IS_VARIADIC)
    tc_close_extras(caller);
}

static void make_call(void *data, void *unused) {
  (void)unused;
  struct tc_caller *caller = data;
  struct tc_sides *sides = caller->sides;
  struct tc_thread *thread = sides->thread;
  const enum tc_side side = thread->side;
  struct tc_side_state *state = &sides->state[side];
  const struct tc_callable_side *callable = &sides->callable->side[side];
  size_t first = thread->heap.blocks.count;
  tc_build_arguments(caller, &decoded, callable, state->frame);
  tc_build_bulk(&decoded, callable->signature, state->frame);
  sides->apart.least_bytes = sides->apart.most_bytes = 0; /* the steps of our own set-up */
  for (size_t end = tc_claim_blocks(sides, first, side); first < end; first++)
    if (!is_object(caller, (uintptr_t)tc_heap_blocks(&thread->heap)[first].address, side))
      tc_add_root(sides, side, (uintptr_t)tc_heap_blocks(&thread->heap)[first].address);
  tc_enter_circumstances(sides, &decoded.circumstances);
  errno = sides->errno_before;
  enter(caller, callable, state);
  if (sides->callable->result_kind) {
    first = thread->heap.blocks.count;
    caller->stock.result[side] = keep_result(callable, state);
    tc_claim_blocks(sides, first, side);
    return;
  }
  for (size_t at = 0; !callable->result_in_memory && at < callable->result_size;
       at += sizeof(void *))
    tc_add_root(sides, side, *(const uintptr_t *)(state->result + at));
}

/* Notes the arguments that the call freed, since the witness must allocate those on the heap. */
static void note_freed_parameters(struct tc_caller *caller) {
  struct tc_sides *sides = caller->sides;
  const struct tc_type *signature = tc_signature(sides, TC_NEW);
  for (uint32_t i = 0; i < decoded.arguments.count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (decoded.arguments.parts[i].kind == TC_ADDRESS &&
        tc_is_freed(sides, tc_word_of(sides->state[TC_NEW].frame, parameter)))
      caller->stock.turns[sides->call].freed_parameters |= 1u << i;
  }
}

/* Each call starts with the errno that the one before left, as it would for a real caller. */
static void pass_on_errno(struct tc_sides *sides, enum tc_side side) {
  sides->errno_before = sides->state[side].outcome.final_errno;
}

/* What a variable argument points to is compared as memory that the caller has lent. */
static void lend_extras(struct tc_judge *judge) {
  size_t count[TC_SIDES];
  const uint64_t *extras[TC_SIDES] = {tc_extras_of(TC_OLD, &count[TC_OLD]),
                                      tc_extras_of(TC_NEW, &count[TC_NEW])};
  for (size_t i = 0; i < tc_min(tc_min(count[TC_OLD], count[TC_NEW]), decoded.extra_count); i++)
    if (decoded.extras[i].kind == TC_ADDRESS)
      *(struct tc_loan *)tc_push(&judge->loans, sizeof(struct tc_loan)) =
          (struct tc_loan){.address = {extras[TC_OLD][i], extras[TC_NEW][i]},
                           .parameter = {decoded.extras[i].member, decoded.extras[i].member},
                           .call = judge->sides->call,
                           .object = TC_NONE};
}

static void free_afterwards(struct tc_caller *caller, enum tc_side first) {
  for (int side = first;
       caller->stock.turns[caller->sides->call].freed_afterwards && side < TC_SIDES; side++)
    tc_run_side(caller->sides, side, tc_free_parameters, caller, 0);
}

/* Returns whether the input goes on after it. */
static bool run_call(struct tc_judge *judge) {
  struct tc_caller *caller = judge->caller;
  struct tc_sides *sides = judge->sides;
  tc_begin_call(judge);
  caller->has_unknown_extra = false;
  if (!tc_is_single() &&
      !tc_old_side_allows(judge, tc_run_side(sides, TC_OLD, make_call, caller, 0)))
    return false;
  const struct tc_outcome *new = tc_run_side(sides, TC_NEW, make_call, caller, 0);
  if (sides->trial->sought)
    note_freed_parameters(caller);
  if (new->ending == TC_RETURNED && sides->state[tc_first_side()].outcome.ending == TC_RETURNED) {
    tc_update_objects(caller, &decoded);
    if (sides->trial->after_call)
      sides->trial->after_call(sides->trial->context);
  }
  /* Refilling a buffer is fair only if the new side alone keeps a pointer to it. If the old side
   * does too, callers must leave it alone. */
  if (decoded.tail.refilled)
    caller->is_misused |= !(tc_newly_kept_parameters(caller) >> (decoded.tail.refilled - 1) & 1);
  /* The result of an aliased call such as `append(a, a)` or `rename(a, name_of(a))` is seldom
   * specified, so it is not compared. A new crash still counts. */
  caller->is_misused |=
      new->ending == TC_RETURNED &&
      (decoded.tail.getter || tc_shares_object(&decoded, &caller->stock.turns[sides->call]));
  lend_extras(judge);
  bool goes_on = tc_settle_call(judge);
  pass_on_errno(sides, tc_first_side());
  if (goes_on && caller->has_unknown_extra && sides->trial->is_counted)
    tc_count_unchecked(sides, "the new side reads a variable argument that the old one does not, "
                              "and callers may not pass it");
  if (goes_on && decoded.tail.then_frees) {
    caller->stock.turns[sides->call].freed_afterwards = tc_newly_kept_parameters(caller);
    free_afterwards(caller, TC_OLD);
  }
  return goes_on && !tc_is_loose_call(&sides->requesting, sides->call);
}

static bool is_searching(const struct tc_trial *trial) {
  return trial->patience != TC_BY_THE_CLOCK && !trial->sought;
}

/* Charges the old side a step for each byte passed, so that a new side that merely reads them is
 * not slow. Returns false if the search cannot afford the call just now. */
static bool add_bulk(struct tc_sides *sides) {
  const size_t bulk = tc_bulk_of(&decoded);
  if (bulk > 0 && sides->bulk + bulk > sides->most_bulk && is_searching(sides->trial)) {
    sides->was_slow = true;
    return false;
  }
  sides->bulk += bulk;
  sides->peak_bulk = tc_max(sides->peak_bulk, sides->bulk);
  sides->state[TC_OLD].most_steps += bulk;
  for (size_t i = 0; i < decoded.field_count; i++)
    if (decoded.fields[i].kind == TC_SIZED_BLOB)
      sides->state[TC_OLD].most_steps += decoded.fields[i].size * decoded.tail.times;
  return true;
}

void tc_run_sequence(struct tc_runner *runner, struct tc_input input) {
  struct tc_caller *caller = runner->caller;
  struct tc_sides *sides = runner->sides;
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  const struct tc_trial *trial = sides->trial;
  size_t work = 0;
  caller->decoded = &decoded;
  caller->stock.count = caller->stock.files = caller->stock.element_size = 0;
  caller->stock.reuses_file = false;
  tc_forget_callbacks();
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    sides->callable = calls[i].callable;
    sides->call = i;
    if (sides->requesting.failing.rounds && sides->requesting.failing.call == i) {
      decoded.tail.times = sides->requesting.failing.rounds;
      decoded.tail.counting = 1;
    }
    if (trial->before_call && !trial->before_call(trial->context, i, &decoded))
      break;
    if (tc_pick_links(caller, &decoded) && !(add_bulk(sides) && run_call(runner->judge)))
      break;
    work += sides->thread->heap.blocks.count + sides->thread->journal.lines.count / 8 +
            WORK_OF_A_TICK * sides->state[TC_NEW].ticks /
                (1u << sides->slowness[calls[i].callable - __twincall_plan.callables]);
    if (work > MOST_WORK + WORK_OF_BULK * sides->bulk && is_searching(trial) && !trial->is_scout)
      break;
  }
  sides->cost = count + sides->bulk / BULK_FOR_A_CALL +
                sides->thread->heap.blocks.count / BLOCKS_FOR_A_CALL +
                (count > 1 ? input.size / BYTES_FOR_A_CALL : 0);
  runner->may_leak = sides->trial->puts_off_leaks && !runner->judge->has_diverged &&
                     (tc_is_single() || tc_sides_may_differ()) && tc_new_side_loses_more(caller);
}

/* Reruns the calls on the new side alone, with the real heap. Ownership cannot be read from that
 * heap, so each call gets the objects that it got in the run before. */
static void repeat_sequence(struct tc_caller *caller, struct tc_input input, size_t count) {
  struct tc_sides *sides = caller->sides;
  struct tc_call calls[TC_MOST_CALLS];
  count = tc_min(count, tc_split_input(input, calls));
  for (int i = 0; tc_callback_at(i); i++)
    tc_callback_at(i)->progress[TC_NEW] = 0;
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    sides->callable = calls[i].callable;
    sides->call = i;
    if (caller->stock.turns[i].is_skipped)
      continue;
    if (tc_run_side(sides, TC_NEW, make_call, caller, 0)->ending != TC_RETURNED &&
        !caller->stock.turns[i].is_caught)
      return;
    tc_recall_objects(caller, &decoded);
    pass_on_errno(sides, TC_NEW);
    free_afterwards(caller, TC_NEW);
  }
}

void tc_run_sequence_alone(struct tc_runner *runner, struct tc_input input) {
  static const struct tc_trial trial = {.patience = TC_BY_THE_CLOCK, .is_observed = true};
  tc_execute(runner, input, &trial);
  size_t count = runner->sides->call + 1;
  runner->sides->apart.lets_faults_through = true;
  if (tc_begin_input(runner, &trial))
    repeat_sequence(runner->caller, input, count);
}
