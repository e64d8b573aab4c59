/* Locks in a process with one running thread. A lock is then plain memory: both sides run the real
 * function on it, and one that is left held shows in its bytes. */
#include "record.h"

/* Locking with a deadline that has passed tells a deadlock from the errors of a checked lock. */
static const struct timespec long_ago;

static void will_change(const char *function, const volatile void *lock, size_t size) {
  tc_synchronise(function);
  tc_will_write((void *)lock, size);
}

static void note_deadlock(void) {
  tc_fault("deadlock: waits for a lock that no running thread can release");
}

static void will_change_mutex(const char *function, pthread_mutex_t *mutex) {
  enum { ROBUST = 16, INHERITS_PRIORITY = 32, PROTECTS_PRIORITY = 64, SHARED = 128, GONE = -1 };
  will_change(function, mutex, sizeof *mutex);
  int kind = tc_mode() == TC_IDLE ? 0 : mutex->__data.__kind;
  if (kind != GONE && (kind & (ROBUST | INHERITS_PRIORITY | PROTECTS_PRIORITY | SHARED)))
    tc_give_up("calls %s on a mutex that the kernel or another process knows of", function);
}

int tc_model_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
  tc_will_write(mutex, sizeof *mutex);
  return pthread_mutex_init(mutex, attributes);
}

int tc_model_pthread_mutex_destroy(pthread_mutex_t *mutex) {
  tc_will_write(mutex, sizeof *mutex);
  return pthread_mutex_destroy(mutex);
}

int tc_model_pthread_mutex_lock(pthread_mutex_t *mutex) {
  will_change_mutex("pthread_mutex_lock", mutex);
  if (tc_mode() != TC_IDLE) {
    int error = pthread_mutex_timedlock(mutex, &long_ago);
    if (error != ETIMEDOUT)
      return error;
    note_deadlock();
  }
  return pthread_mutex_lock(mutex);
}

int tc_model_pthread_mutex_trylock(pthread_mutex_t *mutex) {
  will_change_mutex("pthread_mutex_trylock", mutex);
  return pthread_mutex_trylock(mutex);
}

int tc_model_pthread_mutex_unlock(pthread_mutex_t *mutex) {
  will_change_mutex("pthread_mutex_unlock", mutex);
  return pthread_mutex_unlock(mutex);
}

int tc_model_pthread_mutexattr_init(pthread_mutexattr_t *attributes) {
  tc_will_write(attributes, sizeof *attributes);
  return pthread_mutexattr_init(attributes);
}

int tc_model_pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
  tc_will_write(attributes, sizeof *attributes);
  return pthread_mutexattr_settype(attributes, type);
}

int tc_model_mtx_init(mtx_t *mutex, int type) {
  tc_will_write(mutex, sizeof *mutex);
  return mtx_init(mutex, type);
}

void tc_model_mtx_destroy(mtx_t *mutex) {
  tc_will_write(mutex, sizeof *mutex);
  mtx_destroy(mutex);
}

int tc_model_mtx_lock(mtx_t *mutex) {
  will_change_mutex("mtx_lock", (pthread_mutex_t *)mutex);
  if (tc_mode() != TC_IDLE) {
    int result = mtx_timedlock(mutex, &long_ago);
    if (result != thrd_timedout)
      return result;
    note_deadlock();
  }
  return mtx_lock(mutex);
}

#define CHANGES_LOCK(name, type)                                                                   \
  int tc_model_##name(type *lock) {                                                                \
    will_change(#name, lock, sizeof *lock);                                                        \
    return name(lock);                                                                             \
  }

CHANGES_LOCK(mtx_trylock, mtx_t)
CHANGES_LOCK(mtx_unlock, mtx_t)
CHANGES_LOCK(pthread_spin_trylock, pthread_spinlock_t)
CHANGES_LOCK(pthread_spin_unlock, pthread_spinlock_t)
CHANGES_LOCK(pthread_cond_destroy, pthread_cond_t)

int tc_model_pthread_spin_init(pthread_spinlock_t *lock, int is_shared) {
  tc_will_write((void *)lock, sizeof *lock);
  return pthread_spin_init(lock, is_shared);
}

int tc_model_pthread_spin_lock(pthread_spinlock_t *lock) {
  will_change("pthread_spin_lock", lock, sizeof *lock);
  if (tc_mode() != TC_IDLE) {
    if (pthread_spin_trylock(lock) == 0)
      return 0;
    note_deadlock();
  }
  return pthread_spin_lock(lock);
}

/* A free read-write lock remembers whether a writer had it last. That is of no consequence, so when
 * it comes free it gets back the bytes that it had when it was first seen free. */
struct free_rwlock {
  bool is_saved;
  pthread_rwlock_t bytes;
};

static const struct tc_entry_kind free_rwlock_kind = {.size = sizeof(struct free_rwlock)};

static void settle_rwlock(pthread_rwlock_t *lock) {
  enum { WRITE_PHASE = 1 };
  if (tc_mode() == TC_IDLE || (lock->__data.__readers & ~(unsigned)WRITE_PHASE) != 0)
    return;
  struct {
    const void *address;
    uintptr_t flags;
  } key = {lock, lock->__data.__flags};
  struct free_rwlock *saved = tc_entry(&free_rwlock_kind, &key, sizeof key);
  if (!saved)
    return;
  if (!saved->is_saved)
    *saved = (struct free_rwlock){true, *lock};
  *lock = saved->bytes;
}

static void will_change_rwlock(const char *function, pthread_rwlock_t *lock) {
  will_change(function, lock, sizeof *lock);
  if (tc_mode() != TC_IDLE && lock->__data.__shared)
    tc_give_up("calls %s on a lock that is shared between processes", function);
  settle_rwlock(lock);
}

int tc_model_pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
  tc_will_write(lock, sizeof *lock);
  return pthread_rwlock_init(lock, attributes);
}

#define TAKES_RWLOCK(how)                                                                          \
  int tc_model_pthread_rwlock_try##how(pthread_rwlock_t *lock) {                                   \
    will_change_rwlock("pthread_rwlock_try" #how, lock);                                           \
    return pthread_rwlock_try##how(lock);                                                          \
  }                                                                                                \
                                                                                                   \
  int tc_model_pthread_rwlock_##how(pthread_rwlock_t *lock) {                                      \
    will_change_rwlock("pthread_rwlock_" #how, lock);                                              \
    if (tc_mode() != TC_IDLE) {                                                                    \
      int error = pthread_rwlock_timed##how(lock, &long_ago);                                      \
      if (error != ETIMEDOUT)                                                                      \
        return error;                                                                              \
      note_deadlock();                                                                             \
    }                                                                                              \
    return pthread_rwlock_##how(lock);                                                             \
  }

TAKES_RWLOCK(rdlock)
TAKES_RWLOCK(wrlock)

int tc_model_pthread_rwlock_unlock(pthread_rwlock_t *lock) {
  will_change_rwlock("pthread_rwlock_unlock", lock);
  int error = pthread_rwlock_unlock(lock);
  settle_rwlock(lock);
  return error;
}

int tc_model_pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
  tc_will_write(condition, sizeof *condition);
  return pthread_cond_init(condition, attributes);
}

/* With one thread nobody waits, and a signal changes nothing. */
static void will_signal(const char *function, const pthread_cond_t *condition) {
  enum { SHARED = 1 };
  tc_synchronise(function);
  tc_will_read(condition, sizeof *condition);
  if (tc_mode() != TC_IDLE && (condition->__data.__wrefs & SHARED))
    tc_give_up("calls %s on a condition that is shared between processes", function);
}

int tc_model_pthread_cond_signal(pthread_cond_t *condition) {
  will_signal("pthread_cond_signal", condition);
  return pthread_cond_signal(condition);
}

int tc_model_pthread_cond_broadcast(pthread_cond_t *condition) {
  will_signal("pthread_cond_broadcast", condition);
  return pthread_cond_broadcast(condition);
}

/* A replay may be abandoned in the routine, so it stays out of the real function, which would leave
 * a cancellation handler behind. */
int tc_model_pthread_once(pthread_once_t *once, void (*routine)(void)) {
  enum { DONE = 2 };
  tc_will_read(once, sizeof *once);
  if (__atomic_load_n(once, __ATOMIC_ACQUIRE) == DONE)
    return 0;
  will_change("pthread_once", once, sizeof *once);
  routine = tc_callback(routine);
  if (!tc_replaying())
    return pthread_once(once, routine);
  routine();
  *once = DONE;
  return 0;
}

void tc_model_call_once(once_flag *once, void (*routine)(void)) {
  tc_model_pthread_once(&once->__data, routine);
}

/* A side that runs apart has keys of its own, numbered from 0, and sees none of the process's. */
static pthread_key_t *made_up_key_count(void) {
  static const struct tc_entry_kind kind = {.size = sizeof(pthread_key_t)};
  return tc_entry(&kind, NULL, 0);
}

static const void **made_up_value(pthread_key_t key) {
  static const struct tc_entry_kind kind = {.size = sizeof(void *)};
  return tc_entry(&kind, &key, sizeof key);
}

int tc_model_pthread_key_create(pthread_key_t *result, void (*destructor)(void *)) {
  struct tc_question question = {.source = __func__, .details = {(intptr_t)destructor}};
  struct {
    pthread_key_t key;
    int error;
  } answer = {0};
  if (tc_replaying_apart()) {
    answer.key = (*made_up_key_count())++;
  } else if (!tc_replaying()) {
    answer.error = pthread_key_create(&answer.key, destructor);
    tc_remember(&question, &answer, sizeof answer);
  } else if (!tc_recall(&question, &answer, sizeof answer) || tc_repeats(&question) > 0) {
    tc_give_up("calls pthread_key_create in a way that the new revision does not");
  }
  if (!answer.error)
    tc_deliver(result, &answer.key, sizeof answer.key);
  return answer.error;
}

/* This thread's value for one key, once a side has set it. */
struct specific {
  bool is_known;
  const void *values[TC_RUN_COUNT];
  int error; /* of the live side: a key that is not valid is so for both */
};

static void rewind_specific(void *entry) {
  struct specific *specific = entry;
  specific->values[TC_LAST_REPLAY] = specific->values[TC_AT_START];
}

static void compare_specific(void *entry, const struct tc_comparison *comparison) {
  const struct specific *specific = entry;
  if (specific->values[TC_LAST_REPLAY] == specific->values[TC_LIVE_RUN])
    return;
  const char *shown[TC_RUN_COUNT];
  for (int run = TC_LIVE_RUN; run <= TC_LAST_REPLAY; run++) {
    const void *value = specific->values[run];
    shown[run] = value ? "a new value" : "NULL";
    if (value == specific->values[TC_AT_START])
      shown[run] = "unchanged";
  }
  tc_report_state(comparison, "pthread_getspecific()", shown[TC_LAST_REPLAY], shown[TC_LIVE_RUN]);
}

static const struct tc_entry_kind specific_kind = {
    .size = sizeof(struct specific), .rewind = rewind_specific, .compare = compare_specific};

void *tc_model_pthread_getspecific(pthread_key_t key) {
  if (tc_replaying_apart())
    return (void *)*made_up_value(key);
  const struct specific *specific = tc_find_entry(&specific_kind, &key, sizeof key);
  return specific ? (void *)specific->values[tc_this_run()] : pthread_getspecific(key);
}

int tc_model_pthread_setspecific(pthread_key_t key, const void *value) {
  if (tc_replaying_apart()) {
    if (key >= *made_up_key_count())
      return EINVAL;
    *made_up_value(key) = value;
    return 0;
  }
  struct specific *specific = tc_entry(&specific_kind, &key, sizeof key);
  if (!specific)
    return pthread_setspecific(key, value);
  for (int run = 0; !specific->is_known && run < TC_RUN_COUNT; run++)
    specific->values[run] = pthread_getspecific(key);
  specific->is_known = true;
  const void *start = specific->values[TC_AT_START];
  const void *live = specific->values[TC_LIVE_RUN];
  if (tc_replaying() && value && live && value != live && value != start && live != start)
    tc_give_up("calls pthread_setspecific with an address that is not the same on both sides");
  if (!tc_replaying())
    specific->error = pthread_setspecific(key, value);
  int error = specific->error;
  if (!error)
    specific->values[tc_this_run()] = value;
  return error;
}
