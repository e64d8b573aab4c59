// RUN: %twin %opt -std=c++17 %s -o %t && %outcomes %t | %expect

// Every form of operator new and delete is the allocator.
#include "Inputs/sides.h"
#include <new>

struct alignas(64) Wide {
  int value;
};

// CHECK-DAG: {{.*}}other_forms{{.*}}: plausible
extern "C" TWINCALL_DIFF int *other_forms(int *previous) {
  Wide *wide = OLD_NEW(new Wide[2](), new (std::nothrow) Wide());
  int value = wide->value + (previous ? *previous + 1 : 0) + int(size_t(wide) % 64);
  OLD_NEW(delete[] wide, delete wide);
  delete previous;
  return OLD_NEW(new int(value), new (std::nothrow) int(value));
}

// CHECK-DAG: {{.*}}loses_block{{.*}}: diverged; leak{{.*}}
extern "C" TWINCALL_DIFF long loses_block(int count) {
  char *volatile text = new char[count]();
  long length = long(strlen(text));
  OLD_NEW(delete[] text, (void)0);
  return length;
}

int main() {
  printf("%d\n", *other_forms(other_forms(nullptr)));
  printf("%ld\n", loses_block(9));
}
