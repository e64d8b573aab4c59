/* Answers the system calls of code that has no model, for a side that runs apart. What such code
 * does to files thus lands in the same view as what the side does itself. */
#include "libc/apart.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { UMASK = 022 };

/* NULL, with errno, if there is none. Without a path it is the descriptor's. */
static struct tc_file *file_to_change(int descriptor, const char *path, const char *function) {
  struct tc_file *file = NULL;
  if (!path || !*path) {
    struct tc_handle *handle = tc_descriptor_handle(&descriptor, function);
    file = handle ? tc_state(handle)->file : NULL;
    errno = EBADF;
  } else {
    struct tc_name *name = tc_relative_name(descriptor, path, function);
    tc_will_change_name(name, function);
    file = tc_name_state(name)->file;
    errno = file ? 0 : tc_absence_of(name);
  }
  if (file)
    tc_will_change_file(file, function);
  return file;
}

static long set_times(int descriptor, const char *path, const struct timespec *times) {
  struct tc_file *file = file_to_change(descriptor, path, "utimensat");
  if (file)
    tc_note_times(file, times);
  return file ? 0 : -1;
}

static long set_owner(int descriptor, const char *path, long user, long group) {
  struct tc_file *file = file_to_change(descriptor, path, "chown");
  if (file)
    tc_note_operation(file, "fchown(%d, %d)", (int)user, (int)group);
  return file ? 0 : -1;
}

/* A call that starts from the working folder has a model without the "at". */
static bool answer_about_path(long number, const long *arguments, long *result) {
  const char *path = (const char *)arguments[1];
  void *buffer = (void *)arguments[2];
  if (number == SYS_newfstatat && !*path && arguments[3] & AT_EMPTY_PATH)
    *result = tc_model_fstat((int)arguments[0], buffer);
  else if ((int)arguments[0] != AT_FDCWD && *path != '/')
    return false;
  else if (number == SYS_newfstatat)
    *result = (arguments[3] & AT_SYMLINK_NOFOLLOW ? tc_model_lstat : tc_model_stat)(path, buffer);
  else if (number == SYS_mkdirat)
    *result = tc_model_mkdir(path, (mode_t)arguments[2]);
  else if (number == SYS_fchmodat)
    *result = tc_model_chmod(path, (mode_t)arguments[2]);
  else if (number == SYS_readlinkat)
    *result = tc_model_readlink(path, buffer, (size_t)arguments[3]);
  else
    *result = tc_model_access(path, (int)arguments[2]);
  return true;
}

/* Of each of these, the function in libc takes and returns just what the system call does. */
#define EACH_ALIKE(X)                                                                              \
  X(read)                                                                                          \
  X(write)                                                                                         \
  X(writev)                                                                                        \
  X(pread64)                                                                                       \
  X(pwrite64)                                                                                      \
  X(lseek)                                                                                         \
  X(readlink)                                                                                      \
  X(getrandom)
#define EACH_ALIKE_WITH_INT(X)                                                                     \
  X(open)                                                                                          \
  X(openat)                                                                                        \
  X(close)                                                                                         \
  X(fcntl)                                                                                         \
  X(fstat)                                                                                         \
  X(stat)                                                                                          \
  X(lstat)                                                                                         \
  X(access)                                                                                        \
  X(fsync)                                                                                         \
  X(ftruncate)                                                                                     \
  X(mkdir)                                                                                         \
  X(rmdir)                                                                                         \
  X(unlink)                                                                                        \
  X(unlinkat)                                                                                      \
  X(rename)                                                                                        \
  X(chmod)                                                                                         \
  X(getpid)                                                                                        \
  X(gettid)                                                                                        \
  X(getppid)                                                                                       \
  X(clock_gettime)

static bool answer_alike(long number, const long *arguments, long *result) {
  static const struct {
    long number;
    const char *name;
    bool returns_int;
  } calls[] = {
#define ROW(name) {SYS_##name, #name, false},
#define ROW_WITH_INT(name) {SYS_##name, #name, true},
      EACH_ALIKE(ROW) EACH_ALIKE_WITH_INT(ROW_WITH_INT)};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    if (calls[i].number != number)
      continue;
    *result = ((long (*)(long, ...))tc_libc_by_name(calls[i].name))(arguments[0], arguments[1],
                                                                    arguments[2], arguments[3]);
    *result = calls[i].returns_int ? (int)*result : *result;
    return true;
  }
  return false;
}

bool tc_answer_system_call(long number, const long *arguments, long *result) {
  const int descriptor = (int)arguments[0];
  switch (number) {
  case SYS_newfstatat:
  case SYS_mkdirat:
  case SYS_fchmodat:
  case SYS_readlinkat:
  case SYS_faccessat:
  case SYS_faccessat2:
    return answer_about_path(number, arguments, result);
  case SYS_utimensat:
    *result = set_times(descriptor, (const char *)arguments[1], (const void *)arguments[2]);
    return true;
  case SYS_chown:
  case SYS_lchown:
    *result = set_owner(AT_FDCWD, (const char *)arguments[0], arguments[1], arguments[2]);
    return true;
  case SYS_fchownat:
    *result = set_owner(descriptor, (const char *)arguments[1], arguments[2], arguments[3]);
    return true;
  case SYS_ioctl: /* a side has no terminal */
    *result = tc_fail(tc_is_descriptor_open(descriptor) ? ENOTTY : EBADF);
    return arguments[1] == TCGETS || arguments[1] == TIOCGWINSZ;
  case SYS_umask:
    *result = UMASK;
    return (mode_t)arguments[0] == UMASK;
  case SYS_fadvise64:
    *result = 0;
    return true;
  default:
    return answer_alike(number, arguments, result);
  }
}
