// RUN: %twin %opt %s -o %t && %outcomes %t | %expect
// RUN: %twin -O1 -fsanitize=address %s -o %t && %outcomes %t | %expect

// Each side sorts with its own comparator, and is asked the very questions that qsort asks.
#include "Inputs/sides.h"
#include <setjmp.h>

static unsigned char items[300 * 40];
static unsigned long questions;
static jmp_buf on_error;

static int by_first_byte(const void *left, const void *right) {
  const unsigned char *a = left, *b = right;
  questions = questions * 31 + (unsigned long)(a - items) * 7 + *b;
  return OLD_NEW(*a / 16 - *b / 16, (*a >> 4) - (*b >> 4));
}

// CHECK-DAG: sorts: plausible
TWINCALL_DIFF static long sorts(size_t count, size_t size) {
  qsort(items, count, size, by_first_byte);
  return bsearch(items, items, count, size, by_first_byte) != NULL;
}

static int in_direction(const void *left, const void *right, void *direction) {
  return OLD_NEW(*(int *)direction, 1) * memcmp(left, right, 1);
}

// CHECK-DAG: ignores_direction: diverged; state items{{.*}}
TWINCALL_DIFF static void ignores_direction(int direction) {
  qsort_r(items, 50, 1, in_direction, &direction);
}

static int refuses(const void *left, const void *right) {
  EDITED;
  (void)left, (void)right;
  longjmp(on_error, 3);
}

// CHECK-DAG: leaves_comparator: plausible
TWINCALL_DIFF static void leaves_comparator(void) {
  qsort(items, 100, 4, refuses);
}

int main(void) {
  static const size_t sizes[] = {1, 4, 8, 12, 32, 40};
  for (size_t i = 0; i < 6; i++)
    for (size_t count = 0; count < 300; count = count * 3 + 1) {
      for (size_t j = 0; j < sizeof items; j++)
        items[j] = (unsigned char)rand();
      printf("%ld ", sorts(count, sizes[i]));
      printf("%lx ", questions);
      dump(items, count * sizes[i]);
    }
  ignores_direction(-1);
  if (!setjmp(on_error))
    leaves_comparator();
  dump(items, 400);
}
