// RUN: %twin -O2 %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Once the shim is inlined, the result's slot can share a line of the journal with an object that
// the call writes. The journal's copy of that line is older than the result.
#include <story.h>

// CHECK: flip: plausible
TWINCALL_DIFF static long flip(double *zero) {
  *zero = IS_OLD ? 0.0 : -0.0;
  return 42;
}

__attribute__((noinline)) static long call_flip(void) {
  double zero = 1;
  return flip(&zero);
}

int main(void) {
  for (volatile size_t shift = 1; shift <= 64; shift += 16) {
    char room[shift];
    __asm__ volatile("" : : "r"(room));
    printf("%ld\n", call_flip());
  }
}
