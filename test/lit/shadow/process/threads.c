// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// No other thread ever sees a value that was rolled back.
#include <pthread.h>
#include <stdatomic.h>
#include <story.h>

enum { THREADS = 4, CALLS = 2000 };
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
unsigned char neighbours[THREADS];
long locked_count;
atomic_long atomic_count;
pthread_barrier_t barrier;

// CHECK-DAG: own_byte: plausible
TWINCALL_DIFF void own_byte(unsigned char *byte) {
  *byte += IS_OLD ? 1 : 257;
}

// CHECK-DAG: in_every_thread: diverged: return result: 1 => 2
TWINCALL_DIFF int in_every_thread(void) {
  return IS_OLD ? 1 : 2;
}

// CHECK-DAG: locks: inconclusive: {{.*}}other running threads
TWINCALL_DIFF void locks(void) {
  pthread_mutex_lock(&lock);
  locked_count++;
  pthread_mutex_unlock(&lock);
}

// CHECK-DAG: atomic: inconclusive: {{.*}}other running threads
TWINCALL_DIFF void atomic(void) {
  atomic_count++;
}

// CHECK-DAG: under_callers_lock: plausible
TWINCALL_DIFF void under_callers_lock(void) {
  locked_count++;
}

// CHECK-DAG: old_crashes: 4 of 8 compared, 4 fixed: plausible
TWINCALL_DIFF void old_crashes(bool bad) {
  if (IS_OLD && bad)
    *OPAQUE((int *)NULL) = 1;
}

static void *work(void *byte) {
  for (int i = 0; i < CALLS; i++) {
    own_byte(byte), in_every_thread(), locks(), atomic();
    pthread_mutex_lock(&lock);
    under_callers_lock();
    pthread_mutex_unlock(&lock);
  }
  old_crashes(true), old_crashes(false);
  return NULL;
}

static void *count(void *unused) {
  locked_count++;
  return NULL;
}

// CHECK-DAG: starts_thread: inconclusive: {{.*}}pthread_create
TWINCALL_DIFF void starts_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, count, NULL);
  pthread_join(thread, NULL);
}

// CHECK-DAG: after_join: diverged: state locked_count
TWINCALL_DIFF void after_join(void) {
  pthread_mutex_lock(&lock);
  locked_count += IS_OLD ? 1 : 2;
  atomic_count++;
  pthread_mutex_unlock(&lock);
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, 32 << 10);
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], &small_stack, work, &neighbours[i]);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  after_join(), starts_thread();
  printf("%ld %ld %d %d\n", locked_count, atomic_count, neighbours[0], neighbours[THREADS - 1]);
}
