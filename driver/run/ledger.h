/* What the compilers and the programs of a run have logged. docs/design/run-protocol.md describes
 * the events. */
#ifndef TWINCALL_RUN_LEDGER_H
#define TWINCALL_RUN_LEDGER_H

#include "model/evidence.h"

#include <stdio.h>

/* The JSON objects serve as tables, and hold the events as they were logged. */
typedef struct {
  char *path;
  off_t consumed;   /* bytes of the file */
  bool is_damaged;  /* some line was no event, or a program marked the file as incomplete */
  json_t *symbols;  /* by file, name and state */
  json_t *probes;   /* key to {key, function, file, lines} */
  json_t *named;    /* the --function names that some file defines */
  json_t *taken;    /* the functions whose address some file takes */
  json_t *effects;  /* the files whose constructors, aliases or assembly changed */
  json_t *ran;      /* key of a probe to the names of the targets that it ran in */
  json_t *findings; /* by id, in the order in which they were first met */
  GPtrArray *tallies;
  GHashTable *compared;   /* the names of the targets in which a probe ran */
  GHashTable *unfinished; /* of those whose program ended during a call */
} Ledger;

Ledger *ledger_new(const char *path);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* Takes in the lines that were completed since the last time, and says if there were any. */
bool ledger_catch_up(Ledger *ledger);

/* The targets in whose comparisons a function ran, as the keys of an object; or NULL. */
json_t *ledger_callers_of(const Ledger *ledger, const json_t *symbol);

bool symbol_is_changed(const json_t *symbol);
bool symbol_is(const json_t *symbol, const char *state, const char *kind);

#endif
