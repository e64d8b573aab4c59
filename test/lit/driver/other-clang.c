// A clang of another major version is told so before it can trip over the plugin.
//
// REQUIRES: other-clang
// RUN: not %other_cc %cflags -c %s -o %t.o 2>&1 | FileCheck %s -DMAJOR=%llvm_major

// CHECK-NOT: {{.}}
// CHECK: twincall: error: the plugin is for clang [[MAJOR]], but this compiler is
// CHECK-NEXT: twincall config --cc
int answer = 42;
