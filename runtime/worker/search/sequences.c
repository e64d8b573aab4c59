/* Changes which calls an input makes. A call that needs objects comes with calls that make them. */
#include "search.h"

#include <string.h>

enum { DEEPEST_SUPPLY = 3, TRIES = 8, ONE_ENABLER_IN = 12 };

struct editor {
  struct tc_runner *runner;
  struct tc_sequence *input;
  struct tc_call calls[TC_MOST_CALLS];
  size_t count;
};

static size_t split(struct editor *editor) {
  return editor->count = tc_split_input(tc_view(editor->input), editor->calls);
}

static bool has_state(const struct tc_sides *sides, const struct tc_callable *callable) {
  return callable->flags & TC_HAS_STATE || __twincall_plan.invariant_count ||
         sides->has_had_effects[callable - __twincall_plan.callables];
}

static size_t start_of(const struct editor *editor, size_t index) {
  return index < editor->count ? editor->calls[index].start : editor->input->size;
}

static size_t count_makers(const struct editor *editor, size_t before, unsigned kind) {
  size_t count = 0;
  for (size_t i = 0; i < tc_min(before, editor->count); i++)
    count += editor->calls[i].callable->makes >> kind & 1;
  return count;
}

static uint64_t kinds_made(const struct editor *editor, size_t before) {
  uint64_t kinds = 0;
  for (size_t i = 0; i < tc_min(before, editor->count); i++)
    kinds |= editor->calls[i].callable->makes;
  return kinds;
}

static const struct tc_callable *any_callable(void) {
  return &__twincall_plan.callables[tc_below(__twincall_plan.callable_count)];
}

const struct tc_callable *tc_some_target(void) {
  const struct tc_plan *plan = &__twincall_plan;
  uint64_t total = 0;
  for (size_t i = 0; i < plan->callable_count; i++)
    total += plan->callables[i].weight;
  const struct tc_callable *callable = plan->callables;
  for (uint64_t left = total ? tc_below(total) : 0; total && left >= callable->weight; callable++)
    left -= callable->weight;
  return total ? callable : any_callable();
}

static bool ends_object(const struct tc_callable *callable) {
  const struct tc_type *signature = callable->side[TC_NEW].signature;
  for (uint32_t i = 0; i < signature->member_count; i++)
    if (tc_members_of(signature)[i].uses & TC_ENDS_OBJECT)
      return true;
  return false;
}

/* A *companion* is a function with state that needs only the objects made before `index`. It is
 * seldom a destructor, unless it goes last. */
static const struct tc_callable *some_companion(const struct editor *editor, size_t index) {
  uint64_t kinds = kinds_made(editor, index);
  for (int tries = 0; tries < TRIES; tries++) {
    const struct tc_callable *callable = any_callable();
    bool is_idle = kinds && callable->makes && !callable->needs && !tc_one_in(3);
    if (has_state(editor->runner->sides, callable) && !(callable->needs & ~kinds) && !is_idle &&
        (index == editor->count || !ends_object(callable) || tc_one_in(4)))
      return callable;
  }
  return tc_some_target();
}

static const struct tc_callable *some_maker(unsigned kind, uint64_t at_hand) {
  const struct tc_plan *plan = &__twincall_plan;
  const struct tc_callable *chosen = NULL;
  size_t shares = 0;
  for (const struct tc_callable *maker = plan->callables;
       maker < plan->callables + plan->callable_count; maker++) {
    size_t share = !maker->needs ? 16 : maker->needs & ~at_hand ? !(maker->needs >> kind & 1) : 2;
    share *= maker->makes >> kind & 1;
    shares += share;
    if (tc_below(shares) < share)
      chosen = maker;
  }
  return chosen;
}

static size_t insert_with_makers(struct editor *editor, size_t index,
                                 const struct tc_callable *callable, int depth);

/* A struct such as z_stream does nothing until several of its fields are set at once. */
static size_t insert_setters(struct editor *editor, size_t index, const struct tc_callable *user) {
  const struct tc_plan *plan = &__twincall_plan;
  const struct tc_type *signature = user->side[TC_NEW].signature;
  const struct tc_member *object = tc_member_with_role(signature, TC_OBJECT);
  object = object ? object : tc_member_with_role(signature, TC_ZEROED);
  size_t added = 0;
  if (!object || user->flags & TC_SETS_FIELDS || tc_one_in(3))
    return 0;
  for (const struct tc_callable *setter = plan->callables;
       setter < plan->callables + plan->callable_count; setter++)
    if (setter->flags & TC_SETS_FIELDS && (setter->needs | setter->makes) >> object->variety & 1 &&
        !tc_one_in(setter->side[TC_NEW].signature->member_count > 2 ? 8 : 2))
      added += insert_with_makers(editor, index + added, setter, DEEPEST_SUPPLY);
  return added;
}

/* Returns how many calls it has put in at `index`; the one that was asked for is the last. */
static size_t insert_with_makers(struct editor *editor, size_t index,
                                 const struct tc_callable *callable, int depth) {
  const struct tc_type *signature = callable->side[TC_NEW].signature;
  size_t wanted[TC_MOST_KINDS] = {0};
  size_t added = 0;
  for (uint64_t kinds = callable->needs; kinds; kinds &= kinds - 1)
    wanted[__builtin_ctzll(kinds)] = 1;
  for (uint32_t i = 1; i < signature->member_count; i++)
    if (tc_members_of(signature)[i].role == TC_OBJECT &&
        tc_members_of(signature)[i].uses & TC_KEPT && !tc_one_in(4))
      wanted[tc_members_of(signature)[i].variety] =
          tc_max(count_makers(editor, index, tc_members_of(signature)[i].variety),
                 tc_members_of(signature)[i].variety == tc_members_of(signature)->variety) +
          1;
  for (unsigned kind = 0; depth < DEEPEST_SUPPLY && kind < TC_MOST_KINDS; kind++) {
    for (int tries = 0; tries < 2 && count_makers(editor, index + added, kind) < wanted[kind];
         tries++) {
      const struct tc_callable *maker = some_maker(kind, kinds_made(editor, index + added));
      added += maker ? insert_with_makers(editor, index + added, maker, depth + 1) : 0;
    }
  }
  added += insert_setters(editor, index + added, callable);
  if (editor->count == TC_MOST_CALLS ||
      !tc_add_call(editor->input, start_of(editor, index + added), callable))
    return added;
  if (editor->count > 0 && tc_one_in(2))
    tc_fit_call(editor->runner, editor->input, index + added);
  else
    tc_change_call(editor->runner, editor->input, index + added, tc_below(8));
  split(editor);
  return added + 1;
}

static bool copy_call(struct editor *editor, size_t from, size_t to) {
  uint8_t copy[TC_INPUT_BYTES];
  const struct tc_call *model = &editor->calls[from];
  size_t size = tc_end_of(model) - model->start;
  memcpy(copy, editor->input->bytes + model->start, size);
  return editor->count < TC_MOST_CALLS &&
         tc_splice(editor->input, NULL, start_of(editor, to), 0, copy, size) && split(editor);
}

/* Repeats a call, since a container takes other paths once it is full. The call before it may be
 * repeated too, if that makes an object, as in `add(list, new_item())`. */
static void repeat_call(struct editor *editor, size_t index) {
  size_t span = index > 0 && editor->calls[index - 1].callable->makes && tc_one_in(3) ? 2 : 1;
  size_t field = tc_below(4);
  int step = tc_one_in(4) ? 0 : tc_one_in(3) ? (int)tc_below(33) - 16 : 1;
  for (size_t times = span * tc_some_count(TC_MOST_CALLS / span);
       times > 0 && copy_call(editor, index + 1 - span, index + 1); times--) {
    tc_step_call(editor->runner, editor->input, ++index, field, step);
    split(editor);
  }
}

static void insert_call(struct editor *editor, size_t index) {
  if (editor->count > 0 && tc_one_in(3)) {
    if (copy_call(editor, tc_one_in(2) ? tc_min(index, editor->count - 1) : tc_below(editor->count),
                  index))
      tc_change_call(editor->runner, editor->input, index, tc_below(2));
    return;
  }
  const struct tc_callable *callable =
      tc_one_in(editor->count ? 3 : 1) ? tc_some_target() : some_companion(editor, index);
  if (!has_state(editor->runner->sides, callable))
    editor->input->size = editor->count = index = 0;
  insert_with_makers(editor, index, callable, 0);
}

/* Much code runs only if some handler or option is set, and a large API has too many of those to
 * try them one by one. */
static void insert_companions(struct editor *editor, size_t index) {
  enum { MOST_COMPANIONS = 12 };
  for (size_t left = 2 + tc_below(MOST_COMPANIONS); left > 0; left--) {
    const struct tc_callable *callable = some_companion(editor, index);
    if (!callable->weight && callable->needs && !ends_object(callable))
      index += insert_with_makers(editor, index, callable, 0);
  }
}

/* Inserts the last call of an input on the frontier. That call may set an option that this input's
 * code tests. */
static bool insert_enabler(struct editor *editor) {
  struct tc_call others[TC_MOST_CALLS];
  struct tc_input other;
  const size_t count =
      tc_recall_frontier(editor->runner, &other) ? tc_split_input(other, others) : 0;
  if (count == 0 || editor->count == TC_MOST_CALLS)
    return false;
  const struct tc_call *last = &others[count - 1];
  const size_t index = tc_one_in(2) ? editor->count - 1 : 1 + tc_below(editor->count);
  return tc_splice(editor->input, NULL, start_of(editor, index), 0, other.bytes + last->start,
                   tc_end_of(last) - last->start);
}

static void drop_calls(struct editor *editor, size_t first, size_t count) {
  size_t start = start_of(editor, first);
  tc_splice(editor->input, NULL, start, start_of(editor, first + count) - start, NULL, 0);
  split(editor);
}

/* The kinds of which a call takes two objects, as one that compares or merges does. */
static uint64_t kinds_taken_twice(const struct tc_callable *callable) {
  const struct tc_type *signature = callable->side[TC_NEW].signature;
  uint64_t once = 0;
  uint64_t twice = 0;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    const uint64_t kind = (uint64_t)(parameter->role == TC_OBJECT) << parameter->variety;
    twice |= once & kind;
    once |= kind;
  }
  return twice;
}

/* Two equal objects are the edge case of such a call, and changes to one call at a time seldom make
 * them. This leaves only `a = make(x); b = make(x); compare(a, b)`. */
static bool pass_equal_objects(struct editor *editor, size_t user) {
  const struct tc_callable *callable = editor->calls[user].callable;
  const size_t index = tc_below(user);
  const struct tc_callable *maker = editor->calls[index].callable;
  if (!callable->weight || !(maker->makes & kinds_taken_twice(callable)) || maker->needs)
    return false;
  drop_calls(editor, user + 1, editor->count - user - 1);
  drop_calls(editor, index + 1, user - index - 1);
  drop_calls(editor, 0, index);
  tc_change_call(editor->runner, editor->input, 0, tc_below(3));
  split(editor);
  copy_call(editor, 0, 1);
  return true;
}

/* A function without state is called alone, since other calls cannot affect it. */
static bool stands_alone(const struct tc_sides *sides, const struct tc_call *calls, size_t count) {
  return count > 0 && !has_state(sides, calls[0].callable);
}

/* Drops the bytes after the last call, and corrects that call's length if it runs past the end. */
static void tidy(struct editor *editor) {
  split(editor);
  editor->count =
      stands_alone(editor->runner->sides, editor->calls, editor->count) ? 1 : editor->count;
  const struct tc_call *last = editor->count ? &editor->calls[editor->count - 1] : NULL;
  editor->input->size = last ? tc_end_of(last) : 0;
  if (last)
    tc_splice(editor->input, last, editor->input->size, 0, NULL, 0);
}

static void replace_call(struct editor *editor, size_t index) {
  uint64_t makes = editor->calls[index].callable->makes;
  const struct tc_callable *maker =
      makes ? some_maker(__builtin_ctzll(makes), kinds_made(editor, index)) : NULL;
  drop_calls(editor, index, 1);
  if (maker)
    insert_with_makers(editor, index, maker, 0);
  else
    insert_call(editor, index);
}

/* Favours a call that reaches a change, and has arguments other than its object. */
static size_t call_to_change(const struct editor *editor) {
  size_t index = tc_below(editor->count);
  for (int tries = 0; tries < 3 && (editor->calls[index].size <= 1 ||
                                    (!editor->calls[index].callable->weight && tries == 0));
       tries++)
    index = tc_below(editor->count);
  return index;
}

static void change_sequence(struct editor *editor) {
  size_t count = editor->count;
  size_t some = tc_below(count);
  size_t choice = tc_below(64);
  if (tc_one_in(ONE_ENABLER_IN) && insert_enabler(editor))
    return;
  if (some > 0 && tc_one_in(3) && pass_equal_objects(editor, some))
    return;
  if (choice < 30)
    tc_change_call(editor->runner, editor->input, call_to_change(editor),
                   tc_one_in(3) ? 2 + tc_below(3) : 1);
  else if (choice < 32)
    insert_companions(editor, 1 + some);
  else if (choice < 49)
    insert_call(editor, tc_one_in(2) ? count : 1 + some);
  else if (choice < 53)
    replace_call(editor, some);
  else if (choice < 58)
    drop_calls(editor, some, tc_one_in(4) ? 1 + tc_below(count - some) : 1);
  else if (choice < 60)
    repeat_call(editor, some);
  else if (choice < 62)
    tc_fit_call(editor->runner, editor->input, some);
  else
    insert_call(editor, 0);
}

void tc_mutate(struct tc_runner *runner, struct tc_sequence *input) {
  struct editor editor = {.runner = runner, .input = input};
  tidy(&editor);
  bool is_alone = stands_alone(runner->sides, editor.calls, editor.count);
  if (editor.count == 0 || tc_one_in(is_alone ? 8 : 32)) {
    input->size = editor.count = 0;
    insert_call(&editor, 0);
  } else if (tc_meet_want(runner->sides, input,
                          &editor.calls[editor.count > 1 ? tc_below(editor.count) : 0])) {
    return;
  } else if (is_alone) {
    tc_change_call(runner, input, 0, tc_one_in(3) ? 2 + tc_below(3) : 1);
  } else {
    change_sequence(&editor);
  }
}

void tc_cross(struct tc_runner *runner, struct tc_sequence *input, struct tc_input other) {
  struct editor editor = {.runner = runner, .input = input};
  struct tc_call others[TC_MOST_CALLS];
  tidy(&editor);
  size_t other_count = tc_split_input(other, others);
  if (stands_alone(runner->sides, editor.calls, editor.count) ||
      stands_alone(runner->sides, others, other_count) || editor.count == 0 || other_count == 0 ||
      !tc_one_in(4)) {
    tc_mutate(runner, input);
    return;
  }
  /* The start of one and the end of the other, either way round. */
  size_t cut = tc_below(other_count);
  size_t own = tc_below(editor.count);
  if (tc_one_in(2))
    tc_splice(input, NULL, tc_end_of(&editor.calls[own]),
              input->size - tc_end_of(&editor.calls[own]), other.bytes + others[cut].start,
              tc_end_of(&others[other_count - 1]) - others[cut].start);
  else
    tc_splice(input, NULL, 0, editor.calls[own].start, other.bytes, tc_end_of(&others[cut]));
  tidy(&editor);
}
