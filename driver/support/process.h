/* The one place that starts children. Each gets no input and a process group of its own, so that
 * Ctrl-C reaches only the driver, and each dies with the driver. */
#ifndef TWINCALL_SUPPORT_PROCESS_H
#define TWINCALL_SUPPORT_PROCESS_H

#include "support/confine/confinement.h"

typedef struct {
  const GPtrArray *argv;
  const char *folder; /* NULL: ours */
  /* Changes to our environment, or NULL: "NAME=value" sets, "NAME" unsets, "PATH+=folder"
   * prepends. */
  const GPtrArray *environment;
  bool merges_output;   /* stdout goes where stderr does */
  bool shows_output;    /* both go to our stderr as they come, and are not kept */
  bool fixes_addresses; /* no address randomization, where the system allows that */
  /* NULL only for our own tools and for what the user typed. If it is set, `environment` changes
   * the confinement's environment instead of ours. It must outlive the child. */
  const Confinement *confinement;
} Launch;

typedef struct Process Process;

Process *process_start(const Launch *launch, GError **error);

/* Fails if the user interrupts. */
bool process_wait(Process *process, GError **error);

/* The same, but it also returns when the time is over. */
bool process_wait_a_while(Process *process, double seconds, GError **error);

/* The same, but when the time is over the child and its group are killed. `was_late` may be NULL.
 */
bool process_wait_at_most(Process *process, double seconds, bool *was_late, GError **error);

/* Starts a child and waits for it. NULL if it cannot start, or if the user interrupts it. */
Process *process_run(const Launch *launch, GError **error);

/* Kills the child if it still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

bool process_has_ended(Process *process);
void process_signal(Process *process, int signal);

/* Signals the child's process group, even after the child has ended. False if the group is
 * empty. */
bool process_signal_group(const Process *process, int signal);

/* Sleeps until some child may have ended, a signal comes, or the time is over. */
void process_await_any(int milliseconds);

/* For a child that has ended. The status and the signal are -1 where they do not apply. */
int process_exit_status(const Process *process);
int process_fatal_signal(const Process *process);
char *process_describe_end(const Process *process);
GString *process_output(const Process *process);
char *process_errors(const Process *process);

/* Becomes another program. Returns only on failure. */
bool process_replace(const GPtrArray *argv, GError **error);

#endif
