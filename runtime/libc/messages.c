/* The texts for errors and signals. For a number that it does not know, libc frees its last text
 * and makes another, which would pull one side's from under it when the sides run apart. */
#include "apart.h"

enum { LONGEST_TEXT = 64 };

static char *own_copy(const char *function, const char *text) {
  char *copy = tc_result_buffer(function, LONGEST_TEXT);
  snprintf(copy, LONGEST_TEXT, "%s", text);
  return copy;
}

char *tc_model_strerror(int error) {
  char *text = strerror(error);
  return tc_replaying_apart() && !strerrordesc_np(error) ? own_copy(__func__, text) : text;
}

char *tc_model_strsignal(int signal) {
  char *text = strsignal(signal);
  return tc_replaying_apart() && !sigdescr_np(signal) ? own_copy(__func__, text) : text;
}
