/* BSD's bounded copies, which glibc has from 2.38 on, and libbsd before. */
#include "models.h"

size_t tc_model_strlcpy(char *to, const char *from, size_t size) {
  size_t length = tc_string_length(from);
  if (size > 0)
    tc_deliver(tc_model_mempcpy(to, from, tc_smaller(length, size - 1)), "", 1);
  return length;
}

size_t tc_model_strlcat(char *to, const char *from, size_t size) {
  tc_will_read_string(to, size);
  size_t used = strnlen(to, size);
  return used + tc_model_strlcpy(to + used, from, size - used);
}

size_t tc_model___strlcpy_chk(char *to, const char *from, size_t size, size_t room) {
  tc_check_room(size, room);
  return tc_model_strlcpy(to, from, size);
}

size_t tc_model___strlcat_chk(char *to, const char *from, size_t size, size_t room) {
  tc_check_room(size, room);
  return tc_model_strlcat(to, from, size);
}
