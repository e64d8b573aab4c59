// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// An assumption drops the comparison, and never the program's own call.
#include <story.h>

int calls;

// CHECK-DAG: some_dropped: 2 of 3 compared, 1 dropped: plausible
TWINCALL_DIFF int some_dropped(int x) {
  calls++;
  twincall_assume(x >= 0);
  calls++;
  return IS_OLD ? abs(x) : x;
}

// CHECK-DAG: only_in_new: 2 of 3 compared, 1 dropped: plausible
TWINCALL_DIFF int only_in_new(int x) {
  if (!IS_OLD)
    twincall_assume(x >= 0);
  return IS_OLD ? abs(x) : x;
}

// CHECK-DAG: rest_differs: diverged: return result: 1 => 2
TWINCALL_DIFF int rest_differs(int x) {
  twincall_assume(x > 0);
  return IS_OLD ? x : 2 * x;
}

// CHECK-DAG: all_dropped: inconclusive: twincall_assume dropped every call
TWINCALL_DIFF int all_dropped(int x) {
  twincall_assume(x > 100);
  return IS_OLD;
}

int main(void) {
  twincall_assume(calls == 1);
  for (int x = -1; x <= 1; x++)
    printf("%d %d %d %d\n", some_dropped(x), only_in_new(x), rest_differs(x), all_dropped(x));
  printf("%d\n", calls);
}
