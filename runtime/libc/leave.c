/* Ways out of a call other than returning. Only the live side gets to take them. */
#include "core/hooks.h"
#include "failures.h"
#include "given.h"
#include "models.h"

void tc_model_exit(int status) {
  tc_run_exit_handlers();
  tc_exit("exit", status);
  exit(status);
}

void tc_model__exit(int status) {
  tc_exit("_exit", status);
  _exit(tc_hooks.prepare_exit(status));
}

void tc_model_quick_exit(int status) {
  tc_exit("quick_exit", status);
  quick_exit(tc_hooks.prepare_exit(status));
}

void tc_model_abort(void) {
  tc_fault(TC_ABORTS);
  abort();
}

void tc_model___assert_fail(const char *test, const char *file, unsigned line, const char *in) {
  tc_fault(TC_FAILS_ASSERTION);
  __assert_fail(test, file, line, in);
}

void tc_model___assert_perror_fail(int error, const char *file, unsigned line, const char *in) {
  tc_fault(TC_FAILS_ASSERTION);
  __assert_perror_fail(error, file, line, in);
}

/* setjmp returns 1 for a value of 0, so the two are the same exit. */
#define JUMPS(name)                                                                                \
  void tc_model_##name(jmp_buf target, int value) {                                                \
    tc_longjmp(target, value ? value : 1);                                                         \
    name(target, value);                                                                           \
  }

JUMPS(longjmp)
JUMPS(_longjmp)
JUMPS(siglongjmp)
JUMPS(__longjmp_chk)
