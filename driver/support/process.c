#include "support/process.h"

#include "support/confine/supervisor.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Output goes to files in memory: unlike pipes, they need nobody to drain them. */
struct Process {
  GPid pid;
  int output;
  int errors;
  bool shows_output;
  bool has_ended;
  int status;
  Supervisor supervisor; /* its `requests` is -1 unless the child is confined and runs */
};

typedef struct {
  pid_t parent;
  bool fixes_addresses;
  const Confinement *confinement;
  int channel; /* on which a confined child sends its supervisor's descriptor */
} ChildSetup;

/* The Supervisors of all running confined children. process_await_any answers their requests. */
static GSList *supervisors;

/* A message that carries one descriptor. */
typedef struct {
  char byte;
  struct iovec data;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr header;
} Parcel;

static struct msghdr *parcel_prepare(Parcel *parcel) {
  *parcel = (Parcel){.data = {&parcel->byte, 1},
                     .header = {.msg_iov = &parcel->data,
                                .msg_iovlen = 1,
                                .msg_control = parcel->control,
                                .msg_controllen = sizeof parcel->control}};
  return &parcel->header;
}

static bool send_descriptor(int channel, int descriptor) {
  Parcel parcel;
  struct msghdr *message = parcel_prepare(&parcel);
  struct cmsghdr *item = CMSG_FIRSTHDR(message);
  *item = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(item), &descriptor, sizeof descriptor);
  return sendmsg(channel, message, 0) == 1;
}

static int receive_descriptor(int channel) {
  Parcel parcel;
  struct msghdr *message = parcel_prepare(&parcel);
  int descriptor = -1;
  if (recvmsg(channel, message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1 && CMSG_FIRSTHDR(message))
    memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(message)), sizeof descriptor);
  return descriptor;
}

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
  if (setup->confinement && !send_descriptor(setup->channel, confinement_enter(setup->confinement)))
    _exit(1);
}

static void on_child_end(int signal G_GNUC_UNUSED) {}

/* SIGCHLD stays blocked outside process_await_any, so that no child's exit is missed. */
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
  guint count = g_slist_length(supervisors);
  g_autofree struct pollfd *polled = g_new0(struct pollfd, count + 1);
  struct pollfd *next = polled;
  for (const GSList *item = supervisors; item; item = item->next)
    *next++ = (struct pollfd){((const Supervisor *)item->data)->requests, POLLIN, 0};
  ppoll(polled, count, &limit, &none);
  next = polled;
  for (const GSList *item = supervisors; item; item = item->next)
    if (next++->revents & POLLIN)
      supervisor_answer(item->data);
}

static char **environment_of(const Launch *launch) {
  const GPtrArray *changes = launch->environment;
  char **environment =
      launch->confinement ? confinement_environment(launch->confinement) : g_get_environ();
  for (guint i = 0; changes && i < changes->len; i++) {
    g_auto(GStrv) parts = g_strsplit(changes->pdata[i], "=", 2);
    if (g_str_equal(parts[0], "PATH+")) {
      const char *rest = g_environ_getenv(environment, "PATH");
      g_autofree char *path = g_strconcat(parts[1], ":", rest ? rest : "/usr/bin:/bin", NULL);
      environment = g_environ_setenv(environment, "PATH", path, TRUE);
    } else {
      environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], TRUE)
                             : g_environ_unsetenv(environment, parts[0]);
    }
  }
  return environment;
}

/* An argv that ends in NULL. The strings are not copied. */
static char **as_vector(const GPtrArray *argv) {
  char **vector = g_new0(char *, argv->len + 1);
  memcpy(vector, argv->pdata, argv->len * sizeof *vector);
  return vector;
}

static bool spawn(const Launch *launch, ChildSetup *setup, Process *process, GError **error) {
  g_autofree char **argv = as_vector(launch->argv);
  g_auto(GStrv) environment = environment_of(launch);
  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD |
                      (launch->confinement ? G_SPAWN_SEARCH_PATH_FROM_ENVP : G_SPAWN_SEARCH_PATH);
  /* GLib closes the descriptor that it is given as stdout. Were that 2, the child would have no
   * stderr, so it gets a duplicate. */
  int errors = fcntl(launch->shows_output ? STDERR_FILENO : process->errors, F_DUPFD_CLOEXEC,
                     STDERR_FILENO + 1);
  int output = launch->merges_output || launch->shows_output ? errors : process->output;
  process->has_ended =
      !g_spawn_async_with_fds(launch->folder, argv, environment, flags, set_up_child, setup,
                              &process->pid, -1, output, errors, error);
  if (errors >= 0)
    close(errors);
  return !process->has_ended;
}

static bool spawn_confined(const Launch *launch, ChildSetup *setup, Process *process,
                           GError **error) {
  int channel[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
    return FAIL(error, "cannot confine a child: %s", g_strerror(errno));
  setup->confinement = launch->confinement;
  setup->channel = channel[1];
  bool has_started = spawn(launch, setup, process, error);
  process->supervisor =
      (Supervisor){receive_descriptor(channel[0]), process->pid, launch->confinement};
  close(channel[0]);
  close(channel[1]);
  if (process->supervisor.requests < 0)
    return has_started &&
           FAIL(error, "cannot confine %s, so it was not run", (char *)launch->argv->pdata[0]);
  supervisors = g_slist_prepend(supervisors, &process->supervisor);
  return has_started;
}

static void end_supervision(Process *process) {
  if (process->supervisor.requests < 0)
    return;
  supervisors = g_slist_remove(supervisors, &process->supervisor);
  close(process->supervisor.requests);
  process->supervisor.requests = -1;
}

Process *process_start(const Launch *launch, GError **error) {
  g_autoptr(Process) process = g_new(Process, 1);
  *process = (Process){.output = memfd_create("stdout", MFD_CLOEXEC),
                       .errors = memfd_create("stderr", MFD_CLOEXEC),
                       .has_ended = true,
                       .supervisor = {.requests = -1}};
  if (process->output < 0 || process->errors < 0) {
    (void)FAIL(error, "cannot capture the output of a child: %s", g_strerror(errno));
    return NULL;
  }
  process->shows_output = launch->shows_output;
  watch_children();
  ChildSetup setup = {.parent = getpid(), .fixes_addresses = launch->fixes_addresses};
  bool is_confined = launch->confinement && !confinement_obstacle();
  return (is_confined ? spawn_confined : spawn)(launch, &setup, process, error)
             ? g_steal_pointer(&process)
             : NULL;
}

bool process_wait_a_while(Process *process, double seconds, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  while (!process_has_ended(process) && g_timer_elapsed(timer, NULL) < seconds) {
    if (interrupt_count() > 0)
      return FAIL(error, "interrupted");
    if (!process->shows_output)
      progress_continue();
    process_await_any(100);
  }
  return true;
}

bool process_wait_at_most(Process *process, double seconds, bool *was_late, GError **error) {
  if (!process_wait_a_while(process, seconds, error))
    return false;
  if (process_has_ended(process))
    return true;
  kill(-process->pid, SIGKILL);
  if (was_late)
    *was_late = true;
  return process_wait(process, error);
}

bool process_wait(Process *process, GError **error) {
  return process_wait_a_while(process, G_MAXDOUBLE, error);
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
  end_supervision(process);
  close(process->output);
  close(process->errors);
  g_free(process);
}

bool process_has_ended(Process *process) {
  if (!process->has_ended)
    process->has_ended = waitpid(process->pid, &process->status, WNOHANG) == process->pid;
  if (process->has_ended && process->supervisor.requests >= 0) {
    kill(-process->pid, SIGKILL); /* what a confined child started must not outlive it */
    end_supervision(process);
  }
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
