// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// The program's handlers see only the program's own state, and none of the old side's faults.
#include <setjmp.h>
#include <signal.h>
#include <story.h>
#include <sys/mman.h>
#include <sys/time.h>

volatile sig_atomic_t ticks, faults, saw_old_value;
int value;
sigjmp_buf recovery;
char *page;

static void on_tick(int number) {
  ticks++;
  saw_old_value |= value < 0;
}
static void on_fault(int number) {
  faults++;
  siglongjmp(recovery, 1);
}
static void unprotect(int number) {
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

// CHECK-DAG: under_timer: {{plausible|inconclusive: .*SIGALRM}}
TWINCALL_DIFF void under_timer(void) {
  for (int i = 0; i < 100; i++)
    *OPAQUE(&value) = IS_OLD ? -1 : 0;
  value = 1;
}

// CHECK-DAG: old_faults: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void old_faults(bool bad) {
  if (IS_OLD && bad)
    *OPAQUE((int *)NULL) = 1;
}

// CHECK-DAG: new_faults: diverged: crash new_faults: returns => SIGSEGV
TWINCALL_DIFF void new_faults(void) {
  value = 7;
  if (!IS_OLD)
    *OPAQUE((int *)NULL) = 1;
}

// CHECK-DAG: raises: inconclusive: {{.*}}raise
TWINCALL_DIFF void raises(void) {
  raise(SIGALRM);
}

// CHECK-DAG: resumed: {{plausible|inconclusive}}
TWINCALL_DIFF void resumed(void) {
  page[0]++;
}

// CHECK-DAG: afterwards: plausible
TWINCALL_DIFF void afterwards(void) {
  value++;
}

int main(void) {
  signal(SIGALRM, on_tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  while (ticks < 100)
    under_timer();
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  ticks = 0;
  raises();

  printf("%d\n", signal(SIGSEGV, on_fault) == SIG_DFL);
  if (!sigsetjmp(recovery, 1))
    old_faults(true), old_faults(false), new_faults();
  printf("%d\n", signal(SIGSEGV, unprotect) == on_fault);
  page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  resumed(), afterwards();
  printf("%d %d %d %d %d\n", ticks, faults, saw_old_value, value, page[0]);
}
