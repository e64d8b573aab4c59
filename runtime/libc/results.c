/* The buffers in which libc hands results to a side that runs apart. They are not in scratch
 * memory, because the core holds two runs of one input against each other, addresses included. */
#include "apart.h"

enum { POOL_SIZE = 1 << 20, ALIGNMENT = 16 };

static _Alignas(ALIGNMENT) char pool[POOL_SIZE];

static void *take(size_t size) {
  static const struct tc_entry_kind kind = {.size = sizeof(size_t)};
  size_t *used = tc_shared_entry(&kind, NULL, 0);
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (size > POOL_SIZE - *used)
    tc_give_up("holds too many of libc's results");
  *used += size;
  return memset(pool + *used - size, 0, size);
}

void *tc_result_buffer(const void *owner, size_t size) {
  static const struct tc_entry_kind kind = {.size = sizeof(void *)};
  void **buffer = tc_entry(&kind, &owner, sizeof owner);
  if (!*buffer)
    *buffer = take(size);
  return *buffer;
}

bool tc_is_libc_result(uintptr_t address) {
  return address - (uintptr_t)pool < sizeof pool;
}
