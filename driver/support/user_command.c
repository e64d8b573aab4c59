#include "support/user_command.h"

#include "support/error.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <signal.h>
#include <sys/stat.h>

enum { MOST_OUTPUT_MIB = 16, POLL_MS = 20 };

static bool has_flooded(const UserCommand *command) {
  struct stat status;
  return command->output && stat(command->output, &status) == 0 &&
         status.st_size > MOST_OUTPUT_MIB << 20;
}

static bool watch(const UserCommand *command, Process *process, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  for (;; process_await_any(POLL_MS)) {
    bool has_ended = process_has_ended(process);
    if (has_flooded(command))
      return FAIL(error, "%s printed more than %d MiB, and was stopped", command->role,
                  MOST_OUTPUT_MIB);
    if (has_ended)
      break;
    if (interrupt_count() > 0)
      return FAIL(error, "%s was interrupted", command->role);
    if (g_timer_elapsed(timer, NULL) > command->seconds)
      return FAIL(error, "%s was stopped after %g s; --command-timeout gives it more",
                  command->role, command->seconds);
  }
  g_autofree char *end = process_describe_end(process);
  return process_exit_status(process) == 0 || FAIL(error, "%s ended with %s", command->role, end);
}

bool user_command_run(const UserCommand *command, GError **error) {
  const char *redirection =
      command->output ? "exec /bin/sh -c \"$1\" <\"$2\" >\"$3\"" : "exec /bin/sh -c \"$1\" <\"$2\"";
  g_autoptr(GPtrArray) argv = strings_of(
      WORDS("/bin/sh", "-c", redirection, "sh", command->line, command->input, command->output));
  g_autoptr(GPtrArray) environment = strings_new();
  strings_add_printf(environment, "TWINCALL_BRIEF=%s", command->input);
  progress_clear();
  g_autoptr(Process) process = process_start(
      &(Launch){.argv = argv, .environment = environment, .shows_output = true}, error);
  if (!process)
    return false;
  bool ok = watch(command, process, error);
  process_signal_group(process, SIGKILL);
  return ok;
}
