/* Runs calls only to see what comes out of them, so that a later call can be given it. */
#include "search.h"

#include <string.h>

static struct tc_observed chosen;
static size_t candidates;

/* Reservoir sampling: whether this candidate replaces the chosen one. Each is equally likely to
 * stay. */
static bool takes_place(bool is_number) {
  return is_number == chosen.is_number && tc_one_in(++candidates);
}

static void offer_number(const void *bytes, const struct tc_type *type) {
  if (type && tc_is_integer(type) && type->kind != TC_BOOL && takes_place(true)) {
    chosen.number = 0;
    tc_copy(&chosen.number, bytes, tc_min(type->size, sizeof chosen.number));
  }
}

/* Without a stated size, a string ends at its terminator, and other bytes lose their trailing
 * zeros. */
static void offer_bytes(const struct tc_sides *sides, uintptr_t address,
                        const struct tc_type *element, size_t stated) {
  const struct tc_block *block = tc_block_around(sides, address);
  const uint8_t *bytes = (const uint8_t *)address;
  if (!block || !tc_is_held(block) || !tc_is_byte(element))
    return;
  size_t size = tc_min(block->address + block->capacity - (char *)address, TC_LONGEST_BLOB);
  if (stated > 0 && stated <= size)
    size = stated;
  else if (element && element->kind == TC_CHAR)
    size = strnlen((const char *)bytes, size);
  while (size != stated && size > 0 && !bytes[size - 1])
    size--;
  if (size > 0 && takes_place(false))
    tc_copy(chosen.bytes, bytes, chosen.size = size);
}

static void observe_call(void *context) {
  const struct tc_sides *sides = context;
  const struct tc_side_state *state = &sides->state[tc_first_side()];
  const struct tc_type *signature = tc_signature(sides, tc_first_side());
  const struct tc_type *result = tc_target_of(signature);
  size_t stated = result && tc_is_integer(result) && result->kind != TC_BOOL
                      ? *(const uint32_t *)state->result
                      : 0;
  offer_number(state->result, result);
  for (uint32_t i = signature->member_count; i-- > 0;) {
    const struct tc_type *type = tc_type_of(&tc_members_of(signature)[i]);
    uintptr_t address = tc_word_of(state->frame, &tc_members_of(signature)[i]);
    if (type->kind != TC_POINTER || type->flags & TC_TARGET_IS_CONST ||
        !tc_is_callers(sides, address) || tc_is_freed(sides, address))
      continue;
    const struct tc_type *pointee = tc_target_of(type);
    if (tc_is_byte(pointee)) {
      offer_bytes(sides, address, pointee, stated);
    } else if (tc_block_around(sides, address)->capacity >= pointee->size) {
      offer_number((const void *)address, pointee);
      stated = tc_is_integer(pointee) && pointee->size >= sizeof(int) ? *(const uint32_t *)address
                                                                      : stated;
    }
  }
  if (result && result->kind == TC_POINTER)
    offer_bytes(sides, *(const uintptr_t *)state->result, tc_target_of(result), stated);
}

static bool add_supplier(struct tc_runner *runner, struct tc_sequence *input) {
  const struct tc_plan *plan = &__twincall_plan;
  const struct tc_callable *supplier = &plan->callables[tc_below(plan->callable_count)];
  if (supplier->needs || !tc_add_call(input, 0, supplier))
    return false;
  tc_change_call(runner, input, 0, 2 + tc_below(8));
  return true;
}

const struct tc_observed *tc_observe(struct tc_runner *runner, const struct tc_sequence *input,
                                     size_t index, bool wants_number) {
  static struct tc_sequence earlier;
  static bool is_busy;
  struct tc_call calls[TC_MOST_CALLS];
  if (is_busy)
    return NULL;
  is_busy = true;
  tc_split_input(tc_view(input), calls);
  tc_load(&earlier, (struct tc_input){input->bytes, calls[index].start});
  chosen.is_number = wants_number;
  candidates = 0;
  if (index > 0 || add_supplier(runner, &earlier))
    tc_execute(runner, tc_view(&earlier),
               &(struct tc_trial){
                   .is_observed = true, .after_call = observe_call, .context = runner->sides});
  is_busy = false;
  return candidates ? &chosen : NULL;
}
