/* Picks the requests of an input, such as allocations, that are worth failing. Each call site is
 * tried when first seen, and then ever more rarely; those near a change come first. */
#include "search.h"

#include <stdlib.h>

enum { PLACES = 1 << 14, RARER_IF_FAR = 8, FREE_RUNS = 300, MOST_BULK = 2048 };

/* Failures may take one in this many of all runs: for the first try of a place near a change, and
 * for any other try. */
enum { SHARE_OF_FIRST_TRIES = 2, SHARE_OF_OTHER_TRIES = 6 };

static struct place {
  uint32_t sightings;
  uint32_t tries;
} places[PLACES];

/* The next call's function is part of the key, since damage from a failure shows in the next
 * call. */
static struct place *place_of(const struct tc_request *request, const struct tc_call *calls,
                              size_t count) {
  const size_t next = tc_min(request->call + 1u, count - 1);
  uint64_t key = tc_mix(request->place, request->kind);
  key = tc_mix(tc_mix(key, (uintptr_t)calls[request->call].callable),
               next > request->call ? (uintptr_t)calls[next].callable : 0);
  return &places[key % PLACES];
}

static bool is_due(const struct tc_runner *runner, const struct tc_request *request,
                   struct place *place, uint64_t runs_on_failures) {
  const uint64_t share =
      request->is_near && place->tries == 0 ? SHARE_OF_FIRST_TRIES : SHARE_OF_OTHER_TRIES;
  const uint64_t wait =
      (uint64_t)place->tries * place->tries * (request->is_near ? 1 : RARER_IF_FAR);
  return ++place->sightings > wait && runs_on_failures < FREE_RUNS + runner->runs / share;
}

static bool is_among(const struct tc_request *request, const struct tc_request *others,
                     size_t count) {
  for (size_t i = 0; i < count; i++)
    if (others[i].kind == request->kind && others[i].call == request->call &&
        others[i].number == request->number)
      return true;
  return false;
}

/* For twincall's own tests. */
static bool is_switched_off(void) {
  static const char *setting;
  setting = setting ? setting : getenv("TWINCALL_WORKER_NO_FAILURES");
  setting = setting ? setting : "0";
  return *setting == '1';
}

size_t tc_pick_failures(const struct tc_runner *runner, struct tc_input input,
                        uint64_t runs_on_failures,
                        struct tc_request picked[static TC_MOST_PICKED_FAILURES]) {
  const struct tc_sides *sides = runner->sides;
  const struct tc_request_list *lists = sides->requesting.lists;
  if (is_switched_off() || tc_is_single() || sides->harness ||
      lists[TC_OLD].count + lists[TC_NEW].count == 0 || sides->was_slow ||
      sides->bulk > MOST_BULK || runner->judge->has_diverged || sides->failure[TC_NEW] ||
      sides->failure[TC_OLD])
    return 0;
  struct tc_call calls[TC_MOST_CALLS];
  const size_t count = tc_min(tc_split_input(input, calls), sides->call + 1);
  size_t end = count; /* just past the last call that reaches a change */
  while (end > 0 && !calls[end - 1].callable->weight)
    end--;
  size_t total = 0;
  for (int round = 0; round < 2 * TC_SIDES; round++) {
    const struct tc_request_list *list = &lists[round % TC_SIDES];
    for (size_t i = 0; i < list->count && total < TC_MOST_PICKED_FAILURES; i++) {
      const struct tc_request *request = &list->items[i];
      if (request->is_near != (round < TC_SIDES) || request->call >= end)
        continue;
      struct place *place = place_of(request, calls, count);
      if (!is_due(runner, request, place, runs_on_failures))
        continue;
      place->tries++;
      if (!is_among(request, picked, total))
        picked[total++] = *request;
    }
  }
  return total;
}
