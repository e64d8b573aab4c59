#include "process.h"

#include "core/hooks.h"
#include "core/thread.h"
#include "libc/libc.h"
#include "summary.h"
#include "support/asan.h"
#include "support/options.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The process that the tallies belong to. The child of a vfork shares them, and must not report. */
static pid_t owner;

/* A worker reports to the driver instead. */
static void write_summary(void) {
  if (getpid() == owner && !(tc_this_thread() && tc_this_thread()->apart))
    tc_summarise();
}

/* A finding turns success into failure; a failure of the program's own is kept. */
static int prepare_exit(int status) {
  write_summary();
  bool overrides = (status & 0xff) == 0 && getpid() == owner && tc_has_diverged();
  return overrides ? (int)tc_options.exit_code : status;
}

void __twincall_exit_now(int status) {
  _exit(prepare_exit(status));
}

void __twincall_quick_exit(int status) {
  quick_exit(prepare_exit(status));
}

void __twincall_before_exec(void) {
  write_summary();
}

void tc_halt_if_diverged(void) {
  if (!tc_has_diverged())
    return;
  (void)fflush(NULL);
  __twincall_exit_now(0);
}

/* It is registered before any of the program's handlers, and so runs after them. glibc lets a
 * handler call exit again, and then goes on with the rest under the new status. */
static void at_exit(int status, void *unused) {
  (void)unused;
  int final_status = prepare_exit(status);
  if (final_status != status)
    exit(final_status);
}

static void start_anew_in_child(void) {
  owner = getpid();
  tc_forget_findings();
  tc_reset_summary_in_child();
}

void tc_read_options(const char *text) {
  int error = errno;
  char buffer[TC_TALLY_TEXT];
  struct tc_text problem = tc_text_in(buffer, sizeof buffer);
  tc_print(&problem, "TWINCALL_OPTIONS: ");
  if (!tc_options_parse(&tc_options, text ? text : "", &problem))
    tc_die(buffer);
  if (tc_log(&(struct tc_text){0}) != 0) /* fail now if the log cannot be written */
    _exit(TC_BAD_USAGE);
  errno = error;
}

void tc_set_process_hooks(void) {
  if (tc_hooks.prepare_exit)
    return;
  tc_hooks.libc_by_name = tc_libc_by_name;
  tc_hooks.libc_by_address = tc_libc_by_address;
  tc_hooks.allocator_by_name = tc_allocator_by_name;
  tc_hooks.transcribed_model = tc_transcribed_model;
  tc_hooks.obstruct = tc_obstruct;
  tc_hooks.prepare_exit = prepare_exit;
}

/* A worker links the runtime as an archive. It gets this constructor because every instrumented
 * file calls __twincall_register, which uses this file. */
__attribute__((constructor)) static void start(void) {
  int error = errno;
  tc_set_process_hooks();
  tc_read_options(getenv("TWINCALL_OPTIONS"));
  owner = getpid();
  on_exit(at_exit, NULL);
  if (__sanitizer_set_death_callback)
    __sanitizer_set_death_callback(write_summary);
  pthread_atfork(NULL, NULL, start_anew_in_child);
  errno = error;
}
