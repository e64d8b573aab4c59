/* Sets of signals, which are only memory. */
#include "models.h"

int tc_model_sigemptyset(sigset_t *set) {
  tc_will_write(set, sizeof *set);
  return sigemptyset(set);
}

int tc_model_sigfillset(sigset_t *set) {
  tc_will_write(set, sizeof *set);
  return sigfillset(set);
}

int tc_model_sigaddset(sigset_t *set, int number) {
  tc_will_write(set, sizeof(uint64_t));
  return sigaddset(set, number);
}

int tc_model_sigdelset(sigset_t *set, int number) {
  tc_will_write(set, sizeof(uint64_t));
  return sigdelset(set, number);
}

int tc_model_sigismember(const sigset_t *set, int number) {
  tc_will_read(set, sizeof(uint64_t));
  return sigismember(set, number);
}
