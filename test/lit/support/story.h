/* For tests that tell several small stories. Clang drops the dead arm of `if (IS_OLD)` and of
 * `IS_OLD ? a : b` before the plugin sees the code, at every level. */
#ifndef TWINCALL_STORY_H
#define TWINCALL_STORY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twincall.h>

#ifdef OLD
#define IS_OLD 1
#else
#define IS_OLD 0
#endif

/* Hides a value from the optimizer, which would drop or merge what a story is about. */
#define OPAQUE(value)                                                                              \
  ({                                                                                               \
    __typeof__((void)0, value) volatile hidden = (value);                                          \
    hidden;                                                                                        \
  })

#endif
