/* What the plugin found out about the two sides. docs/design/check-protocol.md describes it. */
#ifndef TWINCALL_MODEL_ANALYSIS_H
#define TWINCALL_MODEL_ANALYSIS_H

#include "model/remarks.h"

/* A function or variable whose code or value changed. */
typedef struct {
  Item item;
  char *name;
  char *file;
  long long line;
  char *symbol; /* its name in the object, which only `twincall run` knows; or NULL */
} ChangedSymbol;

typedef struct {
  Item item;
  char *name;
  char *file;         /* or NULL */
  long long line;     /* or NO_NUMBER */
  GPtrArray *reaches; /* the changed symbols that it can reach; NULL if it is not in the analysis */
  bool is_helper;     /* it reaches no change, and is called only to build or read state */
  char *obstacle;     /* why it cannot be called, or NULL */
  char *prototype;    /* or NULL */
  char *sketch;       /* statements that call it, as a start for a harness; or NULL */
} Target;

/* A probe reports that one stretch ran. A stretch is a piece of a changed function whose code
 * always runs together. See docs/design/lines.md. */
typedef struct {
  Item item;
  char *function;
  char *file;
  GArray *lines; /* of long long; empty on the old side */
  char *key;     /* the same in all copies of this code, such as those of an inline function */
  /* The changed symbols that it belongs to: its function, or those that use it as a helper. Empty
   * if its function is added or removed, and no changed function uses it. */
  GPtrArray *changes;
  bool is_old;
  bool is_data; /* it stands for entries of a variable, which `function` names */

  /* The remaining fields describe changed code, which the other side lacks or has elsewhere. */
  bool is_changed;
  bool is_dead;
  bool is_proved; /* its function behaves as before */
  bool aborts;
  GArray *changed;        /* the lines of the changed code */
  GArray *jumps;          /* lines whose only change is a jump */
  long long label_before; /* if it stands for a `case`, the line on which its code begins; or 0 */
  /* A hash of the operations that the other side lacks, so it is equal wherever one edited macro is
   * used in a function. NULL if the code only moved. */
  char *novelty;
} Probe;

typedef enum {
  FATE_KEPT,
  FATE_GONE,
  FATE_STATIC,
  FATE_HIDDEN,
  FATE_OTHER_PARAMETERS, /* it has more or fewer parameters */
  FATE_RETYPED,
} Fate;

/* A function or variable that the old revision offered to other files. */
typedef struct {
  Item item;
  char *name;
  Fate fate;
  char *file; /* with `line`, its old definition */
  long long line;
  char *old_type;
  char *new_type;
} Export;

typedef enum { BLIND_DESCRIPTOR, BLIND_SETTING } BlindSource;

/* A changed function reads an input that the worker never fills in: the contents of a file
 * descriptor, or a public variable that only callers set. */
typedef struct {
  Item item;
  char *function;
  BlindSource source;
  char *variable; /* or NULL */
} BlindSpot;

typedef struct {
  Item item;
  GPtrArray *changed; /* of ChangedSymbol */
  GPtrArray *targets;
  GPtrArray *gaps;
  GPtrArray *probes;
  GPtrArray *blind_spots;
  GPtrArray *adapters;
  GPtrArray *exports;

  /* Lists of names. */
  GPtrArray *unknown;
  GPtrArray *functions;
  GPtrArray *added;
  GPtrArray *removed;
  GPtrArray *builders;
  GPtrArray *unreached;

  GPtrArray *dictionary; /* constants, in hexadecimal */
  Answer automatic;      /* no function is named or marked */
  bool has_worker;
  GPtrArray *parts; /* names of the object files, if a huge worker is split into several */
} Analysis;

extern const ItemType changed_symbol_type;
extern const ItemType target_type;
extern const ItemType probe_type;
extern const ItemType blind_spot_type;
extern const ItemType export_type;
extern const ItemType analysis_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, item_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, item_free)

/* Each returns NULL if there is no such index or name. */
const Probe *analysis_probe(const Analysis *analysis, long long index);
const Target *analysis_target(const Analysis *analysis, const char *name);
const ChangedSymbol *analysis_change(const Analysis *analysis, const char *name);

#endif
