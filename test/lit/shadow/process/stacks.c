// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Calls are compared on a coroutine's stack, and at any depth that the plain build reaches.
#include <story.h>
#include <ucontext.h>

ucontext_t scheduler, coroutine;
int steps;

// CHECK-DAG: on_coroutine: diverged: state *local: 1 => 2
TWINCALL_DIFF void on_coroutine(int *local) {
  *local += IS_OLD ? 1 : 2;
}

// CHECK-DAG: yields: inconclusive: {{.*}}swapcontext
TWINCALL_DIFF void yields(void) {
  steps++;
  swapcontext(&coroutine, &scheduler);
  steps++;
}

// CHECK-DAG: meanwhile: plausible
TWINCALL_DIFF void meanwhile(void) {
  steps++;
}

// CHECK-DAG: deep: plausible
TWINCALL_DIFF int deep(int levels) {
  return levels ? OPAQUE(deep(levels - 1)) + 1 : 0;
}

static void body(void) {
  on_coroutine(&(int){0}), yields();
}

int main(void) {
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
  coroutine.uc_link = &scheduler;
  makecontext(&coroutine, body, 0);
  swapcontext(&scheduler, &coroutine);
  meanwhile();
  swapcontext(&scheduler, &coroutine);
  printf("%d %d\n", steps, deep(50000));
}
