// RUN: %twin %opt -w %s -o %t
// RUN: env TWINCALL_OPTIONS=old_timeout=0.3:journal_mb=64 %verdicts %t | FileCheck %s
// Nothing that a faulty old side does reaches the program, or counts against the new side.
#include <assert.h>
#include <story.h>

int calls, table[4];
const int constant = 1;

// CHECK-DAG: null_write: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void null_write(int bad) {
  calls++;
  if (IS_OLD && bad)
    calls = 100, *OPAQUE((int *)NULL) = 1;
}

// CHECK-DAG: constant_write: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void constant_write(int bad) {
  if (IS_OLD && bad)
    *OPAQUE((int *)&constant) = 2;
}

// CHECK-DAG: wild_call: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void wild_call(int bad) {
  if (IS_OLD && bad)
    OPAQUE((void (*)(void))NULL)();
}

// CHECK-DAG: division: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void division(int bad) {
  calls += IS_OLD ? OPAQUE(1) / OPAQUE(1 - bad) : 1;
}

// CHECK-DAG: aborts: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void aborts(int bad) {
  if (IS_OLD && bad)
    puts("lost"), abort();
}

// CHECK-DAG: asserts: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void asserts(int bad) {
  assert(!IS_OLD || !bad);
}

// CHECK-DAG: traps: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void traps(int bad) {
  if (IS_OLD && bad)
    __builtin_trap();
}

static int descend(int depth) {
  return depth < 0 ? 0 : OPAQUE(descend(depth + 1));
}
// CHECK-DAG: recursion: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void recursion(int bad) {
  if (IS_OLD && bad)
    descend(0);
}

// CHECK-DAG: huge_frame: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void huge_frame(int bad) {
  char buffer[IS_OLD && bad ? 1 << 30 : 1];
  OPAQUE(buffer)[0] = 1;
}

// CHECK-DAG: smashes_stack: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void smashes_stack(int bad) {
  char buffer[8];
  memset(OPAQUE(buffer), 'x', IS_OLD && bad ? 300 : 8);
}

// CHECK-DAG: frees_twice: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void frees_twice(int bad) {
  void *block = malloc(8);
  free(OPAQUE(block));
  if (IS_OLD && bad)
    free(OPAQUE(block));
}

// CHECK-DAG: frees_global: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void frees_global(int bad) {
  if (IS_OLD && bad)
    free(OPAQUE(table));
}

// CHECK-DAG: runs_off_a_global: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void runs_off_a_global(int bad) {
  for (int *at = OPAQUE(table); IS_OLD && bad; at++)
    *at = -1;
}

// CHECK-DAG: runs_off_a_block: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void runs_off_a_block(int bad) {
  int *block = OPAQUE(malloc(8));
  for (int *at = block; IS_OLD && bad; at++)
    *at = -1;
  free(block);
}

// CHECK-DAG: spins: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void spins(int bad) {
  while (IS_OLD && bad)
    continue;
}

// CHECK-DAG: searches_forever: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void searches_forever(int bad) {
  static int haystack[1 << 16] = {[(1 << 16) - 1] = 1};
  while (IS_OLD && bad) {
    const int *at = OPAQUE(&haystack[0]);
    while (!*at)
      at++;
    (void)OPAQUE(at);
  }
}

// CHECK-DAG: allocates_forever: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void allocates_forever(int bad) {
  if (IS_OLD && bad)
    for (;;)
      (void)OPAQUE(malloc(100000));
}

// CHECK-DAG: prints_forever: 1 of 2 compared, 1 fixed: plausible
TWINCALL_DIFF void prints_forever(int bad) {
  if (IS_OLD && bad)
    for (;;)
      puts("more and more and more");
}

// CHECK-DAG: hangs_often: 200 of 400 compared, 200 fixed: plausible
TWINCALL_DIFF void hangs_often(int bad) {
  if (IS_OLD && bad)
    for (;;)
      calls++;
}

// CHECK-DAG: always_faults: inconclusive: the old side faulted or hung on every call
TWINCALL_DIFF void always_faults(int bad) {
  if (IS_OLD)
    abort();
}

int main(void) {
  for (int bad = 1; bad >= 0; bad--) {
    null_write(bad), constant_write(bad), wild_call(bad), division(bad), aborts(bad);
    asserts(bad), traps(bad), recursion(bad), huge_frame(bad), smashes_stack(bad);
    frees_twice(bad), frees_global(bad), runs_off_a_global(bad), runs_off_a_block(bad);
    spins(bad), searches_forever(bad), allocates_forever(bad), prints_forever(bad),
        always_faults(bad);
  }
  for (int i = 0; i < 400; i++)
    hangs_often(i % 2);
  printf("%d %d\n", calls, table[0]);
}
