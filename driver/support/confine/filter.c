/* The list says what is allowed, so that a call which a later kernel adds is refused. */
#include "support/confine/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/filter.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These touch only the process itself, or files under Landlock's guard. Landlock also keeps ptrace,
 * which the leak checker needs, from reaching a process outside. */
static const char harmless[] =
    "access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close "
    "close_range copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl "
    "epoll_pwait epoll_wait eventfd eventfd2 execve execveat exit exit_group faccessat faccessat2 "
    "fadvise64 fallocate fchdir fdatasync flock fork fstat fstatfs fsync ftruncate futex getcpu "
    "getcwd getdents getdents64 getegid geteuid getgid getgroups getitimer getpeername getpgid "
    "getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid "
    "getsockname getsockopt gettid gettimeofday getuid link linkat lseek lstat madvise membarrier "
    "memfd_create mincore mkdir mkdirat mknod mknodat mmap mprotect mremap msync munmap nanosleep "
    "newfstatat pause personality pipe pipe2 poll ppoll prctl pread64 preadv preadv2 "
    "process_vm_readv pselect6 ptrace pwrite64 pwritev pwritev2 read readahead readlink readlinkat "
    "readv recvfrom recvmsg rename renameat renameat2 restart_syscall rmdir rseq rt_sigaction "
    "rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity "
    "sched_getparam sched_getscheduler sched_yield select sendfile sendmsg sendto set_robust_list "
    "set_tid_address setgid setitimer setregid setresgid setresuid setreuid setrlimit setuid "
    "shutdown sigaltstack signalfd signalfd4 splice stat statfs statx symlink symlinkat sysinfo "
    "tee time timer_create timer_delete timer_getoverrun timer_gettime timer_settime "
    "timerfd_create timerfd_gettime timerfd_settime times umask uname unlink unlinkat vfork wait4 "
    "waitid write writev";

/* Whether these are harmless depends on the file or the process that they name. */
static const char supervised[] =
    "chmod fchmod fchmodat utimensat kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo";

/* These succeed and do nothing. A build has no need to change a file's owner, and a process must
 * stay in its process group so that it is killed with the group. */
static const char ignored[] = "chown fchown fchownat lchown setpgid setsid";

static const char attributes[] = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr "
                                 "setxattr lsetxattr fsetxattr removexattr lremovexattr "
                                 "fremovexattr";

/* A call that is allowed if the masked bits of one argument have this value. */
typedef struct {
  int call;
  unsigned argument;
  guint32 mask;
  guint32 value;
} Exception;

#define WHOLE G_MAXUINT32
#define NAMESPACES                                                                                 \
  (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS |       \
   CLONE_NEWCGROUP)

static const Exception exceptions[] = {
    /* Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a file. */
    {SYS_open, 1, O_TRUNC, 0},
    {SYS_open, 1, O_ACCMODE, O_WRONLY},
    {SYS_open, 1, O_ACCMODE, O_RDWR},
    {SYS_openat, 2, O_TRUNC, 0},
    {SYS_openat, 2, O_ACCMODE, O_WRONLY},
    {SYS_openat, 2, O_ACCMODE, O_RDWR},
    {SYS_clone, 0, NAMESPACES | CLONE_PARENT, 0},
    {SYS_prlimit64, 0, WHOLE, 0},
    /* A datagram socket could send to any address. */
    {SYS_socketpair, 1, 0xf, SOCK_STREAM},
    {SYS_socketpair, 1, 0xf, SOCK_SEQPACKET},
    /* F_DUPFD to F_SETLKW, and not F_SETOWN, which directs signals. */
    {SYS_fcntl, 1, ~7U, 0},
    {SYS_fcntl, 1, WHOLE, F_DUPFD_CLOEXEC},
    {SYS_fcntl, 1, WHOLE, F_OFD_SETLK},
    {SYS_fcntl, 1, WHOLE, F_OFD_SETLKW},
    {SYS_ioctl, 1, WHOLE, TCGETS},
    {SYS_ioctl, 1, WHOLE, TIOCGWINSZ},
    {SYS_ioctl, 1, WHOLE, FIONREAD},
    {SYS_ioctl, 1, WHOLE, FIONBIO},
    {SYS_ioctl, 1, WHOLE, FIOCLEX},
    {SYS_ioctl, 1, WHOLE, FIONCLEX},
};

static struct sock_filter instructions[BPF_MAXINSNS];
static struct sock_fprog program = {.filter = instructions};

static bool add_calls(scmp_filter_ctx filter, uint32_t action, const char *list) {
  g_auto(GStrv) names = g_strsplit(list, " ", -1);
  bool ok = true;
  for (char **name = names; ok && *name; name++)
    ok = seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(*name), 0) == 0;
  return ok;
}

static bool add_rules(scmp_filter_ctx filter) {
  for (const Exception *row = exceptions; row < exceptions + G_N_ELEMENTS(exceptions); row++)
    if (seccomp_rule_add(filter, SCMP_ACT_ALLOW, row->call, 1,
                         SCMP_CMP(row->argument, SCMP_CMP_MASKED_EQ, row->mask, row->value)) != 0)
      return false;
  return add_calls(filter, SCMP_ACT_ALLOW, harmless) &&
         add_calls(filter, SCMP_ACT_NOTIFY, supervised) &&
         add_calls(filter, SCMP_ACT_ERRNO(0), ignored) &&
         add_calls(filter, SCMP_ACT_ERRNO(ENOTSUP), attributes) &&
         add_calls(filter, SCMP_ACT_ERRNO(EACCES), "socket connect bind");
}

/* ENOSYS makes libc fall back on an older call, as from clone3 to clone. */
bool filter_prepare(void) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  int file = memfd_create("filter", MFD_CLOEXEC);
  bool is_compiled = filter && add_rules(filter) && seccomp_export_bpf(filter, file) == 0;
  ssize_t size = is_compiled ? pread(file, instructions, sizeof instructions, 0) : 0;
  program.len = (unsigned short)(MAX(size, 0) / sizeof *instructions);
  seccomp_release(filter);
  if (file >= 0)
    close(file);
  return program.len > 0;
}

/* Without SPEC_ALLOW, older kernels slow a filtered process down to hinder speculation. */
int filter_install(void) {
  return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                      SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}
