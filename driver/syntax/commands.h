/* The commands with which a test's shell script runs the project's tools. */
#ifndef TWINCALL_SYNTAX_COMMANDS_H
#define TWINCALL_SYNTAX_COMMANDS_H

#include <glib.h>

/* Adds a GBytes for each command, in the form of a TC_COMMAND_SEED. Nothing is expanded or run. */
void commands_of_script(const char *text, GPtrArray *found);

#endif
