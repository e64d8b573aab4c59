#include "run/suite.h"

#include "model/remarks.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <signal.h>
#include <string.h>

enum { POLL_MS = 100, GRACE_MS = 2000, COMMAND_NOT_FOUND = 127 };

static const char gap_name[] = "the test command";

bool suite_verify(const Options *options, GError **error) {
  const char *program = options->command->pdata[0];
  g_autofree char *found = g_find_program_in_path(program);
  if (found || strchr(program, '/'))
    return true;
  return FAIL(error, "the test command %s is not in PATH. %s", program,
              strchr(program, ' ') ? "No shell reads it; write: -- sh -c '...'"
                                   : "For a program that the build makes, write ./ before it");
}

/* A shadow program answers SIGABRT by logging its counts, which name the call that it was in. */
static void stop(Process *tests) {
  process_signal_group(tests, SIGABRT);
  for (int waited = 0; waited < GRACE_MS && process_signal_group(tests, 0); waited += POLL_MS) {
    g_usleep(POLL_MS * 1000UL);
    process_has_ended(tests);
  }
  process_signal_group(tests, SIGKILL);
}

static void judge_end(Subject *subject, Process *tests) {
  if (interrupt_count() > 0) {
    gap_add(subject->gaps, CAUSE_INTERRUPTED, gap_name, "the test command was interrupted");
  } else if (!process_has_ended(tests)) {
    gap_add(subject->gaps, CAUSE_INTERRUPTED, gap_name,
            "the test command had not ended after %g s, and was stopped; --time sets that limit",
            subject->options->seconds);
  } else if (process_exit_status(tests) != 0) {
    g_autofree char *end = process_describe_end(tests);
    gap_add(subject->gaps, CAUSE_INTERRUPTED, gap_name, "the test command ended with %s, %s", end,
            process_exit_status(tests) == COMMAND_NOT_FOUND
                ? "by which a shell says that a program was not found"
                : "so some of its tests may not have run");
  }
}

bool suite_run(Subject *subject, const Build *build, SuiteWatcher *watch, void *data,
               GError **error) {
  const Options *options = subject->options;
  g_autofree char *command = strings_join(options->command, " ");
  progress_step("running the tests: %s", command);
  g_autoptr(GError) cause = NULL;
  g_autoptr(Process) tests = process_start(&(Launch){.argv = options->command,
                                                     .folder = build->copy->folder,
                                                     .environment = build->copy->environment,
                                                     .shows_output = true},
                                           &cause);
  if (!tests)
    return FAIL(error, "cannot start the test command in the built copy of %s: %s",
                subject->revisions[NEW]->label, cause->message);
  g_autoptr(GTimer) timer = g_timer_new();
  while (!process_has_ended(tests) && interrupt_count() == 0 &&
         g_timer_elapsed(timer, NULL) < options->seconds) {
    process_await_any(POLL_MS);
    watch(data, g_timer_elapsed(timer, NULL));
  }
  judge_end(subject, tests);
  stop(tests); /* what it left running, too */
  watch(data, g_timer_elapsed(timer, NULL));
  return true;
}
