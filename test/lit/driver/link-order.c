// The link flags work before the objects as well as after them, even under --as-needed.
//
// RUN: rm -rf %t.base
// RUN: env TWINCALL_RECORD=%t.base %cc %cflags -c %s -o %t.o
// RUN: env TWINCALL_BASE=%t.base %cc %cflags -c %s -o %t.o
// RUN: %cc -Wl,--as-needed %ldflags %t.o -o %t && %t
// RUN: %cc -Wl,--as-needed %t.o %ldflags -o %t && %t
//
// Build systems pass the compile flags to the link as well.
// RUN: %cc -Werror %cflags %t.o %ldflags -o %t && %t

#include <math.h>
#include <twincall.h>

TWINCALL_DIFF double wave(double x) {
  return cos(x);
}

int main(void) {
  return wave(0) != 1;
}
