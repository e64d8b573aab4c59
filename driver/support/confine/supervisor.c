/* A call that names a file is made here, on a descriptor that has been checked. If it were only
 * checked and then let through, another thread of the caller could change the path in between. */
#include "support/confine/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct seccomp_notif Request;

static ssize_t read_memory(const Request *request, guint64 address, void *bytes, size_t size) {
  return process_vm_readv((pid_t)request->pid, &(struct iovec){bytes, size}, 1,
                          &(struct iovec){(void *)address, size}, 1, 0);
}

/* Reads the child's path at `address`, relative to its descriptor `folder`, and returns a path to
 * the same file that is valid in our process. */
static char *path_for_us(const Request *request, int folder, guint64 address) {
  static const char own[] = "/proc/self/";
  char path[PATH_MAX + 1] = "";
  if (address && read_memory(request, address, path, PATH_MAX) <= 0)
    return NULL;
  if (g_str_has_prefix(path, own))
    return g_strdup_printf("/proc/%u/%s", request->pid, path + strlen(own));
  if (g_path_is_absolute(path))
    return g_strdup(path);
  if (folder == AT_FDCWD)
    return g_strdup_printf("/proc/%u/cwd/%s", request->pid, path);
  return g_strdup_printf("/proc/%u/fd/%d%s%s", request->pid, folder, *path ? "/" : "", path);
}

static int open_named_file(const Request *request) {
  const __u64 *arguments = request->data.args;
  int call = request->data.nr;
  g_autofree char *path = call == SYS_chmod ? path_for_us(request, AT_FDCWD, arguments[0])
                                            : path_for_us(request, (int)arguments[0],
                                                          call == SYS_fchmod ? 0 : arguments[1]);
  bool stops_at_link =
      call == SYS_utimensat && arguments[1] && (arguments[3] & AT_SYMLINK_NOFOLLOW);
  return path ? open(path, O_PATH | O_CLOEXEC | (stops_at_link ? O_NOFOLLOW : 0)) : -1;
}

/* These return 0 or the error's number. */
static int set_times(const Request *request, const char *path) {
  struct timespec times[2];
  guint64 address = request->data.args[2];
  if (address && read_memory(request, address, times, sizeof times) != sizeof times)
    return EFAULT;
  return utimensat(AT_FDCWD, path, address ? times : NULL, 0) == 0 ? 0 : errno;
}

static int set_mode(const Request *request, const char *path) {
  guint64 mode = request->data.args[request->data.nr == SYS_fchmodat ? 2 : 1];
  return chmod(path, (mode_t)mode & ACCESSPERMS) == 0 ? 0 : errno;
}

static int change_file(const Supervisor *supervisor, const Request *request) {
  int file = open_named_file(request);
  if (file < 0)
    return errno;
  g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", file);
  g_autofree char *real = g_file_read_link(handle, NULL);
  int result = EACCES;
  if (real && confinement_may_write(supervisor->confinement, real))
    result = (request->data.nr == SYS_utimensat ? set_times : set_mode)(request, handle);
  close(file);
  return result;
}

static bool names_own_group(const Supervisor *supervisor, pid_t target) {
  return target > 0 ? getpgid(target) == supervisor->group
                    : target == 0 || target == -supervisor->group;
}

void supervisor_answer(const Supervisor *supervisor) {
  Request request = {0};
  if (ioctl(supervisor->requests, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
    return;
  struct seccomp_notif_resp answer = {.id = request.id};
  int call = request.data.nr;
  pid_t target = (pid_t)request.data.args[0];
  if (call == SYS_chmod || call == SYS_fchmod || call == SYS_fchmodat || call == SYS_utimensat)
    answer.error = -change_file(supervisor, &request);
  else if (names_own_group(supervisor, target))
    answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  else
    answer.error = target > 0 && getpgid(target) < 0 ? -ESRCH : -EPERM;
  ioctl(supervisor->requests, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
