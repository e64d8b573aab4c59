/* The commands of `twincall`, and what they share. */
#ifndef TWINCALL_COMMAND_H
#define TWINCALL_COMMAND_H

#include <glib.h>

/* 1 and 3 belong to the verdicts `diverged` and `inconclusive`. */
typedef enum { STATUS_OK = 0, STATUS_ERROR = 2 } ExitStatus;

/* argv[0] is the command's name. */
ExitStatus config_command(int argc, char **argv);

/* Both print to stderr and return STATUS_ERROR. The second also points at --help. */
ExitStatus command_failure(const GError *error);
ExitStatus command_bad_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
