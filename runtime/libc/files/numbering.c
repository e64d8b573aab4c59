/* Descriptors and stream addresses for sides that run apart. The program may store them, so they
 * follow from what was opened, and not from the order in which a side opens and closes. */
#include "libc/apart.h"

enum { FIRST_DESCRIPTOR = STDERR_FILENO + 1, DESCRIPTOR_LIMIT = 1024 };

/* Stays all zeros, which sends glibc's inline functions to their slow path. */
static struct {
  _Alignas(FILE) char bytes[sizeof(FILE)];
} streams[DESCRIPTOR_LIMIT];

/* The descriptors that either side has had for one path. */
struct claim {
  struct claim *next;
  int descriptor;
};

static struct claim *new_claim(void) {
  static const struct tc_entry_kind kind = {.size = sizeof(int)};
  int *count = tc_shared_entry(&kind, NULL, 0);
  if (FIRST_DESCRIPTOR + *count == DESCRIPTOR_LIMIT)
    tc_give_up("opens more than %d files", DESCRIPTOR_LIMIT - FIRST_DESCRIPTOR);
  struct claim *claim = tc_scratch(sizeof *claim);
  claim->descriptor = FIRST_DESCRIPTOR + (*count)++;
  return claim;
}

int tc_number_descriptor(const char *path, bool only_reads) {
  static const struct tc_entry_kind kind = {.size = 2 * sizeof(struct claim *)};
  for (int standard = 0; standard < FIRST_DESCRIPTOR; standard++)
    if (!tc_is_descriptor_open(standard))
      tc_give_up("opens a file in the place of stdin, stdout or stderr");
  struct claim **lists = tc_shared_entry(&kind, path, strlen(path));
  struct claim **claim = &lists[only_reads];
  while (*claim && tc_is_descriptor_open((*claim)->descriptor))
    claim = &(*claim)->next;
  if (!*claim)
    *claim = new_claim();
  return (*claim)->descriptor;
}

void *tc_stream_address(int descriptor) {
  return &streams[descriptor];
}

bool tc_is_stream_address(const void *address) {
  return (uintptr_t)address - (uintptr_t)streams < sizeof streams;
}
