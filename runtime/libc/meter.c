/* Counters behind the made-up clocks and random bytes. */
#include "apart.h"

struct lead {
  uint64_t highest;
  uint64_t at_last_call;
};

static void level(void *entry, const struct tc_comparison *comparison) {
  (void)comparison;
  struct lead *lead = entry;
  lead->at_last_call = lead->highest;
}

uint64_t tc_advance(const void *source, int64_t detail, uint64_t amount) {
  static const struct tc_entry_kind count_kind = {.size = sizeof(uint64_t)};
  static const struct tc_entry_kind lead_kind = {.size = sizeof(struct lead), .compare = level};
  int64_t key[] = {(intptr_t)source, detail};
  uint64_t *count = tc_entry(&count_kind, key, sizeof key);
  struct lead *lead = tc_shared_entry(&lead_kind, key, sizeof key);
  uint64_t before = *count > lead->at_last_call ? *count : lead->at_last_call;
  if (__builtin_add_overflow(before, amount, count))
    *count = UINT64_MAX;
  if (lead->highest < *count)
    lead->highest = *count;
  return before;
}
