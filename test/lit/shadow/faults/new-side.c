// RUN: %twin %opt -w %s -o %t
// RUN: %verdicts %t s | FileCheck %s -DFAULT=SIGSEGV
// RUN: %verdicts %t d | FileCheck %s -DFAULT=SIGFPE
// RUN: %verdicts %t t | FileCheck %s -DFAULT=SIGILL
// RUN: %verdicts %t r | FileCheck %s -DFAULT=SIGSEGV
// RUN: %verdicts %t l | FileCheck %s -DFAULT=SIGSEGV
// RUN: %verdicts %t a | FileCheck %s -DFAULT=abort
// RUN: %verdicts %t f | FileCheck %s -DFAULT=free
// RUN: %verdicts %t c | FileCheck %s -DFAULT=assert
// RUN: %verdicts %t b | FileCheck %s --check-prefix=BOTH
// A fault of the new side is reported, and then takes its normal course.
#include <assert.h>
#include <story.h>

static int descend(int depth) {
  return depth < 0 ? 0 : OPAQUE(descend(depth + 1));
}

// CHECK: fail: diverged: crash fail: returns => {{.*}}[[FAULT]]
// BOTH: fail: 1 of 2 compared, 1 preexisting: plausible
TWINCALL_DIFF void fail(char how) {
  void *block = malloc(8);
  free(OPAQUE(block));
  if (IS_OLD) {
    assert(how != 'b' && "in other words, on another line");
    return;
  }
  switch (how) {
  case 's':
    *OPAQUE((int *)NULL) = 1;
    break;
  case 'd':
    printf("%d", OPAQUE(1) / OPAQUE(0));
    break;
  case 't':
    __builtin_trap();
  case 'r':
    descend(0);
    break;
  case 'l':
    printf("%zu", strlen(OPAQUE((char *)8)));
    break;
  case 'a':
    abort();
  case 'f':
    free(OPAQUE(block));
  }
  assert(how != 'c' && how != 'b');
}

int main(int argc, char **argv) {
  fail(0);
  puts("flushed");
  fflush(stdout);
  puts("never flushed");
  fail(argv[1][0]);
}
