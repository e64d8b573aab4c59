/* What the unit tests share. The first check that fails ends the test. */
#ifndef TWINCALL_CHECK_H
#define TWINCALL_CHECK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, __FILE__, __LINE__)

static inline void check(bool holds, const char *condition, const char *file, int line) {
  if (holds)
    return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  exit(1);
}

static inline void check_text(const char *actual, const char *expected, const char *file,
                              int line) {
  if (strcmp(actual, expected) == 0)
    return;
  fprintf(stderr, "%s:%d: failed\n  expected: %s\n  actual:   %s\n", file, line, expected, actual);
  exit(1);
}

/* The same numbers in every run. */
static inline uint32_t random_below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 32) * limit >> 32;
}

#endif
