// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// A store through a parameter goes without a barrier only if every caller passes a local.
#include <story.h>

static int total;
static int other;

#define HELPER __attribute__((noinline)) static
HELPER void add(int *sum, int amount) {
  *sum += amount;
}

HELPER void add_deep(int *sum, int depth) {
  if (depth > 0)
    add_deep(depth == 2 ? &other : sum, depth - 1);
  *sum += IS_OLD ? 1 : depth + 1;
}

HELPER void add_by_pointer(int *sum) {
  *sum += IS_OLD ? 1 : 2;
}

// CHECK-DAG: mixed: plausible
TWINCALL_DIFF int mixed(int amount) {
  int local = 0;
  add(&local, amount);
  add(&total, IS_OLD ? local : amount);
  return total;
}

// CHECK-DAG: recursive: diverged: state other: 2 => 3
TWINCALL_DIFF void recursive(int depth) {
  int local = 0;
  add_deep(&local, depth);
}

// CHECK-DAG: indirect: diverged: state total: 6 => 7
TWINCALL_DIFF void indirect(void (*function)(int *)) {
  int local = 0;
  add_by_pointer(&local);
  function(&total);
}

// The caller's own local is no local of the call.
// CHECK-DAG: outer: diverged: state *sum: 1 => 2
TWINCALL_DIFF static void outer(int *sum) {
  *sum += IS_OLD ? 1 : 2;
}

int main(void) {
  int local = 0;
  mixed(OPAQUE(5));
  recursive(OPAQUE(3));
  indirect(OPAQUE(&add_by_pointer));
  outer(&local);
  printf("%d %d %d\n", total, other, local);
}
