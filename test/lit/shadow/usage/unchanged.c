// RUN: %twin %opt %s -o %t
// RUN: env TWINCALL_OPTIONS=skip_unchanged=1 %verdicts %t | FileCheck %s
// RUN: %twin %opt -DCHANGES_DATA %s -o %t.data
// RUN: env TWINCALL_OPTIONS=skip_unchanged=1 %verdicts %t.data | FileCheck %s --check-prefix=DATA
// A call that meets no change needs no old side, and is counted apart.
#include <story.h>

static int rare(int x) {
  return IS_OLD ? x * 2 : x + x;
}

// CHECK-DAG: sometimes: 1 of 4 compared, 3 unchanged: plausible
// DATA-DAG: sometimes: plausible
TWINCALL_DIFF int sometimes(int x) {
  return x == 2 ? rare(x) : x;
}

static int wrong(int x) {
  return IS_OLD ? x : -x;
}

// The change is noticed each time, not only until it has first been compared.
// CHECK-DAG: again: diverged: return result: 3 => -3
TWINCALL_DIFF int again(int (*function)(int), int x) {
  return function(x);
}

static int missed(void) {
  return IS_OLD;
}

// CHECK-DAG: never: inconclusive: it can reach missed, which changed but never ran
TWINCALL_DIFF int never(int x) {
  return x ? missed() : 0;
}

#ifdef CHANGES_DATA
int start = IS_OLD ? 1 : 2;
#else
int start = 1;
#endif

// CHECK-DAG: reads: 0 of 1 compared, 1 unchanged: plausible
// DATA-DAG: reads: inconclusive: needs the global start, whose initial value changed
TWINCALL_DIFF int reads(void) {
  return start;
}

int main(void) {
  for (int i = 0; i < 4; i++)
    sometimes(i);
  printf("%d %d\n", again(wrong, 0), again(wrong, 3));
  never(0);
  reads();
}
