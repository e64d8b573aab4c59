// RUN: %twin -O0 %s -o %t
// RUN: not env TWINCALL_OPTIONS=log=/dev/full %t 2>&1 | FileCheck %s
// A log that cannot take a finding loses it nothing: stderr and the exit status still tell.
#include <story.h>

// CHECK-DAG: cannot write the log /dev/full: No space left on device
// CHECK-DAG: ERROR: twincall: return divergence in broken
// CHECK-DAG: broken: diverged
TWINCALL_DIFF int broken(void) {
  return IS_OLD;
}

int main(void) {
  broken();
}
