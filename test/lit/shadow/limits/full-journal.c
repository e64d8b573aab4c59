// RUN: %twin %opt %s -o %t
// RUN: env TWINCALL_OPTIONS=journal_mb=1 %capped 64 %verdicts %t | FileCheck %s
// RUN: env TWINCALL_OPTIONS=journal_mb=8 %capped 64 %verdicts %t | FileCheck %s --check-prefix=ROOMY
// A call that outgrows the journal is inconclusive and loses none of its writes. Later calls are
// compared as ever.
#include <story.h>

enum { MIB = 1 << 20 };
static unsigned char memory[4 * MIB];

static void count_up(size_t size) {
  for (size_t i = 0; i < size; i++)
    memory[i]++;
}

// CHECK-DAG: by_stores: inconclusive: the new side writes or allocates more than {{.*}}journal_mb=1
// ROOMY-DAG: by_stores: diverged: return
TWINCALL_DIFF int by_stores(void) {
  count_up(2 * MIB);
  return IS_OLD;
}

// CHECK-DAG: by_libc: inconclusive: the new side writes or allocates more than
// ROOMY-DAG: by_libc: plausible
TWINCALL_DIFF void by_libc(void) {
  memmove(memory + 7, memory, 3 * MIB);
}

// Only the old side is too large, though not so much larger as to have run away.
// CHECK-DAG: old_only: inconclusive: the old side writes or allocates more than
// ROOMY-DAG: old_only: diverged: state memory
TWINCALL_DIFF void old_only(void) {
  count_up(IS_OLD ? 2 * MIB : MIB / 2);
}

// CHECK-DAG: afterwards: diverged: state memory[0]
TWINCALL_DIFF void afterwards(void) {
  memory[0] = IS_OLD;
}

int main(void) {
  by_stores();
  by_libc();
  old_only();
  afterwards();
  uint64_t hash = 0;
  for (size_t i = 0; i < sizeof memory; i++)
    hash = hash * 31 + memory[i];
  printf("%lx\n", hash);
}
