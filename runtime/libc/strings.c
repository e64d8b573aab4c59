/* Functions that copy or fill bytes: measure, announce, then call the real one. */
#include "models.h"

/* ASan ends the process when the two ranges of a copy overlap. */
static void check_copy(const void *to, size_t to_size, const void *from, size_t from_size) {
  if (!tc_checks_reads())
    return;
  tc_will_read(from, from_size);
  uintptr_t target = (uintptr_t)to;
  uintptr_t source = (uintptr_t)from;
  if (target < source + from_size && source < target + to_size)
    tc_fault("copy between overlapping ranges");
}

static size_t bounded_length(const char *text, size_t limit) {
  tc_will_read_string(text, limit);
  return strnlen(text, limit);
}

void *tc_model_memcpy(void *to, const void *from, size_t size) {
  if (to != from)
    check_copy(to, size, from, size);
  tc_will_write(to, size);
  return memcpy(to, from, size);
}

void *tc_model_memmove(void *to, const void *from, size_t size) {
  tc_will_read(from, size);
  tc_will_write(to, size);
  return memmove(to, from, size);
}

void *tc_model_mempcpy(void *to, const void *from, size_t size) {
  return (char *)tc_model_memcpy(to, from, size) + size;
}

void *tc_model_memccpy(void *to, const void *from, int last, size_t limit) {
  const char *found =
      tc_checks_reads() ? tc_model_memchr(from, last, limit) : memchr(from, last, limit);
  size_t size = found ? (size_t)(found - (const char *)from) + 1 : limit;
  void *end = tc_model_mempcpy(to, from, size);
  return found ? end : NULL;
}

void *tc_model_memset(void *to, int byte, size_t size) {
  tc_will_write(to, size);
  return memset(to, byte, size);
}

void tc_model_bcopy(const void *from, void *to, size_t size) {
  tc_model_memmove(to, from, size);
}

void tc_model_bzero(void *to, size_t size) {
  tc_model_memset(to, 0, size);
}

void tc_model_explicit_bzero(void *to, size_t size) {
  tc_will_write(to, size);
  explicit_bzero(to, size);
}

char *tc_model___stpcpy_chk(char *to, const char *from, size_t room) {
  size_t size = tc_string_length(from) + 1;
  tc_check_room(size, room);
  return (char *)tc_model_mempcpy(to, from, size) - 1;
}

char *tc_model___strcpy_chk(char *to, const char *from, size_t room) {
  tc_model___stpcpy_chk(to, from, room);
  return to;
}

char *tc_model_stpcpy(char *to, const char *from) {
  return tc_model___stpcpy_chk(to, from, SIZE_MAX);
}

char *tc_model_strcpy(char *to, const char *from) {
  return tc_model___strcpy_chk(to, from, SIZE_MAX);
}

char *tc_model_stpncpy(char *to, const char *from, size_t size) {
  size_t length = bounded_length(from, size);
  char *end = tc_model_mempcpy(to, from, length);
  return tc_model_memset(end, 0, size - length);
}

char *tc_model_strncpy(char *to, const char *from, size_t size) {
  tc_model_stpncpy(to, from, size);
  return to;
}

char *tc_model___strncat_chk(char *to, const char *from, size_t limit, size_t room) {
  size_t used = tc_string_length(to);
  tc_count_reading(used);
  size_t added = bounded_length(from, limit);
  tc_check_room(used + added + 1, room);
  tc_deliver(tc_model_mempcpy(to + used, from, added), "", 1);
  return to;
}

char *tc_model___strcat_chk(char *to, const char *from, size_t room) {
  return tc_model___strncat_chk(to, from, PTRDIFF_MAX, room);
}

char *tc_model_strncat(char *to, const char *from, size_t limit) {
  return tc_model___strncat_chk(to, from, limit, SIZE_MAX);
}

char *tc_model_strcat(char *to, const char *from) {
  return tc_model___strcat_chk(to, from, SIZE_MAX);
}

size_t tc_model_strxfrm(char *to, const char *from, size_t size) {
  tc_will_read_string(from, SIZE_MAX);
  tc_will_write(to, tc_smaller(strxfrm(NULL, from, 0) + 1, size));
  return strxfrm(to, from, size);
}

enum { LONGEST_MESSAGE = 256 };

/* Older releases of glibc also end the whole buffer, which was full of other bytes, with a zero. */
static void deliver_message(char *to, size_t size, const char buffer[LONGEST_MESSAGE]) {
  if (size == 0)
    return;
  size_t used = tc_smaller(size, LONGEST_MESSAGE);
  tc_deliver(to, buffer, tc_smaller(strnlen(buffer, used) + 1, used));
  if (buffer[used - 1] == '\0')
    tc_deliver(to + size - 1, "", 1);
}

char *tc_model_strerror_r(int error, char *to, size_t size) {
  char buffer[LONGEST_MESSAGE];
  memset(buffer, '?', sizeof buffer);
  char *message = strerror_r(error, buffer, tc_smaller(size, sizeof buffer));
  if (message != buffer)
    return message;
  deliver_message(to, size, buffer);
  return to;
}

int tc_model___xpg_strerror_r(int error, char *to, size_t size) {
  char buffer[LONGEST_MESSAGE];
  memset(buffer, '?', sizeof buffer);
  int result = __xpg_strerror_r(error, buffer, tc_smaller(size, sizeof buffer));
  deliver_message(to, size, buffer);
  return result;
}

#define FORTIFIED(result, name, source)                                                            \
  result tc_model___##name##_chk(result to, source from, size_t size, size_t room) {               \
    tc_check_room(size, room);                                                                     \
    return tc_model_##name(to, from, size);                                                        \
  }

FORTIFIED(void *, memcpy, const void *)
FORTIFIED(void *, memmove, const void *)
FORTIFIED(void *, mempcpy, const void *)
FORTIFIED(void *, memset, int)
FORTIFIED(char *, strncpy, const char *)
FORTIFIED(char *, stpncpy, const char *)

void tc_model___explicit_bzero_chk(void *to, size_t size, size_t room) {
  tc_check_room(size, room);
  tc_model_explicit_bzero(to, size);
}
