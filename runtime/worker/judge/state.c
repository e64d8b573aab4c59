/* Compares what a call leaves in memory: its result, its arguments, what earlier calls were lent,
 * and the variables.
 *
 * Where a private difference is only a note, it must not affect the public comparison: if a list
 * became an array, its blocks are paired in meaningless ways. So if a first pass over everything
 * shows any difference, a second compares the public part alone. */
#include "compare/pairs.h"
#include "core/registry.h"
#include "judge.h"

#include <string.h>

static struct {
  bool has_difference;
  bool has_unseen_note;
} first_look;

uintptr_t tc_place_of_result(const struct tc_sides *sides, enum tc_side side) {
  const struct tc_side_state *state = &sides->state[side];
  return sides->callable->side[side].result_in_memory ? *(const uintptr_t *)state->frame
                                                      : (uintptr_t)state->result;
}

static struct tc_path root_path(const struct tc_judge *judge, const char *name, enum tc_kind kind,
                                bool is_hidden) {
  struct tc_path path = tc_path_root(name, kind);
  path.is_hidden = is_hidden;
  path.is_private = is_hidden && !judge->walk.skips_private;
  return path;
}

static void compare_result(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  const uintptr_t at[TC_SIDES] = {tc_place_of_result(sides, TC_OLD),
                                  tc_place_of_result(sides, TC_NEW)};
  const struct tc_type *signature[TC_SIDES] = {tc_signature(sides, TC_OLD),
                                               tc_signature(sides, TC_NEW)};
  size_t size = sides->callable->side[TC_NEW].result_size;
  if (!tc_target_of(signature[TC_OLD]) || !tc_target_of(signature[TC_NEW]))
    return;
  if (sides->callable->flags & TC_HIDES_RESULT) {
    struct tc_path path = root_path(judge, "result", TC_KIND_RETURN, true);
    tc_walk_compare(&judge->walk, &(struct tc_subject){.at = {at[TC_OLD], at[TC_NEW]},
                                                       .type = {tc_target_of(signature[TC_OLD]),
                                                                tc_target_of(signature[TC_NEW])},
                                                       .room = size,
                                                       .to = size,
                                                       .path = &path});
  } else {
    tc_compare_results(&judge->walk, at, signature, size);
  }
  const struct tc_path root = tc_path_root("result", TC_KIND_RETURN);
  struct tc_spot spot =
      tc_spot_at(&root, judge->caller->stock.result[TC_OLD], tc_way_of_presence(true, true));
  spot.is_address = true;
  if (judge->caller->has_other_object && tc_walk_ask(&judge->walk, spot) == TC_WANTED)
    tc_walk_add(&judge->walk, (struct tc_difference){
                                  .kind = TC_KIND_RETURN,
                                  .identity = root.identity,
                                  .path = "result",
                                  .value = {"one of the caller's objects", "another of them"},
                                  .place = TC_PLACE_VALUE,
                                  .expression = "result",
                                  .fact = {{.kind = TC_FACT_POINTER}, {.kind = TC_FACT_POINTER}}});
}

/* An argument that only the old side frees is a leak, which no comparison of values would show. */
static void compare_ownership(struct tc_judge *judge, const uintptr_t value[TC_SIDES],
                              const struct tc_path *path) {
  if (tc_is_freed(judge->sides, value[TC_OLD]) && !tc_is_freed(judge->sides, value[TC_NEW]))
    tc_walk_note(&judge->walk, (struct tc_difference){.kind = TC_KIND_LEAK,
                                                      .identity = path->identity,
                                                      .path = path->root,
                                                      .value = {"freed", "not freed"}});
}

static const struct tc_member *parameter_of(const struct tc_sides *sides, enum tc_side side,
                                            uint32_t index) {
  const struct tc_member *new = &tc_members_of(tc_signature(sides, TC_NEW))[index];
  if (tc_signature(sides, side)->member_count == tc_signature(sides, TC_NEW)->member_count)
    return &tc_members_of(tc_signature(sides, side))[index];
  return tc_member_named(tc_signature(sides, side), tc_name_at(&new->name));
}

static int object_passed(const struct tc_caller *caller, uint32_t index) {
  const struct tc_value *value = caller->decoded ? &caller->decoded->arguments.parts[index] : NULL;
  bool is_object = value && value->kind == TC_LINKED && tc_is_object_role(value->member) &&
                   value->member->role != TC_SLOT;
  return is_object ? caller->stock.turns[caller->sides->call].given[value->link] : TC_NONE;
}

/* Pointers to items and variables are compared by identity, and not followed. So the contents are
 * compared here. */
static void compare_named_memory(struct tc_judge *judge, const struct tc_subject *argument,
                                 const uintptr_t value[TC_SIDES]) {
  struct tc_region region[TC_SIDES];
  struct tc_subject contents = {.room = SIZE_MAX, .path = argument->path};
  for (int side = 0; side < TC_SIDES; side++) {
    region[side] = judge->world.region_of(&judge->world, side, value[side], false);
    const struct tc_type *type = tc_target_of(argument->type[side]);
    if (region[side].kind != TC_NAMED || (type && !tc_has_layout(type)))
      return;
    contents.at[side] = value[side];
    contents.type[side] = type;
    contents.room = tc_min(contents.room, region[side].start + region[side].size - value[side]);
  }
  contents.to = contents.room -=
      contents.type[TC_NEW] ? contents.room % contents.type[TC_NEW]->size : 0;
  tc_walk_compare_pointees(&judge->walk, &contents, false);
}

static bool is_before_length(const struct tc_sides *sides, uint32_t index) {
  const struct tc_type *signature = tc_signature(sides, TC_NEW);
  return index + 1 < signature->member_count &&
         tc_is_integer(tc_type_of(&tc_members_of(signature)[index + 1]));
}

/* A `void *` without a length is taken for the context of the harness's callbacks. That holds the
 * harness's own counters, which may differ. */
static bool is_context(const struct tc_judge *judge, uint32_t index) {
  return judge->sides->harness && judge->has_been_called_back &&
         !tc_target_of(tc_type_of(parameter_of(judge->sides, TC_NEW, index))) &&
         !is_before_length(judge->sides, index);
}

/* Returns whether the walk is to follow this pointer argument. */
static bool prepare_pointer(struct tc_judge *judge, uint32_t index,
                            const struct tc_subject *argument, struct tc_path *path) {
  struct tc_caller *caller = judge->caller;
  struct tc_sides *sides = judge->sides;
  const uintptr_t value[TC_SIDES] = {*(const uintptr_t *)argument->at[TC_OLD],
                                     *(const uintptr_t *)argument->at[TC_NEW]};
  const struct tc_member *parameter = parameter_of(sides, TC_NEW, index);
  const struct tc_type *pointee = tc_target_of(argument->type[TC_NEW]);
  int object = object_passed(caller, index);
  bool is_given_up = caller->decoded &&
                     caller->decoded->arguments.parts[index].kind == TC_ADDRESS &&
                     !tc_is_callers(sides, value[TC_NEW]);
  if ((object != TC_NONE && !caller->stock.objects[object].is_live) || is_given_up ||
      is_context(judge, index))
    return false;
  bool leads_to_handle =
      pointee && pointee->kind == TC_POINTER && (sides->harness || parameter->role == TC_SLOT);
  path->is_callers = tc_is_callers(sides, value[TC_NEW]) && !leads_to_handle;
  if (object == TC_NONE && tc_is_callers(sides, value[TC_NEW]))
    compare_ownership(judge, value, path);
  bool is_constant =
      argument->type[TC_NEW]->flags & TC_TARGET_IS_CONST && !(parameter->uses & TC_WRITTEN);
  /* Unchanged code that only reads an object leaves it as it was when it was last compared. */
  if (is_constant && !path->is_callers && !tc_call_ran_change() &&
      !(__twincall_plan.flags & TC_STARTS_DIFFERENT))
    return false;
  if (sides->harness && is_constant && tc_is_byte(pointee))
    tc_walk_assume_equal(&judge->walk, value);
  else if (!is_constant && (sides->harness || !(parameter->uses & TC_KEPT)))
    compare_named_memory(judge, argument, value);
  return !sides->harness || tc_is_callers(sides, value[TC_NEW]) ||
         !tc_is_freed(sides, value[TC_NEW]);
}

static void compare_argument(struct tc_judge *judge, uint32_t index) {
  struct tc_caller *caller = judge->caller;
  struct tc_sides *sides = judge->sides;
  const struct tc_member *parameter[TC_SIDES] = {parameter_of(sides, TC_OLD, index),
                                                 parameter_of(sides, TC_NEW, index)};
  const struct tc_type *type = tc_type_of(parameter[TC_NEW]);
  if (!parameter[TC_OLD] || !(type->flags & TC_HOLDS_POINTERS) ||
      tc_type_of(parameter[TC_OLD])->kind != type->kind)
    return;
  struct tc_path path = root_path(judge, tc_name_at(&parameter[TC_NEW]->name), TC_KIND_STATE,
                                  parameter[TC_NEW]->uses & TC_IS_HIDDEN);
  struct tc_subject argument = {.room = type->size, .to = type->size, .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    argument.at[side] = tc_argument_at(sides->state[side].frame, parameter[side]);
    argument.type[side] = tc_type_of(parameter[side]);
  }
  path.is_callers = !sides->harness && parameter[TC_NEW]->role == TC_GENERATED;
  if (type->kind == TC_POINTER ? prepare_pointer(judge, index, &argument, &path)
                               : object_passed(caller, index) == TC_NONE ||
                                     caller->stock.objects[object_passed(caller, index)].is_live)
    tc_walk_compare(&judge->walk, &argument);
}

static bool is_lent(const struct tc_judge *judge, uintptr_t address) {
  for (size_t i = 0; i < judge->loans.count; i++)
    if (((const struct tc_loan *)judge->loans.items)[i].address[TC_NEW] == address)
      return true;
  return false;
}

void tc_note_loans(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  enum { MOST_LOANS = 32 };
  for (uint32_t i = 0; !tc_is_single() && i < tc_signature(sides, TC_NEW)->member_count; i++) {
    struct tc_loan loan = {
        .parameter = {parameter_of(sides, TC_OLD, i), parameter_of(sides, TC_NEW, i)}};
    const struct tc_type *type = tc_type_of(loan.parameter[TC_NEW]);
    if (!(loan.parameter[TC_NEW]->uses & TC_KEPT) || type->flags & TC_TARGET_IS_CONST ||
        !loan.parameter[TC_OLD] || loan.parameter[TC_NEW]->role == TC_ITEM ||
        (sides->harness && !tc_target_of(type) && !is_before_length(sides, i)))
      continue;
    loan.call = sides->call;
    loan.object = object_passed(judge->caller, i);
    for (int side = 0; side < TC_SIDES; side++)
      loan.address[side] = tc_word_of(sides->state[side].frame, loan.parameter[side]);
    if (judge->loans.count < MOST_LOANS && !is_lent(judge, loan.address[TC_NEW]) &&
        (tc_is_callers(sides, loan.address[TC_NEW]) ||
         (sides->harness && tc_global_around(loan.address[TC_NEW]))))
      *(struct tc_loan *)tc_push(&judge->loans, sizeof loan) = loan;
  }
}

static void compare_loan(struct tc_judge *judge, const struct tc_loan *loan) {
  struct tc_caller *caller = judge->caller;
  struct tc_sides *sides = judge->sides;
  if (tc_is_freed(sides, loan->address[TC_OLD]) || tc_is_freed(sides, loan->address[TC_NEW]) ||
      (loan->object != TC_NONE && !caller->stock.objects[loan->object].is_live))
    return;
  const char *name = tc_name_at(&loan->parameter[TC_NEW]->name);
  struct tc_path path = tc_path_root(name, TC_KIND_STATE);
  path.is_callers = true;
  if (sides->trial->sought && !sides->harness) {
    struct tc_text variable = tc_text_in(tc_walk_take(&judge->walk, TC_VALUE_TEXT), TC_VALUE_TEXT);
    if (loan->object == TC_NONE)
      tc_print(&variable, "%s%zu", name, tc_number_of_call(caller, loan->call));
    else
      tc_print_object_name(caller, &variable, loan->object);
    path.root = variable.bytes;
  }
  struct tc_subject subject = {.room = sizeof(void *), .to = sizeof(void *), .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    subject.at[side] = (uintptr_t)&loan->address[side];
    subject.type[side] = tc_type_of(loan->parameter[side]);
  }
  compare_named_memory(judge, &subject, loan->address);
  tc_walk_compare(&judge->walk, &subject);
}

/* Skips errno if a request failed only on the new side, which may have recovered and left it
 * set. */
static void compare_errno(struct tc_judge *judge, const struct tc_outcome outcome[TC_SIDES]) {
  const struct tc_sides *sides = judge->sides;
  const struct tc_requests *requests = sides->requesting.of_failing_call;
  if (sides->call != sides->requesting.failing.call || requests[TC_OLD].has_failed ||
      !requests[TC_NEW].has_failed)
    tc_compare_errno(&judge->walk, outcome, sides->errno_before);
}

static void look(struct tc_judge *judge, const struct tc_outcome outcome[TC_SIDES]) {
  struct tc_walk *walk = &judge->walk;
  tc_walk_reset(walk);
  /* Arguments come first, so that a result that points into one is recognised as part of it. */
  for (uint32_t i = 0; i < tc_signature(judge->sides, TC_NEW)->member_count; i++)
    compare_argument(judge, i);
  for (size_t i = 0; i < judge->loans.count; i++)
    compare_loan(judge, (const struct tc_loan *)judge->loans.items + i);
  if (outcome[TC_NEW].ending == TC_RETURNED)
    compare_result(judge);
  if (outcome[TC_NEW].ending == TC_THREW) {
    tc_compare_messages(judge);
    tc_compare_exceptions(walk, outcome);
  }
  compare_errno(judge, outcome);
  for (int private_ones = 0; private_ones <= !walk->skips_private; private_ones++) {
    tc_compare_globals(judge, private_ones);
    tc_walk_drain(walk);
  }
}

static enum tc_interest wants_nothing(struct tc_walk *walk, const struct tc_spot *spot) {
  struct tc_judge *judge = TC_OWNER_OF(walk, struct tc_judge, walk);
  first_look.has_difference = true;
  judge->has_private_difference |= spot->is_private;
  first_look.has_unseen_note |= spot->is_private && tc_would_want_note(judge, spot);
  return TC_UNWANTED;
}

static enum tc_interest wants_private(struct tc_walk *walk, const struct tc_spot *spot) {
  return spot->is_private ? tc_interest_in(walk, spot) : TC_UNWANTED;
}

/* Whether to skip this comparison: the sides were mirrored, and only unchanged code has run since.
 * A test may make thousands of such calls, and each comparison takes time in proportion to the
 * heap. */
static bool can_be_put_off(const struct tc_judge *judge) {
  enum { LARGE_HEAP = 256, MOST_CALLS = 64 };
  const struct tc_sides *sides = judge->sides;
  return sides->harness && sides->callable != sides->harness && !tc_call_ran_change() &&
         sides->thread->heap.blocks.count > LARGE_HEAP && judge->calls_since_mirrored > 0 &&
         judge->calls_since_mirrored < MOST_CALLS;
}

void tc_compare_state(struct tc_judge *judge, const struct tc_outcome outcome[TC_SIDES]) {
  struct tc_walk *walk = &judge->walk;
  enum { LINES_IN_A_BLOCK = 8 };
  const struct tc_thread *thread = judge->sides->thread;
  if (can_be_put_off(judge)) {
    judge->calls_since_mirrored++;
    return;
  }
  judge->sides->compared_blocks +=
      thread->heap.blocks.count + thread->journal.lines.count / LINES_IN_A_BLOCK;
  judge->calls_since_mirrored = tc_call_is_mirrored(judge);
  if (judge->calls_since_mirrored) {
    compare_errno(judge, outcome);
    if (outcome[TC_NEW].ending == TC_THREW)
      tc_compare_messages(judge);
    return;
  }
  if (judge->is_strict || judge->sides->callable->flags & TC_IS_STRICT) {
    look(judge, outcome);
    return;
  }
  memset(&first_look, 0, sizeof first_look);
  walk->wants = wants_nothing;
  look(judge, outcome);
  walk->wants = tc_interest_in;
  judge->has_private_difference |= walk->split[TC_NEW].count > 0;
  /* Skipped fields need the second pass too: one that only one side has may hold a public
   * struct. */
  if (!first_look.has_difference && !walk->undecided && walk->ignored.count == 0)
    return;
  walk->skips_private = true;
  tc_choose_approach(judge);
  look(judge, outcome);
  walk->skips_private = false;
  if (!first_look.has_unseen_note || walk->differences.count > 0 || walk->undecided)
    return;
  walk->wants = wants_private;
  look(judge, outcome);
  walk->wants = tc_interest_in;
  walk->undecided = NULL;
}
