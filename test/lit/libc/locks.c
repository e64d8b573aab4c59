// RUN: %twin %opt -pthread %s -o %t && %outcomes %t | %expect

// With one thread, a lock that is taken and released is no difference; one that is left held is.
#include "Inputs/sides.h"
#include <pthread.h>
#include <threads.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spinlock;
static mtx_t standard;
static int counter;

static void count_locked(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&recursive);
  pthread_mutex_lock(&recursive);
  pthread_rwlock_wrlock(&rwlock);
  pthread_spin_lock(&spinlock);
  mtx_lock(&standard);
  counter++;
  pthread_cond_broadcast(&changed);
  mtx_unlock(&standard);
  pthread_spin_unlock(&spinlock);
  pthread_rwlock_unlock(&rwlock);
  pthread_mutex_unlock(&recursive);
  pthread_mutex_unlock(&recursive);
  pthread_mutex_unlock(&mutex);
}

// CHECK-DAG: adds_locks: plausible
TWINCALL_DIFF static void adds_locks(void) {
  OLD_NEW(counter++, count_locked());
}

// CHECK-DAG: only_reads: plausible
TWINCALL_DIFF static int only_reads(void) {
  OLD_NEW(pthread_rwlock_wrlock, pthread_rwlock_rdlock)(&rwlock);
  int value = counter;
  pthread_rwlock_unlock(&rwlock);
  return value;
}

// CHECK-DAG: leaves_locked: diverged; state {{.*}}mutex{{.*}}
TWINCALL_DIFF static void leaves_locked(void) {
  pthread_mutex_lock(&mutex);
  OLD_NEW(pthread_mutex_unlock(&mutex), (void)0);
}

// The old side deadlocks when the caller holds the lock.
// CHECK-DAG: stops_deadlocking: plausible
TWINCALL_DIFF static void stops_deadlocking(void) {
  if (OLD_NEW(pthread_mutex_lock, pthread_mutex_trylock)(&mutex) == 0)
    pthread_mutex_unlock(&mutex);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;

static void make_key(void) {
  OLD_NEW(counter += 10, counter = counter + 5 + 5);
  pthread_key_create(&key, NULL);
}

// CHECK-DAG: keeps_per_thread: plausible
TWINCALL_DIFF static long keeps_per_thread(void) {
  pthread_once(&once, make_key);
  pthread_setspecific(key, (char *)pthread_getspecific(key) + 1);
  return (long)pthread_getspecific(key);
}

// CHECK-DAG: forgets_to_clear: diverged; state pthread_getspecific()
TWINCALL_DIFF static void forgets_to_clear(void) {
  OLD_NEW(pthread_setspecific(key, NULL), (void)0);
}

int main(void) {
  pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
  mtx_init(&standard, mtx_plain);
  for (int i = 0; i < 2; i++) {
    adds_locks();
    printf("%d\n", only_reads());
    printf("%ld\n", keeps_per_thread());
    count_locked();
  }
  stops_deadlocking();
  leaves_locked();
  stops_deadlocking();
  forgets_to_clear();
  printf("%d %d\n", counter, pthread_mutex_trylock(&mutex));
}
