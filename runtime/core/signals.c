/* Wraps the program's signal handlers.
 *
 * A fault in a replay ends that replay and nothing else. A fault of the live run is reported and
 * then takes its normal course. Any other signal waits while memory is rolled back, so that no
 * handler sees, or writes into, a state that is not the program's. */
#include "hooks.h"
#include "machine.h"
#include "thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static const struct {
  int number;
  const char *description;
} faults[] = {{SIGSEGV, "SIGSEGV (bad memory access)"},
              {SIGBUS, "SIGBUS (bad memory access)"},
              {SIGFPE, "SIGFPE (arithmetic error)"},
              {SIGILL, "SIGILL (trap)"},
              {SIGTRAP, "SIGTRAP (trap)"},
              {SIGABRT, "SIGABRT (abort)"}};
enum { FAULT_COUNT = sizeof faults / sizeof *faults };

/* The actions that the program asked for, of the signals for which on_signal is installed. */
static struct sigaction programs[NSIG];
static bool guards_faults;

static void on_signal(int number, siginfo_t *info, void *data);

static const char *describe_fault(int number) {
  for (int i = 0; i < FAULT_COUNT; i++)
    if (faults[i].number == number)
      return faults[i].description;
  return NULL;
}

static bool has_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static int install(int number, const struct sigaction *action) {
  bool is_guarded = guards_faults && describe_fault(number);
  struct sigaction ours = *action;
  if (is_guarded || has_handler(action)) {
    ours.sa_sigaction = on_signal;
    ours.sa_flags = (int)(action->sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    ours.sa_flags |= is_guarded ? SA_ONSTACK : 0;
    programs[number] = *action;
  }
  return sigaction(number, &ours, NULL);
}

int __twincall_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  struct sigaction current;
  if (sigaction(number, NULL, &current) != 0)
    return -1;
  if (current.sa_sigaction == on_signal)
    current = programs[number];
  if (action && install(number, action) != 0)
    return -1;
  if (previous)
    *previous = current;
  return 0;
}

static tc_signal_handler *exchange_handler(int number, tc_signal_handler *handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  if (handler == SIG_ERR) {
    errno = EINVAL;
    return SIG_ERR;
  }
  return __twincall_sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

tc_signal_handler *__twincall_signal(int number, tc_signal_handler *handler) {
  return exchange_handler(number, handler, SA_RESTART);
}

tc_signal_handler *__twincall_sysv_signal(int number, tc_signal_handler *handler) {
  return exchange_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

void __twincall_signals_changed(void) {
  if (tc_this_thread())
    tc_this_thread()->signals_trusted_until = 0;
}

static void use_signal_stack(const struct tc_thread *thread, enum tc_stack which, stack_t *saved) {
  struct tc_range stack = tc_stack_of(thread, which);
  sigaltstack(&(stack_t){.ss_sp = (void *)stack.start, .ss_size = stack.size}, saved);
}

bool tc_is_on_signal_stack(void) {
  stack_t current;
  return sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_ONSTACK;
}

void tc_guard_signals(struct tc_thread *thread) {
  thread->blocks_faults = false;
  guards_faults = true;
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, NULL, &blocked);
  for (int i = 0; i < FAULT_COUNT; i++) {
    struct sigaction current;
    sigaction(faults[i].number, NULL, &current);
    if (current.sa_sigaction != on_signal)
      install(faults[i].number, &current);
    else if (!(current.sa_flags & SA_ONSTACK))
      install(faults[i].number, &programs[faults[i].number]);
    thread->blocks_faults |= sigismember(&blocked, faults[i].number);
  }
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
    use_signal_stack(thread, TC_SIGNAL_STACK, NULL);
}

void tc_unblock_faults(sigset_t *saved) {
  sigset_t wanted;
  sigemptyset(&wanted);
  for (int i = 0; i < FAULT_COUNT; i++)
    sigaddset(&wanted, faults[i].number);
  pthread_sigmask(SIG_UNBLOCK, &wanted, saved);
}

/* Sends the signal again, and has it stay blocked when this handler returns. */
static void defer(struct tc_thread *thread, int number, siginfo_t *info, ucontext_t *context) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_BLOCK, &only, NULL);
  sigaddset(&context->uc_sigmask, number);
  thread->deferred_signals |= 1ul << (number - 1);
  syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info);
}

void tc_release_signals(struct tc_thread *thread) {
  sigset_t waiting;
  sigemptyset(&waiting);
  for (uint64_t bits = thread->deferred_signals; bits; bits &= bits - 1)
    sigaddset(&waiting, __builtin_ctzll(bits) + 1);
  thread->deferred_signals = 0;
  pthread_sigmask(SIG_UNBLOCK, &waiting, NULL);
}

/* Returning from the handler restores the signal mask, which a jump out of it would not. */
static void end_replay(struct tc_thread *thread, int number, ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  thread->outcome[TC_OLD].ending = TC_FAULTED;
  thread->outcome[TC_OLD].what = describe_fault(number);
  thread->deepest_stack = registers[REG_RSP];
  if (thread->apart && thread->side == TC_NEW) {
    thread->trace.fault = (void *)registers[REG_RIP];
    thread->trace.frames[0] = (void *)registers[REG_RIP];
    thread->trace.depth = 1;
  }
  registers[REG_RIP] = (greg_t)tc_stack_escape;
  registers[REG_RDI] = (greg_t)thread->way_back;
  context->uc_mcontext.fpregs->ftw = 0; /* empties the x87 stack */
}

/* Replays the old side after the live run has faulted. A fault in that replay would overwrite the
 * signal stack that is still in use, so a second signal stack is installed meanwhile. */
static void conclude_after_fault(void *data, void *description) {
  struct tc_thread *thread = data;
  stack_t usual;
  sigset_t mask;
  use_signal_stack(thread, TC_NESTED_SIGNAL_STACK, &usual);
  tc_unblock_faults(&mask);
  tc_fault(description);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  sigaltstack(&usual, NULL);
}

/* The hook is unset if a constructor that runs before the runtime's gets the signal. */
static void prepare_exit(void *unused, void *also_unused) {
  (void)unused, (void)also_unused;
  if (tc_hooks.prepare_exit)
    tc_hooks.prepare_exit(EXIT_FAILURE);
}

static void take_default_action(struct tc_thread *thread, int number) {
  void *way_back;
  if (thread)
    tc_stack_call(NULL, NULL, prepare_exit, tc_top_of(thread, TC_RESCUE_STACK), &way_back);
  else
    prepare_exit(NULL, NULL);
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  (void)raise(number);
}

static void deliver(struct tc_thread *thread, int number, siginfo_t *info, void *context,
                    bool is_fault) {
  /* The program's handler may chain to the one before it, which is on_signal. This mark in the
   * signal's information breaks that loop. */
  const int seen = 0x7c7c;
  struct sigaction action = programs[number];
  if (info->si_errno == seen || action.sa_handler == SIG_DFL ||
      (action.sa_handler == SIG_IGN && is_fault)) {
    take_default_action(thread, number);
    return;
  }
  if (action.sa_handler == SIG_IGN)
    return;
  if (action.sa_flags & SA_RESETHAND)
    install(number, &(struct sigaction){.sa_handler = SIG_DFL});
  if (is_fault)
    info->si_errno = seen;
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, info, context);
  else
    action.sa_handler(number);
}

static void on_signal(int number, siginfo_t *info, void *data) {
  ucontext_t *context = data;
  struct tc_thread *thread = tc_this_thread();
  enum tc_phase phase = thread ? thread->phase : TC_OUTSIDE;
  int error = errno;
  bool is_fault = describe_fault(number) &&
                  (info->si_code > 0 || (info->si_code == SI_TKILL && info->si_pid == getpid()));

  if (is_fault && context->uc_mcontext.gregs[REG_RIP] == (greg_t)tc_probe) {
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)tc_probe_failed;
  } else if (is_fault && phase == TC_RUNNING_REPLAY && !tc_lets_faults_through(thread)) {
    end_replay(thread, number, context);
  } else if (!is_fault && (phase == TC_RUNNING_REPLAY || phase == TC_BETWEEN_RUNS)) {
    defer(thread, number, info, context);
    errno = error;
  } else {
    void *way_back;
    if (thread && is_fault)
      thread->trace.fault = (void *)context->uc_mcontext.gregs[REG_RIP];
    if (phase == TC_RUNNING_LIVE && is_fault)
      tc_stack_call(thread, (void *)describe_fault(number), conclude_after_fault,
                    tc_top_of(thread, TC_RESCUE_STACK), &way_back);
    else if (phase == TC_RUNNING_LIVE)
      thread->interrupted_by = number;
    errno = error;
    deliver(thread, number, info, context, is_fault);
  }
}
