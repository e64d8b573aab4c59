// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// RUN: %twin %opt -fsanitize=address %s -o %t.asan
// RUN: env ASAN_OPTIONS=detect_leaks=0 %verdicts %t.asan | FileCheck %s
// The sides ask for other sizes, so their blocks lie at other addresses. What follows from that is
// no difference. Beside each such thing, a real bug of the same shape is still found.
#include <story.h>

enum { ROUNDS = 200, SLOTS = 61 };

static char *new_block(void) {
  return OPAQUE(calloc(1, IS_OLD ? 16 : 100));
}

static unsigned hash_of_new_block(unsigned range) {
  char *block = new_block();
  unsigned hash = (uintptr_t)block * 0x9e3779b97f4a7c15u >> 40;
  free(block);
  return hash % range;
}

// CHECK-DAG: one_bit: plausible
TWINCALL_DIFF unsigned one_bit(void) {
  return hash_of_new_block(2);
}

struct counts {
  int slots[SLOTS];
  int total;
};

// CHECK-DAG: counted: plausible
TWINCALL_DIFF void counted(struct counts *counts) {
  counts->slots[hash_of_new_block(SLOTS)]++;
  counts->total++;
}

// CHECK-DAG: miscounted: diverged: state counts.total
TWINCALL_DIFF void miscounted(struct counts *counts) {
  counts->slots[hash_of_new_block(SLOTS)]++;
  counts->total += IS_OLD ? 1 : 2;
}

static FILE *journal;

static void print_block(int number) {
  char *block = new_block();
  fprintf(journal, "%016lx %d\n", (unsigned long)block, number);
  free(block);
}

// CHECK-DAG: printed: plausible
TWINCALL_DIFF void printed(void) {
  print_block(1);
}

// CHECK-DAG: misprinted: diverged: output
TWINCALL_DIFF void misprinted(void) {
  print_block(IS_OLD ? 1 : 2);
}

// CHECK-DAG: hash_lost: diverged: return result
TWINCALL_DIFF unsigned hash_lost(void) {
  return IS_OLD ? hash_of_new_block(1000) + 1 : 0;
}

// CHECK-DAG: hash_leaked: diverged: return result
TWINCALL_DIFF unsigned hash_leaked(void) {
  return IS_OLD ? 0 : hash_of_new_block(1000) + 1;
}

// The objects in other slots go uncompared, so this is no agreement.
// CHECK-DAG: linked: inconclusive: {{.*}}follows from their addresses
TWINCALL_DIFF void linked(char *(*table)[SLOTS]) {
  char *block = new_block();
  (*table)[(uintptr_t)block / 16 % SLOTS] = block;
}

int main(void) {
  static struct counts counts;
  static char *table[SLOTS];
  journal = tmpfile();
  for (int i = 0; i < ROUNDS; i++) {
    (void)OPAQUE(malloc(100));
    one_bit();
    counted(&counts);
    printed();
  }
  miscounted(&counts);
  misprinted();
  hash_lost();
  hash_leaked();
  for (int i = 0; i < 8; i++) {
    memset(table, 0, sizeof table);
    linked(&table);
  }
}
