/* Locks on files. No other process holds one in a side that runs apart. */
#include "libc/apart.h"

static const char *lock_name(bool is_shared, bool is_exclusive) {
  if (is_shared || is_exclusive)
    return is_shared ? "shared lock" : "exclusive lock";
  return "unlock";
}

void tc_release_file_lock(struct tc_handle *handle) {
  struct tc_handle_state *state = tc_state(handle);
  tc_contents(state->file)->shared_locks -= state->lock == LOCK_SH;
  tc_contents(state->file)->exclusive_locks -= state->lock == LOCK_EX;
  state->lock = 0;
}

/* Two openings of a file contend even within one process. Returns an errno or 0. */
static int lock_apart(struct tc_handle *handle, int operation) {
  struct tc_handle_state *state = tc_state(handle);
  struct tc_contents *contents = tc_contents(state->file);
  int request = operation & ~LOCK_NB;
  if (request != LOCK_UN && !tc_can_read(state) && !tc_can_write(state))
    return EBADF;
  tc_release_file_lock(handle);
  if (request == LOCK_UN)
    return 0;
  if (contents->exclusive_locks > 0 || (request == LOCK_EX && contents->shared_locks > 0)) {
    if (!(operation & LOCK_NB))
      tc_fault("waits for a lock on a file that it holds itself");
    return EWOULDBLOCK;
  }
  state->lock = request;
  ++*(request == LOCK_SH ? &contents->shared_locks : &contents->exclusive_locks);
  return 0;
}

int tc_model_flock(int descriptor, int operation) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "flock");
  if (!handle)
    return flock(descriptor, operation);
  int request = operation & ~LOCK_NB;
  if (tc_replaying() && request != LOCK_SH && request != LOCK_EX && request != LOCK_UN)
    return tc_fail(EINVAL);
  struct tc_file *file = tc_state(handle)->file;
  struct tc_question question = {.source = __func__, .subject = file, .details = {operation}};
  int result = TC_REQUEST(&question, flock(descriptor, operation),
                          tc_runs_apart() ? lock_apart(handle, operation) : 0);
  if (result == 0)
    tc_note_operation(file, "flock: %s", lock_name(operation & LOCK_SH, operation & LOCK_EX));
  return result;
}

/* The errno for a request that is malformed, or 0. */
static int predict_lock(struct tc_handle *handle, int command, const struct flock *lock) {
  const struct tc_handle_state *state = tc_state(handle);
  bool is_lock = lock->l_type == F_RDLCK || lock->l_type == F_WRLCK;
  if (!is_lock && (lock->l_type != F_UNLCK || command == F_GETLK))
    return EINVAL;
  if (lock->l_whence != SEEK_SET && lock->l_whence != SEEK_CUR && lock->l_whence != SEEK_END)
    return EINVAL;
  off_t start = lock->l_whence == SEEK_END ? tc_contents(state->file)->size : 0;
  if (lock->l_whence == SEEK_CUR)
    start = state->position;
  if (__builtin_add_overflow(start, lock->l_start, &start))
    return EOVERFLOW;
  if (start < 0 || (lock->l_len < 0 && start + lock->l_len < 0))
    return EINVAL;
  bool is_allowed = lock->l_type == F_RDLCK ? tc_can_read(state) : tc_can_write(state);
  return command == F_GETLK || !is_lock || is_allowed ? 0 : EBADF;
}

static struct tc_question lock_question(struct tc_handle *handle, int command,
                                        const struct flock *lock) {
  static const char source;
  tc_will_read(lock, sizeof *lock);
  int64_t how = (int64_t)command << 32 | (uint16_t)lock->l_type << 8 | (uint8_t)lock->l_whence;
  return (struct tc_question){&source, tc_state(handle)->file, {how, lock->l_start, lock->l_len}};
}

static int get_lock(struct tc_handle *handle, struct flock *lock) {
  struct tc_question question = lock_question(handle, F_GETLK, lock);
  struct {
    struct flock lock;
    int error;
  } answer = {*lock, 0};
  if (tc_runs_apart()) {
    answer.error = predict_lock(handle, F_GETLK, lock);
    answer.lock.l_type = F_UNLCK;
  } else if (!tc_recall(&question, &answer, sizeof answer)) {
    answer.error = fcntl(tc_descriptor_to_ask(handle), F_GETLK, &answer.lock) == 0 ? 0 : errno;
    tc_remember(&question, &answer, sizeof answer);
  }
  if (answer.error)
    return tc_fail(answer.error);
  if (answer.lock.l_type == F_UNLCK)
    tc_deliver(&lock->l_type, &answer.lock.l_type, sizeof lock->l_type);
  else
    tc_deliver(lock, &answer.lock, sizeof *lock);
  return 0;
}

static int set_lock(struct tc_handle *handle, int command, const struct flock *lock) {
  struct tc_question question = lock_question(handle, command, lock);
  int result = TC_REQUEST(&question, fcntl(tc_state(handle)->descriptor, command, lock),
                          tc_runs_apart() ? predict_lock(handle, command, lock) : 0);
  if (result == 0)
    tc_note_operation(tc_state(handle)->file, "fcntl: %s, whence %d, start %jd, length %jd",
                      lock_name(lock->l_type == F_RDLCK, lock->l_type == F_WRLCK), lock->l_whence,
                      (intmax_t)lock->l_start, (intmax_t)lock->l_len);
  return result;
}

int tc_lock_record(struct tc_handle *handle, int command, struct flock *lock) {
  return command == F_GETLK ? get_lock(handle, lock) : set_lock(handle, command, lock);
}
