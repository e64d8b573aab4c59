/* Some lines check for a state that no function produces, but that a caller can, since the struct
 * is public. So the search sets one field of an object directly, or passes an enum a number that is
 * no enumerator. That may break the API's rules, so a difference is no finding. A line counts as
 * run once the sides have agreed in several such runs of it. The first disagreement ends all
 * tampering. */
#include "compare/values.h"
#include "core/registry.h"
#include "search.h"

enum { AGREEMENTS_NEEDED = 8, LARGEST_OBJECT = 4096 };

struct tampering {
  const struct tc_caller *caller;
  size_t call; /* the last, before which the field is set */
  size_t object;
  const struct tc_member *field[TC_SIDES]; /* NULL while none is chosen */
  uint64_t value;
};

static uint8_t *agreements; /* for each probe */
static bool has_disagreed;
static bool has_open_object;
/* The latest field whose tampering reached an unrun changed line, or came next to one. */
static const struct tc_member *promising;
static uint64_t promising_value;
static struct tc_sequence promising_input;
static struct tc_sequence fruitful; /* the latest tampered input to reach an unrun line */

static bool can_be_set(const struct tc_member *field) {
  const struct tc_type *type = field ? tc_type_of(field) : NULL;
  return type && !field->bit_width && type->size <= sizeof(uint64_t) &&
         (tc_is_integer(type) || type->kind == TC_POINTER);
}

static bool is_open(const struct tc_object *object, enum tc_side side) {
  const struct tc_type *type = object->type[side];
  return object->is_live && object->address[side] && type && type->kind == TC_STRUCT &&
         !(type->flags & TC_IS_PRIVATE) && type->member_count > 0 && type->size <= LARGEST_OBJECT;
}

static void *place_of(const struct tampering *tampering, enum tc_side side) {
  return (char *)tampering->caller->stock.objects[tampering->object].address[side] +
         tampering->field[side]->position / 8;
}

static const struct tc_member *some_field(const struct tc_type *type) {
  const struct tc_member *again =
      promising && tc_one_in(2) ? tc_member_named(type, tc_name_at(&promising->name)) : NULL;
  return again ? again : &tc_members_of(type)[tc_below(type->member_count)];
}

static bool choose_field(void *context, size_t call, struct tc_decoded *decoded) {
  (void)decoded;
  struct tampering *tampering = context;
  const size_t count = tampering->caller->stock.count;
  if (call < tampering->call || count == 0)
    return call < tampering->call;
  const struct tc_object *object =
      &tampering->caller->stock.objects[tampering->object = tc_below(count)];
  if (!is_open(object, TC_OLD) || !is_open(object, TC_NEW) ||
      !tc_block_around(tampering->caller->sides, object->address[TC_OLD]) ||
      !tc_block_around(tampering->caller->sides, object->address[TC_NEW]))
    return false;
  const struct tc_member *old = some_field(object->type[TC_OLD]);
  const struct tc_member *new = tc_member_named(object->type[TC_NEW], tc_name_at(&old->name));
  if (can_be_set(old) && can_be_set(new) && tc_type_of(old)->size == tc_type_of(new)->size) {
    tampering->field[TC_OLD] = old;
    tampering->field[TC_NEW] = new;
    tc_copy(&tampering->value, place_of(tampering, TC_OLD), tc_type_of(old)->size);
  }
  return false;
}

static bool set_field(void *context, size_t call, struct tc_decoded *decoded) {
  (void)decoded;
  const struct tampering *tampering = context;
  if (call != tampering->call)
    return true;
  if (tampering->object >= tampering->caller->stock.count)
    return false;
  for (int side = 0; side < TC_SIDES; side++)
    tc_copy(place_of(tampering, side), &tampering->value, tc_type_of(tampering->field[side])->size);
  return true;
}

static void choose_value(struct tc_runner *runner, struct tc_input input,
                         struct tampering *tampering) {
  if (tc_type_of(tampering->field[TC_OLD])->kind == TC_POINTER) {
    tampering->value = 0;
    return;
  }
  if (tampering->field[TC_OLD] == promising && !tc_one_in(4)) {
    tampering->value = promising_value;
    return;
  }
  tc_listen_for_rivals(runner, input, tampering->value, TC_QUICK);
  if (tc_one_in(4) || !tc_some_rival(&tampering->value))
    tampering->value = tc_some_constant();
}

static bool is_open_and_ran(const struct tc_judge *judge, size_t probe) {
  const struct tc_plan *plan = &__twincall_plan;
  return plan->probes[probe] && plan->probe_flags[probe] & TC_PROBE_IS_CHANGED &&
         !judge->probes_run[probe];
}

static bool ran_open_line(const struct tc_judge *judge) {
  for (size_t i = 0; i < __twincall_plan.probe_count; i++)
    if (is_open_and_ran(judge, i))
      return true;
  return false;
}

/* Counts an agreement for each unrun changed line that this run reached. Returns whether all of
 * those have enough. */
static bool count_agreement(const struct tc_judge *judge) {
  bool is_enough = true;
  agreements = agreements ? agreements : tc_keep(__twincall_plan.probe_count);
  for (size_t i = 0; i < __twincall_plan.probe_count; i++) {
    if (!is_open_and_ran(judge, i))
      continue;
    agreements[i] += agreements[i] < AGREEMENTS_NEEDED;
    is_enough &= agreements[i] == AGREEMENTS_NEEDED;
  }
  return is_enough;
}

/* Once a field looks promising, mostly varies the calls that went with it: the frontier's calls may
 * all fault after the line, where others would get through. */
static bool draw_input(struct tc_runner *runner, struct tc_input *input) {
  static struct tc_sequence drawn;
  if (!tc_recall_frontier(runner, input))
    return false;
  if (!promising || tc_one_in(4))
    return true;
  struct tc_call calls[TC_MOST_CALLS];
  const bool is_fruitful = fruitful.size > 0 && tc_one_in(2);
  tc_load(&drawn, is_fruitful ? tc_view(&fruitful) : tc_view(&promising_input));
  const size_t count = tc_split_input(tc_view(&drawn), calls);
  if (is_fruitful) {
    tc_change_call(runner, &drawn, tc_below(count), 1);
  } else if (count > 0) {
    drawn.size = calls[count - 1].start;
    if (tc_add_call(&drawn, drawn.size, tc_some_target()))
      tc_change_call(runner, &drawn, count - 1, tc_below(4));
  }
  *input = tc_view(&drawn);
  return true;
}

/* One call must make the object, and a later one use it. */
static bool choose_input(struct tc_runner *runner, size_t least_calls, struct tc_input *input) {
  enum { DRAWS = 8 };
  struct tc_call calls[TC_MOST_CALLS];
  for (int i = 0; i < DRAWS && draw_input(runner, input); i++)
    if (tc_split_input(*input, calls) >= least_calls &&
        tc_failure_in(*input, &(size_t){0}).number == 0)
      return true;
  return false;
}

/* Runs the tampered input as a scout. Returns whether it reached an unrun changed line, or came
 * next to one. */
static bool weigh(struct tc_runner *runner, struct tc_input input, struct tc_trial trial) {
  trial.is_scout = true;
  runner->judge->disagreement = 0;
  tc_forget_passes();
  tc_execute(runner, input, &trial);
  if (!ran_open_line(runner->judge))
    return tc_came_next_to_line();
  if (runner->sides->failure[TC_OLD] && runner->sides->failure[TC_NEW])
    return true;
  has_disagreed = runner->judge->disagreement > 0 || runner->sides->failure[TC_OLD];
  trial.notes_probes = true;
  tc_load(&fruitful, input);
  if (!has_disagreed && count_agreement(runner->judge))
    tc_execute(runner, input, &trial);
  return true;
}

static void tamper_with_field(struct tc_runner *runner) {
  struct tc_call calls[TC_MOST_CALLS];
  struct tc_input input;
  if (!choose_input(runner, 2, &input))
    return;
  struct tampering tampering = {.caller = runner->caller, .call = tc_split_input(input, calls) - 1};
  tc_execute(
      runner, input,
      &(struct tc_trial){.is_observed = true, .before_call = choose_field, .context = &tampering});
  if (!tampering.field[TC_OLD])
    return;
  has_open_object = true;
  choose_value(runner, input, &tampering);
  if (!weigh(runner, input, (struct tc_trial){.before_call = set_field, .context = &tampering}))
    return;
  promising = tampering.field[TC_OLD];
  promising_value = tampering.value;
  tc_load(&promising_input, input);
}

struct stray {
  size_t call;
  size_t parameter;
  uint64_t value;
};

static bool pass_stray(void *context, size_t call, struct tc_decoded *decoded) {
  const struct stray *stray = context;
  if (call == stray->call && stray->parameter < decoded->arguments.count &&
      decoded->arguments.parts[stray->parameter].kind == TC_SCALAR)
    decoded->arguments.parts[stray->parameter].bytes = (const uint8_t *)&stray->value;
  return true;
}

static void tamper_with_enum(struct tc_runner *runner) {
  struct tc_call calls[TC_MOST_CALLS];
  struct tc_input input;
  if (!choose_input(runner, 1, &input))
    return;
  struct stray stray = {.call = tc_split_input(input, calls) - 1};
  const struct tc_type *signature = calls[stray.call].callable->side[TC_NEW].signature;
  if (signature->member_count == 0)
    return;
  stray.parameter = tc_below(signature->member_count);
  const struct tc_type *type = tc_type_of(&tc_members_of(signature)[stray.parameter]);
  if (type->kind != TC_ENUM || type->member_count == 0 || type->size > sizeof stray.value)
    return;
  const uint64_t last = tc_members_of(type)[type->member_count - 1].position;
  stray.value = tc_one_in(4) ? UINT64_MAX : tc_one_in(3) ? tc_some_constant() : last + 1;
  weigh(runner, input, (struct tc_trial){.before_call = pass_stray, .context = &stray});
}

/* More often once ordinary inputs have stopped finding lines. */
bool tc_is_tampering_due(const struct tc_runner *runner) {
  enum { PATIENCE = 8192, RARELY = 32, OFTEN = 6 };
  static size_t probes_run;
  static uint64_t last_progress;
  if (probes_run != tc_count_changed_probes_run())
    last_progress = runner->inputs;
  probes_run = tc_count_changed_probes_run();
  return runner->inputs > PATIENCE &&
         tc_one_in(has_open_object && runner->inputs - last_progress > PATIENCE ? OFTEN : RARELY);
}

void tc_tamper(struct tc_runner *runner) {
  if (has_disagreed || __twincall_plan.harness[TC_NEW] || !tc_seeks_lines(runner))
    return;
  tamper_with_enum(runner);
  if (!has_disagreed)
    tamper_with_field(runner);
}
