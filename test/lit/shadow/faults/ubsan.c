// RUN: %twin %opt -fsanitize=undefined %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Undefined behaviour is a finding in the new side. In the old side it excuses any difference.
#include <limits.h>
#include <story.h>

// CHECK-DAG: introduced: diverged: crash introduced: returns => {{.*}}overflow
TWINCALL_DIFF int introduced(int a, int b) {
  return IS_OLD ? a + (b - a) / 2 : (a + b) / 2;
}

// CHECK-DAG: mended: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF int mended(int a, int b) {
  return IS_OLD ? (a + b) / 2 : a + (b - a) / 2;
}

// CHECK-DAG: equal_results: plausible
TWINCALL_DIFF int equal_results(int a) {
  return IS_OLD ? a + 1 : (int)(a + 1u);
}

// CHECK-DAG: in_both: plausible
TWINCALL_DIFF int in_both(int a) {
  return IS_OLD ? a + 1 : 1 + a;
}

static int twice(int x) {
  return IS_OLD ? 2 * x : x + x;
}
// CHECK-DAG: checked_callback: plausible
TWINCALL_DIFF int checked_callback(int (*callback)(int)) {
  return callback(2);
}

int main(void) {
  printf("%d %d ", introduced(INT_MAX - 2, INT_MAX), mended(INT_MAX - 2, INT_MAX));
  printf("%d %d %d %d\n", mended(2, 4), equal_results(INT_MAX), in_both(INT_MAX),
         checked_callback(twice));
}
