/* The commands of `twincall`, and what they share. */
#ifndef TWINCALL_COMMANDS_COMMAND_H
#define TWINCALL_COMMANDS_COMMAND_H

#include "model/options.h"
#include "model/report.h"

typedef enum {
  STATUS_OK = 0,
  STATUS_DIVERGED = 1,
  STATUS_ERROR = 2,
  STATUS_INCONCLUSIVE = 3
} ExitStatus;

/* argv[0] is the command's name. */
ExitStatus accept_command(int argc, char **argv);
ExitStatus check_command(int argc, char **argv);
ExitStatus config_command(int argc, char **argv);
ExitStatus export_command(int argc, char **argv);
ExitStatus emit_test_command(int argc, char **argv);
ExitStatus fuzz_command(int argc, char **argv);
ExitStatus list_command(int argc, char **argv);
ExitStatus merge_command(int argc, char **argv);
ExitStatus repair_command(int argc, char **argv);
ExitStatus replay_command(int argc, char **argv);
ExitStatus report_command(int argc, char **argv);
ExitStatus run_command(int argc, char **argv);
ExitStatus show_command(int argc, char **argv);
ExitStatus try_command(int argc, char **argv);

extern const Syntax check_syntax;
extern const Syntax fuzz_syntax;
extern const Syntax repair_syntax;
extern const Syntax try_syntax;

/* Reads the options of a command that has a Syntax, and sees that its reports can be written. On
 * failure it prints why, and returns NULL. */
Options *command_options(const Syntax *syntax, char **argv);

/* For commands without a Syntax. command_parse leaves the arguments that are not options in argv.
 * --help prints and exits. */
typedef struct {
  const char *parameters;
  const char *summary;
  const char *examples;
  const GOptionEntry *entries;
} Usage;
bool command_parse(const Usage *usage, int *argc, char ***argv, GError **error);

/* The same for a command whose one argument is the id of a finding. Returns the id, or prints an
 * error and returns NULL. */
const char *command_parse_id(const Usage *usage, int argc, char **argv);

ExitStatus report_exit_status(const Report *report, const Options *options);

void command_warn(const char *message);

/* Both print to stderr and return STATUS_ERROR. The second also points at --help. */
ExitStatus command_failure(const GError *error);
ExitStatus command_bad_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
