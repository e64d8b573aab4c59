/* Makes a call in its manner: extends its arrays for `.length`, repeats it for `.times`, and so on.
 * It runs as part of a side. */
#include "calls.h"

#include <stdio.h>
#include <string.h>

static char *numerals;

static struct earlier_call {
  const struct tc_callable_side *callable; /* NULL unless it may be made again */
  _Alignas(16) uint8_t frame[TC_FRAME_BYTES];
} earlier_calls[TC_SIDES];

static void put_number(uint8_t *at, const struct tc_type *type, int64_t number) {
  if (type->kind != TC_FLOAT)
    memcpy(at, &(__int128){number}, type->size);
  else if (type->size == sizeof(float))
    memcpy(at, &(float){(float)number}, sizeof(float));
  else
    memcpy(at, &(double){(double)number}, sizeof(double));
}

bool tc_elements_count(const struct tc_decoded *decoded, uint32_t index) {
  const struct tc_type *element = tc_target_of(decoded->arguments.parts[index].type);
  return decoded->tail.counting && (element->kind == TC_SIGNED || element->kind == TC_UNSIGNED ||
                                    (element->kind == TC_FLOAT && element->size <= sizeof(double)));
}

static void lengthen_array(const struct tc_decoded *decoded, uint32_t index,
                           const struct tc_type *element, uint8_t *array) {
  const size_t given = decoded->arguments.parts[index].count;
  const bool counts = tc_elements_count(decoded, index);
  if (!counts && given == 0)
    return;
  tc_will_write(array, decoded->tail.length * element->size);
  for (size_t at = given; counts && at < decoded->tail.length; at++)
    put_number(array + at * element->size, element, (int64_t)at * decoded->tail.counting);
  for (size_t at = given; !counts && at < decoded->tail.length; at *= 2)
    memcpy(array + at * element->size, array,
           tc_min(at, decoded->tail.length - at) * element->size);
}

void tc_build_bulk(const struct tc_decoded *decoded, const struct tc_type *signature,
                   const uint8_t *frame) {
  const struct tc_tail *tail = &decoded->tail;
  for (uint32_t i = 0; tail->length && i < decoded->arguments.count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (tc_is_lengthened(decoded, i))
      lengthen_array(decoded, i, tc_target_of(tc_type_of(parameter)),
                     (uint8_t *)tc_word_of(frame, parameter));
  }
  if (!tail->counting || !tc_gets_numerals(decoded))
    return;
  numerals = tc_allocate_zeroed(tail->times * TC_NUMERAL_BYTES);
  tc_will_write(numerals, tail->times * TC_NUMERAL_BYTES);
  for (size_t round = 0; round + 1 < tail->times; round++)
    (void)snprintf(numerals + round * TC_NUMERAL_BYTES, TC_NUMERAL_BYTES, "%d",
                   (int)round * tail->counting % (TC_MOST_REPEATS + 1));
}

static void count_round(const struct tc_decoded *decoded, const struct tc_type *signature,
                        size_t round, uint8_t *frame) {
  for (uint32_t i = 0; i < decoded->arguments.count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (!tc_gets_round(decoded, i))
      continue;
    if (decoded->arguments.parts[i].kind == TC_SCALAR)
      put_number(frame + parameter->position / 8, tc_type_of(parameter),
                 (int64_t)round * decoded->tail.counting);
    else
      memcpy(frame + parameter->position / 8,
             &(uintptr_t){(uintptr_t)numerals + round * TC_NUMERAL_BYTES}, sizeof(uintptr_t));
  }
}

static bool can_alternate(const struct tc_caller *caller, const struct earlier_call *earlier) {
  const size_t call = caller->sides->call;
  return call > 0 && !caller->stock.turns[call - 1].is_skipped &&
         !caller->stock.turns[call - 1].freed_afterwards && earlier->callable;
}

static void run_earlier_rounds(const struct tc_decoded *decoded,
                               const struct tc_callable_side *callable, struct tc_side_state *state,
                               struct earlier_call *partner) {
  _Alignas(16) uint8_t frame[TC_FRAME_BYTES];
  memcpy(frame, state->frame, sizeof frame);
  for (size_t round = 0; round + 1 < decoded->tail.times; round++) {
    if (decoded->tail.counting)
      count_round(decoded, callable->signature, round, frame);
    callable->run(frame, state->result);
    if (partner)
      partner->callable->run(partner->frame, state->result);
  }
  memset(state->result, 0, sizeof state->result);
}

/* For `.refill`: makes the call first with a zero at the start of the buffer. Code that caches a
 * result by the buffer's address then gives a stale one. */
static void run_on_other_contents(const struct tc_decoded *decoded,
                                  const struct tc_callable_side *callable,
                                  struct tc_side_state *state) {
  uint8_t *buffer = (uint8_t *)tc_word_of(
      state->frame, &tc_members_of(callable->signature)[decoded->tail.refilled - 1]);
  const uint8_t first = *buffer;
  *buffer = 0;
  callable->run(state->frame, state->result);
  *buffer = first;
  memset(state->result, 0, sizeof state->result);
}

/* For `.give_back`: passes the getter's text, in a copy of the frame. The side's own frame keeps
 * the generated text, since the getter's may be freed by the time the call is compared. */
static void run_on_own_text(const struct tc_tail *tail, enum tc_side side,
                            const struct tc_callable_side *callable, struct tc_side_state *state) {
  _Alignas(16) uint8_t frame[TC_FRAME_BYTES] = {0};
  const struct tc_member *parameters = tc_members_of(callable->signature);
  const struct tc_callable_side *getter = &tail->getter->side[side];
  const uint64_t object = tc_word_of(state->frame, parameters);
  uintptr_t text = 0;
  memcpy(frame + tc_members_of(getter->signature)->position / 8, &object, sizeof object);
  if (object)
    getter->run(frame, state->result);
  memcpy(&text, state->result, sizeof text);
  if (!text)
    __twincall_drop();
  memset(state->result, 0, sizeof state->result);
  memcpy(frame, state->frame, sizeof frame);
  memcpy(frame + parameters[tail->given_back].position / 8, &text, sizeof text);
  callable->run(frame, state->result);
}

void tc_run_rounds(struct tc_caller *caller, const struct tc_callable_side *callable,
                   struct tc_side_state *state) {
  const struct tc_sides *sides = caller->sides;
  struct earlier_call *earlier = &earlier_calls[sides->thread->side];
  const bool alternates = caller->decoded->tail.alternates && can_alternate(caller, earlier);
  caller->stock.turns[sides->call].alternates = alternates;
  if (caller->decoded->tail.times > 1)
    run_earlier_rounds(caller->decoded, callable, state, alternates ? earlier : NULL);
  if (caller->decoded->tail.refilled)
    run_on_other_contents(caller->decoded, callable, state);
  const bool may_repeat = sides->callable->flags & TC_MAY_REPEAT && !caller->decoded->tail.getter;
  earlier->callable = may_repeat ? callable : NULL;
  if (may_repeat)
    memcpy(earlier->frame, state->frame, sizeof earlier->frame);
  if (sides->callable->flags & TC_SETS_FIELDS)
    tc_set_fields(caller, callable->signature, state->frame);
  else if (caller->decoded->tail.getter)
    run_on_own_text(&caller->decoded->tail, sides->thread->side, callable, state);
  else
    callable->run(state->frame, state->result);
}
