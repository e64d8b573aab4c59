#include "output.h"

#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 1024 };

const char *tc_style(enum tc_style style) {
  static const char *const codes[] = {"\033[0m", "\033[1m", "\033[1;31m", "\033[1;32m",
                                      "\033[1;33m"};
  const char *refusal = getenv("NO_COLOR");
  const char *terminal = getenv("TERM");
  bool is_unwanted = (refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0);
  return !is_unwanted && isatty(STDERR_FILENO) ? codes[style] : "";
}

/* Holds back SIGPIPE: a pipe whose reader has gone must not kill the program. */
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
  /* The changed mode tells `twincall run` that the log is incomplete, even on a full disk. */
  if (error && tc_options.is_driven)
    chmod(tc_options.log, S_IRWXU);
  if (error) {
    char buffer[PATH_MAX + MESSAGE_BYTES];
    struct tc_text message = tc_text_in(buffer, sizeof buffer);
    tc_print(&message, "twincall: cannot write the log %s: %s\n", tc_options.log,
             strerrordesc_np(error));
    tc_say(&message);
  }
  return error;
}

void tc_die(const char *message) {
  char buffer[MESSAGE_BYTES];
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print(&text, "twincall: %s\n", message);
  tc_say(&text);
  _exit(TC_BAD_USAGE);
}
