/* System calls on open descriptors. */
#include "libc/apart.h"
#include "libc/failures.h"

#include <limits.h>

/* A regular file is read in full, so one byte more than is left is enough to meet its end. */
static size_t useful_size(struct tc_handle *handle, off_t offset, size_t size) {
  const struct tc_handle_state *state = tc_state(handle);
  enum { PIPE_CAPACITY = 64 << 10 };
  if (!state->file->is_regular)
    return tc_runs_apart() && !tc_is_made_up_device(state->file) ? tc_smaller(size, PIPE_CAPACITY)
                                                                 : size;
  off_t left =
      tc_contents(state->file)->size - (offset == TC_AT_POSITION ? state->position : offset);
  return tc_smaller(size, left > 0 ? (size_t)left + 1 : 1);
}

static ssize_t real_read(int descriptor, void *to, size_t size, off_t offset) {
  return offset == TC_AT_POSITION ? read(descriptor, to, size)
                                  : pread(descriptor, to, size, offset);
}

static struct tc_input read_live(struct tc_handle *handle, void *to, size_t size, off_t offset) {
  ssize_t result = real_read(tc_state(handle)->descriptor, to, size, offset);
  struct tc_input input = {0, result < 0 ? TC_READ_ERROR : TC_END_OF_FILE};
  if (result > 0)
    input = (struct tc_input){(size_t)result, (size_t)result < size ? TC_SHORT_READ : TC_SATISFIED};
  tc_note_input(handle, offset, to, input);
  return input;
}

static bool is_made_up_pipe(struct tc_handle *handle) {
  return handle->is_inherited && tc_runs_apart();
}

static void will_access_at(struct tc_handle *handle, off_t offset, bool is_writing) {
  struct tc_file *file = tc_state(handle)->file;
  if (offset == TC_AT_POSITION)
    tc_will_move(handle, TC_DESCRIPTOR, is_writing);
  else if (!file->is_regular && !tc_runs_apart())
    tc_refuse(handle, "where positions are not followed");
  else
    tc_require_flushed(file, NULL, handle->function);
}

static ssize_t read_at(int descriptor, void *to, size_t size, off_t offset, const char *function) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, function);
  if (handle && size == 0 && tc_replaying()) {
    if (!tc_can_read(tc_state(handle)))
      return tc_fail(EBADF);
    return S_ISDIR(tc_state(handle)->file->status.st_mode) ? tc_fail(EISDIR) : 0;
  }
  if (!handle || size == 0)
    return real_read(descriptor, to, size, offset);
  if (offset != TC_AT_POSITION && is_made_up_pipe(handle))
    return tc_fail(ESPIPE);
  will_access_at(handle, offset, false);
  size_t useful = useful_size(handle, offset, size);
  char *buffer = tc_workspace(useful);
  if (!buffer)
    return real_read(descriptor, to, size, offset);
  struct tc_input input = tc_replaying() ? tc_replay_input(handle, offset, buffer, useful,
                                                           TC_NO_DELIMITER, TC_DESCRIPTOR)
                                         : read_live(handle, buffer, useful, offset);
  if (input.end == TC_UNKNOWN)
    tc_refuse_unknown_input(handle);
  tc_deliver(to, buffer, input.size);
  if (input.size == useful && useful < size && !tc_replaying()) { /* the file has grown */
    off_t rest_offset = offset == TC_AT_POSITION ? offset : offset + (off_t)useful;
    ssize_t rest = real_read(descriptor, (char *)to + useful, size - useful, rest_offset);
    input.size += rest > 0 ? (size_t)rest : 0;
  }
  return input.end == TC_READ_ERROR ? -1 : (ssize_t)input.size;
}

static size_t size_after_shortfall(size_t size) {
  return size > 1 && tc_fails(TC_SHORTFALL, size) ? 1 : size;
}

ssize_t tc_model_read(int descriptor, void *to, size_t size) {
  if (size > 0 && tc_fails(TC_INTERRUPTION, size))
    return -1;
  return read_at(descriptor, to, size_after_shortfall(size), TC_AT_POSITION, "read");
}

ssize_t tc_model_pread(int descriptor, void *to, size_t size, off_t offset) {
  return offset < 0 ? tc_fail(EINVAL) : read_at(descriptor, to, size, offset, "pread");
}

ssize_t tc_model___read_chk(int descriptor, void *to, size_t size, size_t room) {
  tc_check_room(size, room);
  return tc_model_read(descriptor, to, size);
}

ssize_t tc_model___pread_chk(int descriptor, void *to, size_t size, off_t offset, size_t room) {
  tc_check_room(size, room);
  return tc_model_pread(descriptor, to, size, offset);
}

static ssize_t real_write(int descriptor, const struct iovec *parts, int count, off_t offset) {
  if (offset != TC_AT_POSITION)
    return pwrite(descriptor, parts->iov_base, parts->iov_len, offset);
  return count == 1 ? write(descriptor, parts->iov_base, parts->iov_len)
                    : writev(descriptor, parts, count);
}

static ssize_t attempt_write(struct tc_handle *handle, const struct iovec *parts, int count,
                             off_t offset) {
  size_t asked = 0;
  for (int i = 0; i < count; i++) {
    tc_will_read(parts[i].iov_base, parts[i].iov_len);
    asked += parts[i].iov_len;
  }
  if (tc_replaying()) {
    size_t accepted = 0;
    if (asked == 0)
      return tc_can_write(tc_state(handle)) ? 0 : tc_fail(EBADF);
    return tc_replay_output(handle, offset, asked, &accepted) || accepted > 0 ? (ssize_t)accepted
                                                                              : -1;
  }
  ssize_t result = real_write(tc_state(handle)->descriptor, parts, count, offset);
  if (asked > 0 && result != (ssize_t)asked)
    tc_note_failure(handle, asked, result < 0 ? 0 : (size_t)result);
  return result;
}

static ssize_t write_at(int descriptor, const struct iovec *parts, int count, off_t offset,
                        const char *function) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, function);
  if (!handle)
    return real_write(descriptor, parts, count, offset);
  if (offset != TC_AT_POSITION && is_made_up_pipe(handle))
    return tc_fail(ESPIPE);
  will_access_at(handle, offset, true);
  ssize_t result = attempt_write(handle, parts, count, offset);
  for (size_t left = result < 0 ? 0 : (size_t)result; left > 0; parts++) {
    size_t size = tc_smaller(left, parts->iov_len);
    tc_apply_direct_output(handle, offset, parts->iov_base, size);
    left -= size;
  }
  return result;
}

ssize_t tc_descriptor_write(int descriptor, const void *bytes, size_t size, const char *function) {
  return write_at(descriptor, &(struct iovec){(void *)bytes, size}, 1, TC_AT_POSITION, function);
}

ssize_t tc_model_write(int descriptor, const void *from, size_t size) {
  if (size > 0 && tc_fails(TC_INTERRUPTION, size))
    return -1;
  return tc_descriptor_write(descriptor, from, size_after_shortfall(size), "write");
}

ssize_t tc_model_pwrite(int descriptor, const void *from, size_t size, off_t offset) {
  if (offset < 0)
    return tc_fail(EINVAL);
  return write_at(descriptor, &(struct iovec){(void *)from, size}, 1, offset, "pwrite");
}

ssize_t tc_model_writev(int descriptor, const struct iovec *parts, int count) {
  if (count < 0 || count > IOV_MAX) {
    struct tc_handle *handle = tc_descriptor_handle(&descriptor, "writev");
    if (!handle || !tc_replaying())
      return writev(descriptor, parts, count);
    return tc_fail(tc_can_write(tc_state(handle)) ? EINVAL : EBADF);
  }
  tc_will_read(parts, (size_t)count * sizeof *parts);
  return write_at(descriptor, parts, count, TC_AT_POSITION, "writev");
}

off_t tc_model_lseek(int descriptor, off_t offset, int whence) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "lseek");
  if (!handle)
    return lseek(descriptor, offset, whence);
  tc_will_move(handle, TC_DESCRIPTOR, false);
  if (!tc_state(handle)->file->is_regular)
    return tc_seek_sequential(handle, tc_replaying() ? -1 : lseek(descriptor, offset, whence));
  off_t expected = tc_seek(handle, offset, whence);
  off_t position = tc_replaying() ? expected : lseek(descriptor, offset, whence);
  if (position != expected)
    tc_refuse(handle, "which changes during the call");
  return position;
}

/* A replay is granted a request that the live side never made. The change then shows as a
 * difference. */
#define REQUEST(question, real_call) TC_REQUEST(question, real_call, 0)

int tc_model_ftruncate(int descriptor, off_t size) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "ftruncate");
  if (!handle)
    return ftruncate(descriptor, size);
  will_access_at(handle, 0, true);
  if (tc_replaying() && (size < 0 || !tc_can_write(tc_state(handle))))
    return tc_fail(EINVAL);
  struct tc_file *file = tc_state(handle)->file;
  if (tc_runs_apart() && (!file->is_regular || size > TC_LARGEST_FILE))
    return tc_fail(file->is_regular ? EFBIG : EINVAL);
  struct tc_question question = {
      .source = __func__, .subject = file, .details = {size, tc_can_write(tc_state(handle))}};
  int result = REQUEST(&question, ftruncate(descriptor, size));
  if (result == 0)
    tc_truncate_file(file, size);
  return result;
}

/* Like a flush, it changes only when the bytes arrive. */
static int synchronise_file(int (*real)(int), int descriptor, const char *function) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, function);
  if (!handle)
    return real(descriptor);
  if (is_made_up_pipe(handle) || tc_is_made_up_device(tc_state(handle)->file))
    return tc_fail(EINVAL);
  if (tc_is_disk_full(handle, 0))
    return -1;
  struct tc_question question = {.source = __func__, .subject = tc_state(handle)->file};
  return REQUEST(&question, real(descriptor));
}

int tc_model_fsync(int descriptor) {
  return synchronise_file(fsync, descriptor, "fsync");
}

int tc_model_fdatasync(int descriptor) {
  return synchronise_file(fdatasync, descriptor, "fdatasync");
}

int tc_model_fchown(int descriptor, uid_t user, gid_t group) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "fchown");
  if (!handle)
    return fchown(descriptor, user, group);
  tc_will_change_file(tc_state(handle)->file, "fchown");
  struct tc_file *file = tc_state(handle)->file;
  struct tc_question question = {.source = __func__, .subject = file, .details = {user, group}};
  int result = REQUEST(&question, fchown(descriptor, user, group));
  if (result == 0)
    tc_note_operation(file, "fchown(%d, %d)", (int)user, (int)group);
  return result;
}

static int predict_times(const struct timespec *times) {
  enum { SECOND = 1000000000 };
  for (int i = 0; times && i < 2; i++)
    if ((times[i].tv_nsec < 0 || times[i].tv_nsec >= SECOND) && times[i].tv_nsec != UTIME_NOW &&
        times[i].tv_nsec != UTIME_OMIT)
      return EINVAL;
  return 0;
}

int tc_model_futimens(int descriptor, const struct timespec times[2]) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "futimens");
  if (!handle)
    return futimens(descriptor, times);
  struct tc_file *file = tc_state(handle)->file;
  tc_will_change_file(file, "futimens");
  int error = predict_times(times);
  struct tc_question question = {.source = __func__, .subject = file, .details = {!times, error}};
  int result = TC_REQUEST(&question, futimens(descriptor, times), error);
  if (result == 0)
    tc_note_times(file, times);
  return result;
}

int tc_descriptor_to_ask(struct tc_handle *handle) {
  const struct tc_handle_state *live = &handle->runs[TC_LIVE_RUN];
  if (!live->is_open || live->flag_changes != tc_state(handle)->flag_changes)
    tc_refuse(handle, "with a question that the new revision does not ask");
  return live->descriptor;
}

int tc_model_isatty(int descriptor) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "isatty");
  if (!handle)
    return isatty(descriptor);
  const struct tc_file *file = tc_state(handle)->file;
  struct tc_question question = {.source = __func__, .subject = file};
  bool may_be_terminal = !file->is_regular && !tc_runs_apart();
  long result = may_be_terminal ? 0 : tc_fail(ENOTTY);
  if (may_be_terminal && !tc_recall_result(&question, &result))
    result = tc_remember_result(&question, isatty(tc_descriptor_to_ask(handle)) - 1);
  return result == 0;
}

static int made_up_flags(struct tc_handle *handle, int command) {
  enum { KERNELS_O_LARGEFILE = 0100000 }; /* which glibc defines as 0 */
  int flags = tc_state(handle)->flags;
  if (command == F_GETFD)
    return flags & O_CLOEXEC ? FD_CLOEXEC : 0;
  flags &= O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC | O_DIRECTORY | O_NOFOLLOW | O_NOATIME;
  return flags | (is_made_up_pipe(handle) ? 0 : KERNELS_O_LARGEFILE);
}

static int get_flags(struct tc_handle *handle, int command) {
  if (tc_runs_apart())
    return made_up_flags(handle, command);
  struct tc_question question = {
      .source = __func__, .subject = handle, .details = {command, tc_state(handle)->flag_changes}};
  long result;
  if (!tc_recall_result(&question, &result))
    result = tc_remember_result(&question, fcntl(tc_descriptor_to_ask(handle), command));
  return (int)result;
}

static int set_flags(struct tc_handle *handle, int command, int flags) {
  struct tc_handle_state *state = tc_state(handle);
  struct tc_question question = {
      .source = __func__, .subject = handle, .details = {command, flags}};
  if (command == F_SETFL && state->file->is_regular && ((flags ^ state->flags) & O_APPEND))
    tc_refuse(handle, "to change O_APPEND");
  int result = REQUEST(&question, fcntl(state->descriptor, command, flags));
  if (result != 0)
    return result;
  state->flag_changes++;
  if (command == F_SETFL && tc_runs_apart())
    state->flags = (state->flags & ~O_NONBLOCK) | (flags & O_NONBLOCK);
  if (command == F_SETFD && (!handle->is_inherited || tc_runs_apart()))
    state->flags = (state->flags & ~O_CLOEXEC) | (flags & FD_CLOEXEC ? O_CLOEXEC : 0);
  else
    tc_note_operation(state->file, "fcntl(%s, %#x)", command == F_SETFD ? "F_SETFD" : "F_SETFL",
                      (unsigned)flags);
  return 0;
}

int tc_model_fcntl(int descriptor, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "fcntl");
  if (!handle)
    return fcntl(descriptor, command, argument);
  switch (command) {
  case F_GETFD:
  case F_GETFL:
    return get_flags(handle, command);
  case F_SETFD:
  case F_SETFL:
    return set_flags(handle, command, (int)(intptr_t)argument);
  case F_GETLK:
  case F_SETLK:
  case F_SETLKW:
    return tc_lock_record(handle, command, argument);
  default:
    tc_refuse(handle, "with a command that has no model");
    return fcntl(descriptor, command, argument);
  }
}
