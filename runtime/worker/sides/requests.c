#include "libc/given.h"
#include "sides.h"

void tc_forget_requests(struct tc_requesting *requesting) {
  for (int side = 0; side < TC_SIDES; side++) {
    requesting->of_failing_call[side] = (struct tc_requests){0};
    requesting->lists[side].count = 0;
  }
  requesting->has_variable = false;
}

static bool has_entered_change(enum tc_side side) {
  for (size_t i = 0; i < __twincall_plan.change_count; i++)
    if (__twincall_plan.changes[i].trail[side])
      return true;
  return false;
}

/* A loop must not fill the list. So a late request is listed only if its number is a power of two,
 * or no recent entry came from the same place. */
static bool is_worth_listing(const struct tc_request_list *list, uint32_t place, uint32_t number) {
  enum { ALL_UP_TO = 16, LOOKED_BACK = 8 };
  if (list->count == TC_MOST_LISTED_REQUESTS || number > TC_LAST_FAILING_NUMBER)
    return false;
  if (number <= ALL_UP_TO || (number & (number - 1)) == 0)
    return true;
  for (size_t i = list->count - tc_min(list->count, LOOKED_BACK); i < list->count; i++)
    if (list->items[i].place == place)
      return false;
  return true;
}

static void list_request(void *context, enum tc_request_kind kind, uint64_t place) {
  struct tc_sides *sides = context;
  struct tc_requesting *requesting = &sides->requesting;
  struct tc_request_list *list = &requesting->lists[sides->thread->side];
  const uint32_t number = requesting->running.counts[kind];
  if (!is_worth_listing(list, (uint32_t)place, number))
    return;
  requesting->is_near = requesting->is_near || has_entered_change(sides->thread->side);
  list->items[list->count++] =
      (struct tc_request){(uint32_t)place, number, kind, sides->call, requesting->is_near};
}

static void start_requests(struct tc_sides *sides) {
  struct tc_requesting *requesting = &sides->requesting;
  const struct tc_failing *failing = &requesting->failing;
  requesting->running = (struct tc_requests){
      .failing_kind = failing->kind,
      .failing_number = sides->call == failing->call ? failing->number[sides->thread->side] : 0,
      .note = list_request,
      .context = sides};
  requesting->is_near = false;
  tc_take_wants();
  tc_requests = &requesting->running;
}

void tc_enter_circumstances(struct tc_sides *sides, const struct tc_circumstances *circumstances) {
  for (size_t i = 0; i < circumstances->count; i++) {
    const struct tc_circumstance *item = &circumstances->items[i];
    if (item->kind == TC_GIVES_STDIN)
      tc_give_stdin(item->bytes, item->size);
    else if (item->kind == TC_SETS_VARIABLE)
      tc_give_variable(item->name, (const char *)item->bytes);
    sides->requesting.has_variable |= item->kind == TC_SETS_VARIABLE;
  }
  start_requests(sides);
}

void tc_stop_requests(struct tc_sides *sides, enum tc_side side) {
  if (!tc_requests)
    return;
  if (sides->call == sides->requesting.failing.call)
    sides->requesting.of_failing_call[side] = *tc_requests;
  tc_requests = NULL;
  sides->wants[sides->callable - __twincall_plan.callables] |= tc_take_wants();
}
