/* The "gate": the steps from a command line to a stored report, which `check`, `fuzz`, `try` and
 * `repair` share. */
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

/* Replays the accepted and the stored witnesses, and searches for new differences. */
void gate_search(Gate *gate);

/* Ends the search, and returns its report. */
Report *gate_report(Gate *gate);

/* Stores the report. A failure is only a warning, and does not change the verdict. */
void gate_store(Database *database, const Report *report);

/* Stores and prints a report, and writes the files that were asked for. */
bool gate_publish(Gate *gate, const Report *report, GError **error);

/* All of these steps, as a command. */
ExitStatus gate_command(const Syntax *syntax, char **argv);

#endif
