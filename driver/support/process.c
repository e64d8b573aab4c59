#include "support/process.h"

#include "support/error.h"
#include "support/interrupt.h"
#include "support/strings.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Output goes to files in memory: unlike pipes, they need nobody to drain them. */
struct Process {
  GPid pid;
  int output;
  int errors;
  bool has_ended;
  int status;
};

typedef struct {
  pid_t parent;
  bool fixes_addresses;
} ChildSetup;

static void set_up_child(void *data) {
  const ChildSetup *setup = data;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != setup->parent)
    _exit(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  if (setup->fixes_addresses)
    personality(ADDR_NO_RANDOMIZE);
}

static void on_child_end(int signal G_GNUC_UNUSED) {}

/* SIGCHLD stays blocked outside process_await_any, so that no end is missed. */
static void watch_children(void) {
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child, NULL);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child_end}, NULL);
}

void process_await_any(int milliseconds) {
  sigset_t none;
  sigemptyset(&none);
  struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
  ppoll(NULL, 0, &limit, &none);
}

static char **changed_environment(const GPtrArray *changes) {
  char **environment = g_get_environ();
  for (guint i = 0; changes && i < changes->len; i++) {
    g_auto(GStrv) parts = g_strsplit(changes->pdata[i], "=", 2);
    environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], TRUE)
                           : g_environ_unsetenv(environment, parts[0]);
  }
  return environment;
}

/* Borrows the words. */
static char **as_vector(const GPtrArray *argv) {
  char **vector = g_new0(char *, argv->len + 1);
  memcpy(vector, argv->pdata, argv->len * sizeof *vector);
  return vector;
}

Process *process_start(const Launch *launch, GError **error) {
  g_autoptr(Process) process = g_new(Process, 1);
  *process = (Process){.output = memfd_create("stdout", MFD_CLOEXEC),
                       .errors = memfd_create("stderr", MFD_CLOEXEC),
                       .has_ended = true};
  if (process->output < 0 || process->errors < 0) {
    (void)FAIL(error, "cannot capture the output of a child: %s", g_strerror(errno));
    return NULL;
  }
  watch_children();
  g_autofree char **argv = as_vector(launch->argv);
  g_auto(GStrv) environment = changed_environment(launch->environment);
  ChildSetup setup = {getpid(), launch->fixes_addresses};
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
  int errors = launch->shows_output ? STDERR_FILENO : process->errors;
  int output = launch->merges_output || launch->shows_output ? errors : process->output;
  if (!g_spawn_async_with_fds(launch->folder, argv, environment, flags, set_up_child, &setup,
                              &process->pid, -1, output, errors, error))
    return NULL;
  process->has_ended = false;
  return g_steal_pointer(&process);
}

bool process_wait_at_most(Process *process, double seconds, bool *was_late, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  while (!process_has_ended(process)) {
    if (interrupt_count() > 0)
      return FAIL(error, "interrupted");
    if (g_timer_elapsed(timer, NULL) > seconds) {
      kill(-process->pid, SIGKILL);
      if (was_late)
        *was_late = true;
    }
    process_await_any(100);
  }
  return true;
}

bool process_wait(Process *process, GError **error) {
  return process_wait_at_most(process, G_MAXDOUBLE, NULL, error);
}

Process *process_run(const Launch *launch, GError **error) {
  g_autoptr(Process) process = process_start(launch, error);
  return process && process_wait(process, error) ? g_steal_pointer(&process) : NULL;
}

void process_free(Process *process) {
  if (!process)
    return;
  if (!process->has_ended) {
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
  }
  close(process->output);
  close(process->errors);
  g_free(process);
}

bool process_has_ended(Process *process) {
  if (!process->has_ended)
    process->has_ended = waitpid(process->pid, &process->status, WNOHANG) == process->pid;
  return process->has_ended;
}

void process_signal(Process *process, int signal) {
  if (!process->has_ended)
    kill(process->pid, signal);
}

bool process_signal_group(const Process *process, int signal) {
  return kill(-process->pid, signal) == 0;
}

int process_exit_status(const Process *process) {
  return WIFEXITED(process->status) ? WEXITSTATUS(process->status) : -1;
}

int process_fatal_signal(const Process *process) {
  return WIFSIGNALED(process->status) ? WTERMSIG(process->status) : -1;
}

char *process_describe_end(const Process *process) {
  int signal = process_fatal_signal(process);
  if (signal < 0)
    return g_strdup_printf("exit status %d", process_exit_status(process));
  return g_strdup_printf("signal %d, %s", signal, g_strsignal(signal));
}

static GString *read_captured(int descriptor) {
  GString *text = g_string_new(NULL);
  char buffer[16384];
  for (ssize_t size; (size = pread(descriptor, buffer, sizeof buffer, (off_t)text->len)) > 0;)
    g_string_append_len(text, buffer, size);
  return text;
}

GString *process_output(const Process *process) {
  return read_captured(process->output);
}

char *process_errors(const Process *process) {
  return g_strchomp(g_string_free(read_captured(process->errors), FALSE));
}

bool process_replace(const GPtrArray *argv, GError **error) {
  g_autofree char **vector = as_vector(argv);
  execvp(vector[0], vector);
  return FAIL(error, "cannot run %s: %s", vector[0], g_strerror(errno));
}
