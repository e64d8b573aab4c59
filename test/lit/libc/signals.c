// RUN: %twin %opt %s -o %t && %outcomes %t | %expect

// Only the new side changes how signals are handled. The old side must ask for the same.
#include "Inputs/sides.h"
#include <signal.h>

static volatile sig_atomic_t caught;
static sigset_t handled;

static void note(int number) {
  caught = number;
}

// CHECK-DAG: installs: plausible
TWINCALL_DIFF static int installs(int number) {
  struct sigaction action;
  sigemptyset(&handled);
  if (sigaction(number, NULL, &action) != 0)
    return errno;
  if (OLD_NEW(action.sa_handler != SIG_IGN, action.sa_handler == SIG_DFL))
    sigaddset(&handled, number);
  action = (struct sigaction){.sa_handler = note, .sa_mask = handled};
  return sigaction(number, &action, NULL);
}

// CHECK-DAG: ignores: plausible
TWINCALL_DIFF static bool ignores(int number) {
  EDITED;
  return signal(number, SIG_IGN) == note;
}

// CHECK-DAG: blocks_meanwhile: plausible
TWINCALL_DIFF static int blocks_meanwhile(void) {
  sigset_t before;
  OLD_NEW(sigprocmask, pthread_sigmask)(SIG_BLOCK, &handled, &before);
  puts("undisturbed");
  sigprocmask(SIG_SETMASK, &before, NULL);
  return sigismember(&before, SIGUSR1);
}

// CHECK-DAG: stops_blocking: inconclusive; {{.*}}makes a call of sigprocmask{{.*}}
TWINCALL_DIFF static void stops_blocking(void) {
  OLD_NEW(blocks_meanwhile(), puts("undisturbed"));
}

// CHECK-DAG: unblocks_early: inconclusive; {{.*}}makes a call of sigprocmask{{.*}}
TWINCALL_DIFF static void unblocks_early(void) {
  sigset_t before;
  sigprocmask(SIG_BLOCK, &handled, &before);
  OLD_NEW(puts("undisturbed"), (void)0);
  sigprocmask(SIG_SETMASK, &before, NULL);
  OLD_NEW((void)0, puts("undisturbed"));
}

static int is_busy;

// CHECK-DAG: writes_late: inconclusive; {{.*}}have written different memory{{.*}}
TWINCALL_DIFF static void writes_late(void) {
  sigset_t before;
  sigprocmask(SIG_BLOCK, &handled, &before);
  OLD_NEW(is_busy++, 0);
  sigprocmask(SIG_SETMASK, &before, NULL);
  OLD_NEW(0, is_busy++);
}

// CHECK-DAG: writes_in_time: plausible
TWINCALL_DIFF static int writes_in_time(void) {
  sigset_t before;
  sigprocmask(SIG_BLOCK, &handled, &before);
  OLD_NEW(is_busy++, is_busy -= -1);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return is_busy;
}

// CHECK-DAG: other_action: inconclusive; {{.*}}makes a call of signal that{{.*}}
TWINCALL_DIFF static void other_action(void) {
  signal(SIGUSR2, OLD_NEW(SIG_DFL, note));
}

// CHECK-DAG: one_more: inconclusive; {{.*}}calls signal where the old side does not
TWINCALL_DIFF static void one_more(void) {
  OLD_NEW((void)0, signal(SIGPIPE, SIG_IGN));
}

// CHECK-DAG: other_set: diverged; state handled{{.*}}
TWINCALL_DIFF static void other_set(void) {
  sigaddset(&handled, OLD_NEW(SIGINT, SIGHUP));
}

// CHECK-DAG: lets_through: inconclusive; {{.*}}handler for {{SIGUSR1|signal 10}}
TWINCALL_DIFF static int lets_through(void) {
  EDITED;
  return sigprocmask(SIG_UNBLOCK, &handled, NULL);
}

// The old side's fault must not reach the handler that the new side has just installed.
// CHECK-DAG: guards_itself: inconclusive{{.*}}
TWINCALL_DIFF static int guards_itself(const volatile int *pointer) {
  sigset_t all;
  sigfillset(&all);
  signal(SIGSEGV, note);
  sigprocmask(SIG_BLOCK, &all, NULL);
  return OLD_NEW(*pointer, pointer != NULL);
}

int main(void) {
  printf("%d\n", installs(999));
  printf("%d\n", installs(SIGUSR1));
  raise(SIGUSR1);
  printf("%d %d\n", caught, blocks_meanwhile());
  stops_blocking();
  unblocks_early();
  writes_late();
  writes_in_time();
  other_action();
  raise(SIGUSR2);
  printf("%d\n", caught);
  one_more();
  other_set();
  sigprocmask(SIG_BLOCK, &handled, NULL);
  raise(SIGUSR1);
  printf("%d\n", lets_through());
  printf("%d %d\n", caught, ignores(SIGUSR1));
  printf("%d\n", guards_itself(NULL));
}
