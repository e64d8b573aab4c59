// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// The less usual ways of C, inside a compared call.
#include <alloca.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <story.h>

int total;

// CHECK-DAG: computed_goto: diverged: return result: 4 => 6
TWINCALL_DIFF int computed_goto(const char *code) {
  static void *labels[] = {&&stop, &&add, &&multiply};
  int value = 0;
  goto *labels[*code++];
add:
  value++;
  goto *labels[*code++];
multiply:
  value *= IS_OLD ? 2 : 3;
  goto *labels[*code++];
stop:
  return value;
}

// CHECK-DAG: stack_arrays: plausible
TWINCALL_DIFF void stack_arrays(int count) {
  int array[count], *numbers = IS_OLD ? array : alloca(count * sizeof(int));
  for (int i = 0; i < count; i++)
    numbers[i] = i;
  total += OPAQUE(numbers)[count - 1];
}

// CHECK-DAG: register_asm: diverged: return result: 6 => 7
TWINCALL_DIFF int register_asm(int x) {
  __asm__("addl %1, %0" : "+r"(x) : "i"(IS_OLD ? 1 : 2));
  return x;
}

// CHECK-DAG: compiler_barrier: plausible
TWINCALL_DIFF void compiler_barrier(void) {
  total++;
  __asm__ volatile("" ::: "memory");
}

// CHECK-DAG: memory_asm: {{plausible|inconclusive}}
TWINCALL_DIFF void memory_asm(void) {
  __asm__("incl %0" : "+m"(total));
}

// CHECK-DAG: hidden_write: inconclusive: {{.*}}assembly
TWINCALL_DIFF void hidden_write(int *place) {
  __asm__ volatile("incl (%0)" : : "r"(place) : "memory");
}

static jmp_buf recovery;
static void fail(int code) {
  total++;
  longjmp(recovery, code);
}

// CHECK-DAG: inner_jump: plausible
TWINCALL_DIFF int inner_jump(void) {
  if (IS_OLD)
    return total++, 1;
  if (setjmp(recovery))
    return 1;
  fail(1);
  return 0;
}

// CHECK-DAG: after_inner_jump: diverged: return result: 1 => 2
TWINCALL_DIFF int after_inner_jump(void) {
  switch (setjmp(recovery)) {
  case 0:
    fail(IS_OLD ? 1 : 2);
  case 1:
    return 1;
  }
  return 2;
}

atomic_int references;
// CHECK-DAG: atomics: diverged: state references: 3 => 4
TWINCALL_DIFF void atomics(void) {
  references++;
  atomic_compare_exchange_strong(&references, &(int){1}, IS_OLD ? 3 : 4);
}

static void release(char **text) {
  free(*text);
}
// CHECK-DAG: cleanup: plausible
TWINCALL_DIFF int cleanup(void) {
  __attribute__((cleanup(release))) char *text = strdup("abc");
  return strlen(text);
}

// CHECK-DAG: tail_call: plausible
TWINCALL_DIFF long tail_call(long n, long sum) {
  if (n == 0)
    return sum;
  __attribute__((musttail)) return tail_call(n - 1, sum + n);
}

static int inner(int x) {
  return x + (IS_OLD ? 1 : 2);
}
int alias_of_inner(int) __attribute__((alias("inner")));
// CHECK-DAG: through_alias: diverged: return result: 2 => 3
TWINCALL_DIFF int through_alias(void) {
  return alias_of_inner(1);
}

int counter;
extern int alias_of_counter __attribute__((alias("counter")));
// CHECK-DAG: variable_alias: diverged: state counter: 1 => 2
TWINCALL_DIFF void variable_alias(void) {
  alias_of_counter += IS_OLD ? 1 : 2;
}

void absent(void) __attribute__((weak));
// CHECK-DAG: weak_reference: plausible
TWINCALL_DIFF int weak_reference(void) {
  if (absent)
    absent();
  return !absent;
}

// CHECK-DAG: forced_inline: diverged: return result: 1 => 2
TWINCALL_DIFF __attribute__((always_inline)) static inline int forced_inline(void) {
  return IS_OLD ? 1 : 2;
}

// CHECK-DAG: claims_const: diverged: return result: 1 => 2
TWINCALL_DIFF __attribute__((const)) int claims_const(int x) {
  return x + !IS_OLD;
}

// CHECK-DAG: own_name: plausible
TWINCALL_DIFF const char *own_name(void) {
  return __func__;
}

// CHECK-DAG: before_main: diverged: state total: 1 => 2
TWINCALL_DIFF __attribute__((constructor)) static void before_main(void) {
  total = IS_OLD ? 1 : 2;
}

// CHECK-DAG: after_main: diverged: state counter: 1 => 2
TWINCALL_DIFF __attribute__((destructor)) static void after_main(void) {
  counter = IS_OLD ? 1 : 2;
}

int main(void) {
  printf("%d %d\n", computed_goto("\1\1\2"), register_asm(5));
  stack_arrays(1000), compiler_barrier(), memory_asm(), hidden_write(&total);
  printf("%d %d %d %ld\n", inner_jump(), after_inner_jump(), cleanup(), tail_call(1000000, 0));
  atomics(), variable_alias();
  printf("%d %d %d %d\n", through_alias(), weak_reference(), forced_inline(), claims_const(1));
  printf("%s %d %d %d\n", own_name(), total, references, counter);
}
