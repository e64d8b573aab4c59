/* One run from the command line to a stored report, for `check`, `fuzz`, `try` and `repair`. */
#ifndef TWINCALL_COMMANDS_GATE_H
#define TWINCALL_COMMANDS_GATE_H

#include "commands/command.h"
#include "search/search.h"

typedef struct {
  Workspace *workspace;
  Database *database;
  GPtrArray *stored; /* the latest findings of earlier runs */
  Subject *subject;
  Search *search;
} Gate;

/* Builds the revisions, and begins a run in the database. */
Gate *gate_open(const Options *options, GError **error);
void gate_close(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_close)

/* Tries what is known, and searches for more. */
void gate_search(Gate *gate);

/* Ends the search, and returns its report. */
Report *gate_report(Gate *gate);

/* If that fails, the verdict still stands, and there is a warning. */
void gate_store(Database *database, const Report *report);

/* Stores and prints a report, and writes the files that were asked for. */
bool gate_publish(Gate *gate, const Report *report, GError **error);

/* All of these steps, as a command. */
ExitStatus gate_command(const Syntax *syntax, char **argv);

#endif
