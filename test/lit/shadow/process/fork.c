// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// A child compares its own calls and has its own summary. A fork inside a call happens once.
#include <story.h>
#include <sys/wait.h>
#include <unistd.h>

// CHECK: in_child: diverged: return result: 1 => 2
// CHECK: forks: inconclusive: {{.*}}fork
TWINCALL_DIFF int in_child(int x) {
  return IS_OLD ? x : 2 * x;
}

TWINCALL_DIFF void forks(void) {
  if (fork() == 0)
    _exit(write(STDOUT_FILENO, "child\n", 6));
}

static void await_child(void) {
  int status;
  wait(&status);
  printf("%d\n", WEXITSTATUS(status));
  fflush(stdout);
}

int main(void) {
  in_child(0);
  if (fork() == 0)
    exit(in_child(1));
  await_child();
  forks();
  await_child();
}
