/* Declares every model with the type of the function that it replaces, and what models share. */
#ifndef TWINCALL_LIBC_MODELS_H
#define TWINCALL_LIBC_MODELS_H

#include "libc.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <search.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "glibc.h"

#define TC_PURE(name)
#define TC_READER(name) __typeof__(name) tc_model_##name;
#define TC_MODEL(name) __typeof__(name) tc_model_##name;
#define TC_ALIAS(name, other)
#include "table.def"
#undef TC_PURE
#undef TC_READER
#undef TC_MODEL
#undef TC_ALIAS

static inline size_t tc_smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

/* Saturates, so that an absurd size is still out of bounds. */
static inline size_t tc_product(size_t count, size_t size) {
  size_t product;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

static inline size_t tc_string_length(const char *text) {
  tc_will_read_string(text, SIZE_MAX);
  return strlen(text);
}

/* What follows the prefix, or NULL. The fuzzer learns the operands of libc's comparisons, and must
 * not be taught the texts that make a model give up. */
static inline const char *tc_after_prefix(const char *text, const char *prefix) {
  for (; *prefix; prefix++)
    if (*text++ != *prefix)
      return NULL;
  return text;
}

static inline bool tc_is_text(const char *text, const char *wanted) {
  const char *rest = tc_after_prefix(text, wanted);
  return rest && !*rest;
}

/* Copies from our memory to the program's. */
static inline void tc_deliver(void *to, const void *from, size_t size) {
  if (size == 0)
    return;
  tc_will_write(to, size);
  memcpy(to, from, size);
}

/* Returns -1, as most of POSIX does. */
static inline int tc_fail(int error) {
  errno = error;
  return -1;
}

/* The test that _FORTIFY_SOURCE adds to a call. */
static inline void tc_check_room(size_t needed, size_t room) {
  if (needed <= room)
    return;
  tc_fault("buffer overflow detected by _FORTIFY_SOURCE");
  __chk_fail();
}

/* Asks tc_will_read about a wide string, up to its terminator or limit, and returns its length. */
size_t tc_wide_length(const wchar_t *text, size_t limit);

#endif
