/* Writes to stderr and to the log. No descriptor stays open: the program may count or close them.
 */
#include "report.h"
#include "support/options.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *tc_style(enum tc_style style) {
  static const char *const codes[] = {"\033[0m", "\033[1m", "\033[1;31m", "\033[1;32m",
                                      "\033[1;33m"};
  const char *refusal = getenv("NO_COLOR");
  const char *terminal = getenv("TERM");
  bool is_unwanted = (refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0);
  return !is_unwanted && isatty(STDERR_FILENO) ? codes[style] : "";
}

/* If nobody reads it any more, that must not be the end of the program. */
static int write_quietly(const struct tc_text *text, int descriptor) {
  sigset_t broken_pipe;
  sigset_t mask;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &mask);
  int error = tc_text_write(text, descriptor);
  if (error == EPIPE && !sigismember(&mask, SIGPIPE))
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  return error;
}

void tc_say(const struct tc_text *text) {
  write_quietly(text, STDERR_FILENO);
}

int tc_log(const struct tc_text *line) {
  if (!*tc_options.log)
    return 0;
  int descriptor = open(tc_options.log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  int error = descriptor < 0 ? errno : write_quietly(line, descriptor);
  if (descriptor >= 0 && close(descriptor) != 0 && !error)
    error = errno;
  if (error && tc_options.is_driven) /* tells the driver, and needs no room on the disk */
    chmod(tc_options.log, S_IRWXU);
  if (error) {
    char buffer[PATH_MAX + TC_TALLY_TEXT];
    struct tc_text message = tc_text_in(buffer, sizeof buffer);
    tc_print(&message, "twincall: cannot write the log %s: %s\n", tc_options.log,
             strerrordesc_np(error));
    tc_say(&message);
  }
  return error;
}
