// No function here may be proved. Most look the same to an optimizer, or to a careless prover.
// RUN: %prove %s %t > %t.out
// RUN: grep -oP '\bdiffers_\w+(?=\()' %s | sort -u > %t.expected
// RUN: grep -oP '^differs_\w+' %t.out | sort -u | diff %t.expected -
// RUN: FileCheck %s < %t.out
#include <assert.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct pair {
  int first, second;
};
int outside(int);
void fill(int *);
void lock(void), unlock(void);
int shared;
volatile int port;
atomic_int flag;

// CHECK-DAG: differs_by_overflow: it may have new undefined behaviour (overflow)
int differs_by_overflow(int a, int b) {
  return V(a, a + b - b);
}
int differs_by_midpoint(int low, int high) {
  return V((int)(((long)low + high) / 2), (low + high) / 2);
}
int differs_by_signed_shift(int x) {
  return V(x * 2, x << 1);
}
unsigned differs_by_wide_shift(unsigned x, unsigned n) {
  return V(n < 32 ? x << n : 0, x << n);
}
int differs_by_rounding(int x) {
  return V(x / 2, x >> 1);
}
int differs_by_dead_division(int a, int b) {
  V((void)0, (void)(a / b));
  return a;
}
int differs_by_kind_of_fault(int a) {
  return V((a + 1) * 0, 1 / (a != 0x7fffffff) * 0);
}
int differs_by_dead_read(const char *text, int n) {
  return V(n > 0 && *text, *text && n > 0);
}
// CHECK-DAG: differs_by_wider_read: it may read other memory
int differs_by_wider_read(const char *text) {
  short both = 0;
  memcpy(&both, text, V(1, 2));
  return both & 0xff;
}
// CHECK-DAG: differs_by_idle_write: it may write other memory
void differs_by_idle_write(char *text) {
  if (V(*text, *text || 1))
    *text = 0;
}
void differs_by_aliasing(int *a, int *b) {
  V((*a = 1, *b = 2), (*b = 2, *a = 1));
}
int differs_by_reload(int *a, int *b) {
  int before = *a;
  *b = 0;
  return V(*a, before);
}
void differs_by_overlap(char *to, const char *from) {
  V(memmove, memcpy)(to, from, 8);
}
// CHECK-DAG: differs_by_punning: it may read other memory
int differs_by_punning(const float *number) {
  float value = *number;
  int bits;
  V(memcpy(&bits, &value, 4), bits = *(const int *)number);
  return bits;
}
int differs_by_restrict(int *V(, restrict) a, int *b) {
  return V(*a + *b, *b + *a);
}
double differs_by_association(double a, double b, double c) {
  return V((a + b) + c, a + (b + c));
}
int differs_by_nan(double a, double b) {
  return V(a < b, !(a >= b));
}
double differs_by_signed_zero(double a) {
  return V(a, a + 0.0);
}
long double differs_by_last_bit(long double a) {
  return a * V(1.0L, -1.0L);
}
void differs_by_volatile(void) {
  V((port = 1, port = 1), port = 1);
}
int differs_by_ordering(void) {
  return atomic_load_explicit(&flag, V(memory_order_acquire, memory_order_relaxed));
}
void differs_by_lock(void) {
  V((lock(), shared = 1, unlock()), (lock(), unlock(), shared = 1));
}
int differs_by_order_of_calls(void) {
  return V((outside(1), outside(2)), (outside(2), outside(1))) * 0;
}
int differs_by_stale_value(void) {
  int before = shared;
  outside(0);
  return V(shared, before);
}
int differs_by_hang(unsigned n) {
  for (unsigned i = 0; V(i < n, i <= n); i++)
    ;
  return 0;
}
unsigned differs_on_a_late_trip(unsigned n) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n; i++)
    sum += V(i, i & 0xfffff);
  return sum;
}
unsigned differs_by_swapping(unsigned n) {
  unsigned a = 0, b = 0, c = 0;
  while (outside(0))
    a = b, b = c, c = V(n, c);
  return a;
}
int differs_by_unset_local(int x) {
  int result V(= 5, );
  if (x)
    result = 5;
  return result;
}
int differs_by_unset_in_loop(void) {
  int sum = 0;
  while (outside(0)) {
    int step V(= 1, );
    if (!sum)
      step = 1;
    sum |= step;
  }
  return sum;
}
int differs_by_buffer_size(int n) {
  int items[V(8, 4)];
  fill(items);
  return items[n & 7];
}
int differs_by_index_of_local(int n) {
  int items[2] = {1, 1};
  return V(1, items[n & 3]);
}
int differs_by_scope(void) {
#ifdef OLD
  int value;
  int *at = &value;
  fill(at);
#else
  int *at;
  {
    int value;
    at = &value;
    fill(at);
  }
#endif
  return *at;
}
void differs_by_assertion(int x) {
  assert(V(x >= 0, x > 0));
}
int differs_by_unreachable(int x) {
  if (x == 12345)
    V((void)0, __builtin_unreachable());
  return 0;
}
int differs_by_assumption(int x) {
  V((void)0, __builtin_assume(x != 7));
  return x;
}
const char *differs_by_literal(void) {
  return V("ab\0c", "ab\0d");
}
void differs_by_leak(void) {
  void *block = malloc(1);
  V(free(block), (void)block);
}
int differs_by_assembly(int x) {
  __asm__(V("incl %0", "decl %0") : "+r"(x));
  return x;
}
int differs_by_jump(jmp_buf *place) {
  V(volatile, ) int step = 0;
  if (setjmp(*place))
    return step;
  step = 1;
  return outside(0);
}
V(int, unsigned) differs_by_sign(int x) {
  return V(x + 0, x);
}
#ifdef OLD
int differs_by_names(int from, int to) {
  return from < to;
}
#else
int differs_by_names(int to, int from) {
  return from > to;
}
#endif

static int helper(int x) {
  return V(x < 4, x < 3);
}
int same_for_one_caller(int x) {
  return helper(x & 6);
}
int differs_through_helper(int x) {
  return helper(x);
}

static int differs_as_callback(int x) {
  return V(x < 4, x < 3);
}
int (*hand_out(void))(int) {
  return differs_as_callback(0) ? differs_as_callback : NULL;
}

int differs_in_cycle(int n);
int differs_by_partner(int n) {
  return V(n > 0, n >= 1) ? differs_in_cycle(n - 1) : 0;
}
int differs_in_cycle(int n) {
  return n ? differs_by_partner(n - 1) : V(1, 2);
}

static const int limits[] = {1, V(2, 3)};
int differs_by_table(int i) {
  return limits[i & 1];
}
static int counter = V(0, 1);
int differs_by_first_value(void) {
  return V(counter++, (counter += 1) - 1);
}
static void differs_at_exit(void) __attribute__((destructor));
static void differs_at_exit(void) {
  outside(V(shared, 0));
}
void calls_the_destructor(void) {
  shared = 0;
  differs_at_exit();
}
