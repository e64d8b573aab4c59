// RUN: %twin %opt -w -fsanitize=address %s -o %t
// RUN: %verdicts %t h | FileCheck %s
// RUN: %verdicts %t s | FileCheck %s
// RUN: %verdicts %t g | FileCheck %s
// RUN: %verdicts %t u | FileCheck %s
// RUN: %verdicts %t m | FileCheck %s
// RUN: %verdicts %t o | FileCheck %s
// RUN: %same_as_plain %t h 2>&1 | FileCheck %s --check-prefix=REPORT
// What ASan sees is a fault: excused in the old side, a finding in the new.
#include <story.h>

char global[8], *older;

static void misuse(char how) {
  char local[8] = "", *block = calloc(8, 1);
  char *place = how == 's' ? local : how == 'g' ? global : how == 'o' ? older : block;
  if (how == 'u')
    free(block), (void)OPAQUE(OPAQUE(block)[0]);
  else if (how == 'm')
    memset(OPAQUE(block), 0, OPAQUE(9));
  else if (how)
    OPAQUE(place)[8] = 1;
  free(block);
}

// CHECK-DAG: mended: 2 of 14 compared, 12 fixed: plausible
TWINCALL_DIFF void mended(char how) {
  misuse(IS_OLD ? how : 0);
}

// CHECK-DAG: grows: plausible
TWINCALL_DIFF char *grows(char *text) {
  if (IS_OLD)
    return strcat(realloc(text, 20), "def");
  char *larger = strcat(strcpy(malloc(7), text), "def");
  free(text);
  return larger;
}

// CHECK-DAG: broken: diverged: crash broken: returns => AddressSanitizer
// REPORT: ERROR: twincall: crash divergence in broken
// REPORT: ERROR: AddressSanitizer: heap-buffer-overflow
TWINCALL_DIFF void broken(char how) {
  misuse(IS_OLD ? 0 : how);
}

int main(int argc, char **argv) {
  older = malloc(8);
  for (int i = 0; i < 14; i++)
    mended("hsgumo"[i % 7]);
  free(grows(strdup("abc")));
  broken(argv[1][0]);
}
