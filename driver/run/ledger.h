/* What the compilers and the programs of a run have logged. docs/design/run-protocol.md describes
 * the events. */
#ifndef TWINCALL_RUN_LEDGER_H
#define TWINCALL_RUN_LEDGER_H

#include "model/analysis.h"
#include "model/evidence.h"

#include <stdio.h>

typedef enum {
  SYMBOL_CHANGED, /* first, so that a state that is not understood is never taken for harmless */
  SYMBOL_SAME,
  SYMBOL_ADDED,
  SYMBOL_UNPAIRED, /* the old side did not build its file */
} SymbolState;

typedef enum { SYMBOL_FUNCTION, SYMBOL_CONSTANT, SYMBOL_VARIABLE } SymbolKind;

/* What the plugin said of one definition as it compiled the new side. */
typedef struct {
  Item item;
  SymbolState state;
  SymbolKind kind;
  char *name;   /* in the source */
  char *symbol; /* in the object */
  char *file;
  long long line;
  bool is_local;
  GPtrArray *constants; /* the changed ones that it names */
  GPtrArray *probes;    /* the first stands for the function's entry */
} LoggedSymbol;

typedef struct {
  Finding claim;      /* `file` and `line` are the site, and `folder` is the test's */
  GPtrArray *command; /* the test's arguments */
  char *frames;       /* the stack traces, for people */
  GPtrArray *writers; /* the functions that were running when a side wrote the place */
  GPtrArray *probes;  /* the keys of those that first ran in this call */
  GPtrArray *trail;   /* the keys of all that ran in it and stand for changed code */

  /* The way in which it differs. `last_probes` is empty for a kind that has only one. */
  long long classes;      /* of the two values, such as zero and negative */
  GPtrArray *last_probes; /* the last of `trail` on the old and the new side, or "" */
} LoggedFinding;

typedef struct {
  char *path;
  off_t consumed;          /* bytes of the file */
  bool is_damaged;         /* some line was no event, or a program marked the file as incomplete */
  GPtrArray *symbols;      /* each file, symbol and state once */
  GHashTable *symbol_keys; /* those three, for ledger_has_symbol */
  GPtrArray *probes;       /* of Probe, each key once */
  GHashTable *probe_keys;
  GHashTable *named;   /* the --function names that some file defines */
  GHashTable *taken;   /* the functions whose address some file takes */
  GPtrArray *effects;  /* the files whose constructors, aliases or assembly changed */
  GHashTable *ran;     /* from a probe's key to the names of the targets that it ran in */
  GPtrArray *findings; /* each id and way once, in the order in which they were first met */
  GPtrArray *tallies;
  GHashTable *compared;   /* the names of the targets in which a probe ran */
  GHashTable *unfinished; /* the names of those whose program ended during a call */
} Ledger;

Ledger *ledger_new(const char *path);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* Takes in the lines that were completed since the last time, and says if there were any. */
bool ledger_catch_up(Ledger *ledger);

/* The names of the targets in whose comparisons a probe, or a function, ran. Never NULL. */
const GPtrArray *ledger_targets_of_probe(const Ledger *ledger, const char *key);
const GPtrArray *ledger_callers_of(const Ledger *ledger, const LoggedSymbol *symbol);

/* Whether some compilation logged the same symbol of the same file in this state. */
bool ledger_has_symbol(const Ledger *ledger, const LoggedSymbol *symbol, SymbolState state);

bool symbol_is(const LoggedSymbol *symbol, SymbolState state, SymbolKind kind);

#endif
