// The code is the same bit for bit, or can be proved so, but the bits mean something else.
// RUN: %prove %s %t -DENUM | FileCheck %s --check-prefix=REDEFINED
// RUN: %prove %s %t -DFIELDS | FileCheck %s --check-prefix=REDEFINED
// RUN: %prove %s %t -DRENAMED | FileCheck %s --check-prefix=PROVED
// REDEFINED: get: {{.*}} is defined in another way
// PROVED: {{^}}0 not proved
#if defined ENUM
enum colour { V(RED, BLUE), V(BLUE, RED) };
int get(void *colour) {
  return V(*(enum colour *)colour == RED, !*(enum colour *)colour);
}
#elif defined FIELDS
struct point {
  int V(x, y), V(y, x);
};
int get(void *point) {
  return V(((struct point *)point)->x + 0, ((struct point *)point)->y);
}
#else
struct point {
  int V(x, across), y;
};
int get(void *point) {
  return V(((struct point *)point)->x + 0, ((struct point *)point)->across);
}
#endif
