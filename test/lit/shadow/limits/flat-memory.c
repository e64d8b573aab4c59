// RUN: %twin -O2 %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Memory does not grow with the number of calls, however they end. bench/run makes 100 million.
#include <story.h>

static char *label;
static FILE *sink;

// CHECK-DAG: agrees: plausible
TWINCALL_DIFF void agrees(int number) {
  free(label);
  label = malloc(IS_OLD ? 32 : 64);
  snprintf(label, 32, "%d", number);
  fputs(label, sink);
}

// CHECK-DAG: differs: diverged: return
TWINCALL_DIFF int differs(int number) {
  return number + IS_OLD;
}

// CHECK-DAG: gives_up: inconclusive
TWINCALL_DIFF void gives_up(void) {
  free(OPAQUE(malloc(100)));
  __asm__ volatile("nop");
}

static long memory_after(int calls) {
  for (int i = 0; i < calls; i++)
    agrees(i), differs(i), gives_up();
  long pages;
  FILE *file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &pages) != 1)
    abort();
  fclose(file);
  return pages * 4;
}

int main(void) {
  sink = fopen("/dev/null", "w");
  long early = memory_after(5000);
  long late = memory_after(100000);
  if (late - early > 512) // KiB, so five bytes for each call would show
    printf("grew from %ld to %ld KiB\n", early, late);
}
