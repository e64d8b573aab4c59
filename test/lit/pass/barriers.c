// RUN: rm -rf %t.base && env TWINCALL_RECORD=%t.base %cc %cflags %opt -c %s -o %t.o
// RUN: env TWINCALL_BASE=%t.base %cc %cflags %opt -S -emit-llvm %s -o %t.ll
// RUN: llvm-extract -S --func=twincall.new.locals %t.ll -o - | FileCheck %s --check-prefix=LOCALS
// RUN: llvm-extract -S --func=twincall.new.shared %t.ll -o - | FileCheck %s --check-prefix=SHARED
// RUN: llvm-extract -S --func=twincall.old.shared %t.ll -o - | FileCheck %s --check-prefix=SHARED
// A clone announces a store before it makes it, unless the store is to one of its own locals.
#include <twincall.h>

// LOCALS:     define
// LOCALS-NOT: __twincall_store
// LOCALS:     ret i32
TWINCALL_DIFF int locals(int index) {
  int array[4] = {1, 2, 3, 4};
  array[index] = 42;
  return array[3 - index];
}

// SHARED: define
// SHARED-DAG: call {{.*}}@__twincall_store({{.*}}, i64 4)
// SHARED-DAG: store i32 42
TWINCALL_DIFF void shared(int *place) {
  *place = 42;
}
