/* Stops a library at each system call, and when it has run for too long.
 *
 * While a side has its libraries, the kernel turns every system call into a signal (syscall user
 * dispatch, Linux 5.11). The stack tells whether the runtime made the call, and may go on. */
#include "internal.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

enum { PAGE = 4096, SYSCALL_BYTES = 2, RESTORER_BYTES = 16, MICROSECONDS_IN_A_TICK = 10000 };

/* The bounds of TC_SECTION_OF_SIDES. */
extern const char __start_twincall_sides[];
extern const char __stop_twincall_sides[];

static volatile char selector = SYSCALL_DISPATCH_FILTER_ALLOW;

void tc_arm_traps(bool is_armed) {
  selector = is_armed ? SYSCALL_DISPATCH_FILTER_BLOCK : SYSCALL_DISPATCH_FILTER_ALLOW;
}

struct caller_search {
  uintptr_t interrupted;
  bool is_past_handler;
  bool is_runtime;
};

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *data) {
  struct caller_search *search = data;
  uintptr_t place = _Unwind_GetIP(frame);
  search->is_past_handler |= place == search->interrupted;
  if (!search->is_past_handler || tc_range_has(tc_objects.libc, place) ||
      tc_range_has(tc_objects.loader, place))
    return _URC_NO_REASON;
  bool is_side =
      place > (uintptr_t)__start_twincall_sides && place <= (uintptr_t)__stop_twincall_sides;
  search->is_runtime = tc_range_has(tc_objects.program, place) && !is_side;
  return _URC_END_OF_STACK;
}

/* Whether the interrupted code is the runtime's, or is libc called by the runtime. */
static bool is_called_by_runtime(uintptr_t interrupted) {
  struct caller_search search = {.interrupted = interrupted};
  _Unwind_Backtrace(look_at_frame, &search);
  return search.is_runtime;
}

static long carry_out(long number, const long *arguments) {
  return syscall(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                 arguments[5]);
}

/* No signal is ever delivered to a side, so these only keep what they are told. */
static long set_action(long number, const struct tc_signal_action *action,
                       struct tc_signal_action *previous) {
  if (number <= 0 || number >= NSIG || (action && (number == SIGKILL || number == SIGSTOP))) {
    errno = EINVAL;
    return -1;
  }
  const struct tc_signal_action before = tc_library_heap->actions[number];
  if (action)
    tc_library_heap->actions[number] = *action;
  if (previous)
    *previous = before;
  return 0;
}

static long set_mask(long how, const uint64_t *signals, uint64_t *previous) {
  const uint64_t before = tc_library_heap->blocked_signals;
  if (signals && how == SIG_SETMASK)
    tc_library_heap->blocked_signals = *signals;
  else if (signals)
    tc_library_heap->blocked_signals = how == SIG_BLOCK ? before | *signals : before & ~*signals;
  if (previous)
    *previous = before;
  return 0;
}

/* Answers mmap with a block of the libraries' heap. False for a mapping that cannot be one: shared
 * and writable, executable, fixed, or a stack. */
static bool map_memory(const long *arguments, long *result) {
  const size_t size = arguments[1];
  const long protection = arguments[2];
  const long flags = arguments[3];
  bool is_shared = flags & MAP_SHARED && protection & PROT_WRITE;
  if (is_shared || protection & PROT_EXEC || flags & (MAP_FIXED | MAP_STACK))
    return false;
  char *block = size && size < PTRDIFF_MAX ? tc_library_allocate(size + -size % PAGE, PAGE) : NULL;
  *result = block ? (long)block : -1;
  if (!block) {
    errno = size ? ENOMEM : EINVAL;
  } else if (!(flags & MAP_ANONYMOUS) &&
             TC_LIBC(pread)((int)arguments[4], block, size, arguments[5]) < 0) {
    tc_library_release(block);
    *result = -1;
  }
  return true;
}

static bool unmap_memory(void *address, size_t size) {
  bool is_whole =
      tc_starts_library_block(address) && tc_library_block_size(address) == size + -size % PAGE;
  if (is_whole)
    tc_library_release(address);
  return is_whole;
}

/* False if the call cannot be answered. */
static bool answer(long number, const long *arguments, long *result) {
  *result = 0;
  switch (number) {
  case SYS_rt_sigaction:
    *result = set_action(arguments[0], (void *)arguments[1], (void *)arguments[2]);
    return true;
  case SYS_rt_sigprocmask:
    *result = set_mask(arguments[0], (void *)arguments[1], (void *)arguments[2]);
    return true;
  case SYS_tgkill:
    if (arguments[2] == SIGABRT)
      tc_fault("abort");
    return false;
  case SYS_mmap:
    return map_memory(arguments, result);
  case SYS_munmap:
    return unmap_memory((void *)arguments[0], arguments[1]);
  case SYS_futex:
    return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
  case SYS_prlimit64: /* to read a limit */
    *result = arguments[2] ? 0 : carry_out(number, arguments);
    return !arguments[2];
  case SYS_getuid:
  case SYS_geteuid:
  case SYS_getgid:
  case SYS_getegid:
  case SYS_getgroups:
  case SYS_uname:
  case SYS_sched_yield:
  case SYS_sched_getaffinity:
    *result = carry_out(number, arguments);
    return true;
  default:
    return tc_answer_system_call(number, arguments, result);
  }
}

static const char *effect_of(long number) {
  switch (number) {
  case SYS_socket:
  case SYS_socketpair:
  case SYS_connect:
  case SYS_bind:
  case SYS_sendto:
  case SYS_recvfrom:
    return "uses the network";
  case SYS_execve:
  case SYS_clone:
  case SYS_clone3:
    return "starts a process";
  case SYS_kill:
  case SYS_tgkill:
    return "sends a signal";
  default:
    return "reaches outside the process";
  }
}

static bool starts_process(long number) {
  return number == SYS_fork || number == SYS_vfork || number == SYS_clone || number == SYS_clone3;
}

/* This handler runs on the side's stack with no signal blocked, so that a model may end the side
 * without returning. */
static void on_system_call(int signal, siginfo_t *info, void *data) {
  (void)signal;
  greg_t *registers = ((ucontext_t *)data)->uc_mcontext.gregs;
  const long arguments[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                            registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
  const long number = info->si_syscall;
  const int error = errno;
  long result;
  tc_arm_traps(false);
  if (!is_called_by_runtime(registers[REG_RIP])) {
    if (!answer(number, arguments, &result)) {
      tc_give_up("calls %s, which %s (system call %ld)", tc_latest_library_call(),
                 effect_of(number), number);
      result = -1;
    }
  } else if (starts_process(number)) {
    /* A fatal report is starting the symbolizer. Repeat the system call with the traps off. */
    registers[REG_RIP] -= SYSCALL_BYTES;
    return;
  } else {
    result = carry_out(number, arguments);
  }
  registers[REG_RAX] = result == -1 ? -errno : result;
  errno = error;
  tc_arm_traps(true);
}

/* A library counts no steps, so the time that it takes stands in for them. */
static void on_tick(int signal, siginfo_t *info, void *data) {
  (void)signal, (void)info;
  struct tc_thread *thread = tc_this_thread();
  uintptr_t place = ((ucontext_t *)data)->uc_mcontext.gregs[REG_RIP];
  if (selector == SYSCALL_DISPATCH_FILTER_BLOCK && thread->phase == TC_RUNNING_REPLAY &&
      tc_is_library_code(place) && !is_called_by_runtime(place) &&
      thread->apart->is_out_of_time(thread))
    tc_end_replay(thread, TC_HUNG);
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *)) {
  sigaction(signal,
            &(struct sigaction){.sa_sigaction = handler,
                                .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART},
            NULL);
}

/* Only libc's signal restorer is exempt from the traps, so that a handler can return. */
bool tc_set_traps(void) {
  struct tc_signal_action installed;
  handle(SIGSYS, on_system_call);
  if (syscall(SYS_rt_sigaction, SIGSYS, NULL, &installed, sizeof installed.mask) != 0 ||
      prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, installed.restorer, RESTORER_BYTES,
            &selector) != 0)
    return false;
  handle(SIGVTALRM, on_tick);
  const struct timeval tick = {.tv_usec = MICROSECONDS_IN_A_TICK};
  return setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL) == 0;
}
