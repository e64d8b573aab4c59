// RUN: %cc -DLIBRARY -c %s -o %t.o
// RUN: %twin %s %t.o -o %t && %outcomes %t | %expect

// A function that only has the name of one of zlib's may do anything, and must run once.
#include <stdio.h>

unsigned crc32(const char *text);

#ifdef LIBRARY
unsigned crc32(const char *text) {
  return (unsigned)puts(text);
}
#else
#include "Inputs/sides.h"

// CHECK-DAG: sums: inconclusive; {{.*}}calls crc32, which twincall cannot see into
TWINCALL_DIFF static unsigned sums(void) {
  EDITED;
  return crc32("once");
}

int main(void) {
  return sums() == 0;
}
#endif
