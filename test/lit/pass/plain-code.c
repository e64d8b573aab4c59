// RUN: rm -rf %t.base && env TWINCALL_RECORD=%t.base %cc %cflags -O2 -c %s -o %t.o
// RUN: env TWINCALL_BASE=%t.base %cc %cflags -O2 -S -emit-llvm %s -o - | FileCheck %s
// Code outside a marked call costs nothing, even if a marked function calls it too.
#include <twincall.h>

// CHECK-LABEL: define {{.*}} @set(
// CHECK-NOT:   {{call |load }}
// CHECK:       store i32
// CHECK-NOT:   {{call |load }}
// CHECK:       ret void
void set(int *place, int value) {
  twincall_assume(place);
  *place = value;
}

// CHECK-LABEL: define {{.*}} @marked(
// CHECK:       call void @__twincall_call(
TWINCALL_DIFF void marked(int *place) {
  set(place, 1);
}
