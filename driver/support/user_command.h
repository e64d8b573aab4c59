/* A command that the user gave as one line: a proposer or an agent. The shell runs it. */
#ifndef TWINCALL_SUPPORT_USER_COMMAND_H
#define TWINCALL_SUPPORT_USER_COMMAND_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
  const char *role; /* "the agent" */
  const char *line;
  const char *input;  /* a file: its stdin, and $TWINCALL_BRIEF */
  const char *output; /* a file for its stdout, or NULL to show it as its stderr is shown */
  double seconds;
} UserCommand;

/* Fails unless it exits with 0, in time, and without flooding its output. Whatever it started is
 * stopped with it. */
bool user_command_run(const UserCommand *command, GError **error);

#endif
