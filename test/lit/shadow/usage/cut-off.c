// RUN: %twin %opt %s -o %t
// RUN: env TWINCALL_OPTIONS=skip_unchanged=1:journal_mb=1 %verdicts %t | FileCheck %s
// A target that cannot reach a change runs as plain code. No way through a pointer is overlooked.
#include <stdlib.h>
#include <story.h>

static char large[8 << 20];

// It writes more than the journal holds, so it was not recorded.
// CHECK-DAG: fills: 0 of 1 compared, 1 unchanged: plausible
TWINCALL_DIFF void fills(int value) {
  for (size_t i = 0; i < sizeof large; i++)
    large[i] = (char)(value + i);
}

static int stored;

static int store(void) {
  return stored = IS_OLD ? 1 : 2;
}

// CHECK-DAG: casts: diverged: state stored: 1 => 2
TWINCALL_DIFF void casts(void (*function)(void)) {
  function();
}

static int order(const void *a, const void *b) {
  return IS_OLD ? *(const int *)a - *(const int *)b : *(const int *)b - *(const int *)a;
}

// CHECK-DAG: sorts: diverged: return result: 1 => 2
TWINCALL_DIFF int sorts(int (*compare)(const void *, const void *)) {
  int pair[] = {2, 1};
  qsort(pair, 2, sizeof *pair, compare);
  return pair[0];
}

int main(void) {
  fills(3);
  casts((void (*)(void))store);
  sorts(order);
  return large[1] != 4;
}
