// RUN: %cc %plain_cflags -std=c99 -pedantic -Wall -Wextra -Werror -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=twincall. --implicit-check-not=__twincall
// RUN: %cxx %plain_cflags -x c++ -Wall -Wextra -Werror -fsyntax-only %s
// RUN: rm -rf %t.base && env TWINCALL_RECORD=%t.base %cc %cflags %s -o %t && %t
// Marks leave no trace without twincall, and the recorded build links without the runtime.
#include <stdbool.h>
#include <twincall.h>

TWINCALL_IGNORE int calls;
TWINCALL_PURE int outside(int);

TWINCALL_INVARIANT static bool holds(void) {
  return calls >= 0;
}

// CHECK: define {{.*}} @marked(
TWINCALL_DIFF int marked(int only_assumed) {
  twincall_assume(only_assumed > 0);
  return calls++;
}

int main(void) {
  return marked(0);
}
