/* What the printf family shares. A level is that of _FORTIFY_SOURCE, less one; plain calls have 0.
 */
#ifndef TWINCALL_LIBC_FORMAT_H
#define TWINCALL_LIBC_FORMAT_H

#include "models.h"

struct tc_formatted {
  const char *bytes; /* terminated; in `small`, or in the workspace */
  int length;
  char small[512];
};

/* Announces what formatting will read and write through the arguments, which stay as they are. */
void tc_will_format(const char *format, va_list arguments);

/* Formats into our own memory, and leaves the arguments as they are. Returns false if the
 * comparison is over, and the caller must turn to the real function. */
bool tc_format(struct tc_formatted *text, int level, const char *format, va_list arguments);

/* The body of a variadic model, which hands `arguments` to its va_list form. */
#define TC_RETURN_WITH_ARGUMENTS(last, call)                                                       \
  va_list arguments;                                                                               \
  va_start(arguments, last);                                                                       \
  int returned = call;                                                                             \
  va_end(arguments);                                                                               \
  return returned

/* With a literal set, this becomes a test of bits. */
__attribute__((always_inline)) static inline bool tc_is_one_of(char c, const char *set) {
  bool is_found = false;
#pragma GCC unroll 32
  for (size_t i = 0; i < __builtin_strlen(set); i++)
    is_found = is_found || set[i] == c;
  return is_found;
}

#endif
