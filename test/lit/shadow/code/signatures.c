// RUN: %twin %opt -w %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Arguments reach both sides, and results come back, whatever the ABI does with them.
// Each function is called once with `bug` false, and once with it true.
#include <complex.h>
#include <stdarg.h>
#include <story.h>

#define SLIP (!IS_OLD && bug)
typedef float vector __attribute__((vector_size(16)));
struct tiny {
  char a, b, c;
};
struct mixed {
  double real;
  int whole;
};
struct floats {
  float x, y, z;
};
struct large {
  long words[40];
};
struct __attribute__((packed)) packed {
  char tag;
  long value;
};
struct empty {};
union number {
  long whole;
  double real;
};

// CHECK-DAG: extended: diverged: return result: 1.5 {{.*}} => 2.5
TWINCALL_DIFF long double extended(long double x, bool bug) {
  return x + SLIP;
}

// CHECK-DAG: wide: diverged: return result
TWINCALL_DIFF __int128 wide(int a, int b, int c, int d, int e, __int128 x, bool bug) {
  return x + a + b + c + d + e + ((__int128)SLIP << 100);
}

// CHECK-DAG: quadruple: diverged: return
TWINCALL_DIFF __float128 quadruple(__float128 x, bool bug) {
  return x + SLIP;
}

// CHECK-DAG: odd_width: diverged: return result
TWINCALL_DIFF _BitInt(37) odd_width(_BitInt(37) x, bool bug) {
  return x + SLIP;
}

// CHECK-DAG: small_complex: diverged: return
TWINCALL_DIFF float complex small_complex(float complex z, bool bug) {
  return z + SLIP * I;
}

// CHECK-DAG: large_complex: diverged: return
TWINCALL_DIFF long double complex large_complex(long double complex z, bool bug) {
  return z + SLIP * I;
}

// CHECK-DAG: truth: diverged: return result: true => false
TWINCALL_DIFF bool truth(signed char c, unsigned short s, bool bug) {
  return c < 0 && s > 60000 && !SLIP;
}

// CHECK-DAG: lanes: diverged: return result[3]
TWINCALL_DIFF vector lanes(vector v, bool bug) {
  v[3] += SLIP;
  return v;
}

// CHECK-DAG: three_bytes: diverged: return result.c: 'c' => 'd'
TWINCALL_DIFF struct tiny three_bytes(struct tiny t, bool bug) {
  t.c += SLIP;
  return t;
}

// CHECK-DAG: two_classes: diverged: return result.whole: 3 => 4
TWINCALL_DIFF struct mixed two_classes(struct empty e, struct mixed m, bool bug) {
  m.whole += 1 + SLIP;
  return m;
}

// CHECK-DAG: three_floats: diverged: return result.z
TWINCALL_DIFF struct floats three_floats(struct floats f, bool bug) {
  f.z += SLIP;
  return f;
}

// CHECK-DAG: in_memory: diverged: return result.words[39]: 1 => 2
TWINCALL_DIFF struct large in_memory(struct large l, bool bug) {
  l.words[39] += 1 + SLIP;
  return l;
}

// CHECK-DAG: unaligned: diverged: return result.value: 2 => 3
TWINCALL_DIFF struct packed unaligned(struct packed p, bool bug) {
  p.value += SLIP;
  return p;
}

// CHECK-DAG: either: diverged: return
TWINCALL_DIFF union number either(union number n, bool bug) {
  n.whole += SLIP;
  return n;
}

static double sum(int count, va_list arguments) {
  double total = 0;
  while (count-- > 0) {
    total += va_arg(arguments, int);
    total += va_arg(arguments, double);
  }
  return total;
}

// CHECK-DAG: variadic: diverged: return result: 105 {{.*}} => 106
TWINCALL_DIFF double variadic(bool bug, int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  double total = sum(count, arguments);
  va_end(arguments);
  return total + SLIP;
}

// CHECK-DAG: given_list: plausible
TWINCALL_DIFF double given_list(va_list arguments) {
  return sum(2, arguments);
}

static double make_list(int unused, ...) {
  va_list arguments;
  va_start(arguments, unused);
  return given_list(arguments);
}

// CHECK-DAG: old_style: diverged: return result: 3 => 4
TWINCALL_DIFF int old_style(c, f, bug)
char c;
float f;
int bug;
{
  return c + (int)f + SLIP;
}

// CHECK-DAG: other_convention: diverged: return result: 15 => 16
TWINCALL_DIFF __attribute__((ms_abi)) long other_convention(long a, double b, struct mixed m,
                                                            long c, bool bug) {
  return a + b + m.whole + c + SLIP;
}

int main(void) {
  for (int bug = 0; bug < 2; bug++) {
    printf("%Lf %ld ", extended(1.5, bug),
           (long)(wide(1, 2, 3, 4, 5, (__int128)7 << 64, bug) >> 64));
    printf("%f %ld ", (double)quadruple(2, bug), (long)odd_width(-3, bug));
    printf("%f %Lf ", cimagf(small_complex(2 * I, bug)), cimagl(large_complex(3 * I, bug)));
    printf("%d %f ", truth(-1, 65000, bug), lanes((vector){1, 2, 3, 4}, bug)[3]);
    printf("%c ", three_bytes((struct tiny){'a', 'b', 'c'}, bug).c);
    printf("%d ", two_classes((struct empty){}, (struct mixed){1, 2}, bug).whole);
    printf("%f ", three_floats((struct floats){1, 2, 3}, bug).z);
    printf("%ld ", in_memory((struct large){0}, bug).words[39]);
    printf("%ld %ld ", unaligned((struct packed){1, 2}, bug).value,
           either((union number){5}, bug).whole);
    printf("%f ", variadic(bug, 10, 1, 5., 2, 5., 3, 5., 4, 5., 5, 5., 6, 5., 7, 5., 8, 5., 9, 5.,
                           10, 5.));
    printf("%f %d ", make_list(0, 1, 2., 3, 4.), old_style(1, 2., bug));
    printf("%ld\n", other_convention(1, 2, (struct mixed){0, 4}, 8, bug));
  }
}
