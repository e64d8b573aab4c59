/* Reads the counters that the plugin adds for libFuzzer, one for each edge. */
#include "core/registry.h"
#include "launches.h"

#include <string.h>

extern uint8_t __start___sancov_cntrs[] __attribute__((weak));
extern uint8_t __stop___sancov_cntrs[] __attribute__((weak));

static size_t count_counters(void) {
  return (uintptr_t)__stop___sancov_cntrs - (uintptr_t)__start___sancov_cntrs;
}

void tc_clear_coverage(void) {
  tc_fill(__start___sancov_cntrs, 0, count_counters());
}

/* An edge's count is new if its highest set bit is, so 4 to 7 hits are all alike. */
bool tc_has_new_coverage(void) {
  static uint8_t *seen;
  const size_t count = count_counters();
  seen = seen ? seen : tc_keep(count + 1);
  bool is_new = false;
  for (size_t i = 0; i < count; i++) {
    for (uint64_t word; i + sizeof word < count; i += sizeof word) {
      __builtin_memcpy(&word, __start___sancov_cntrs + i, sizeof word);
      if (word)
        break;
    }
    if (!__start___sancov_cntrs[i])
      continue;
    const uint8_t bit = 1 << (31 - __builtin_clz(__start___sancov_cntrs[i]));
    is_new |= !(seen[i] & bit);
    seen[i] |= bit;
  }
  return is_new;
}
