/* The texts for errors and signals. For a number that it does not know, libc frees its last text
 * and makes another. When the sides run apart, that may be the other side's, or in a heap that is
 * gone. */
#include "apart.h"

#include <signal.h>

enum { LONGEST_TEXT = 64 };

static char *own_text(const char *function, const char *kind, int number) {
  char *text = tc_result_buffer(function, LONGEST_TEXT);
  snprintf(text, LONGEST_TEXT, "%s %d", kind, number);
  return text;
}

char *tc_model_strerror(int error) {
  return tc_replaying_apart() && !strerrordesc_np(error)
             ? own_text(__func__, "Unknown error", error)
             : strerror(error);
}

char *tc_model_strsignal(int signal) {
  if (!tc_replaying_apart() || sigdescr_np(signal))
    return strsignal(signal);
  return signal >= SIGRTMIN && signal <= SIGRTMAX
             ? own_text(__func__, "Real-time signal", signal - SIGRTMIN)
             : own_text(__func__, "Unknown signal", signal);
}
