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
  GPtrArray *reaches; /* changed names; NULL if the analysis does not list this function */
  bool is_helper;     /* it reaches no change, and is called only to build or read state */
  char *obstacle;     /* why it cannot be called, or NULL */
  char *prototype;    /* or NULL */
  char *sketch;       /* statements that call it, as a start for a harness; or NULL */
} Target;

/* A stretch of a changed function, which reports that it ran. */
typedef struct {
  Item item;
  char *function;
  char *file;
  GArray *lines;      /* of long long; empty on the old side */
  char *key;          /* the same in each copy of this code */
  GPtrArray *changes; /* the changed names that lead to it; none if it is only added or removed */
  bool is_old;
  bool is_data; /* it stands for entries of a variable, which `function` names */

  /* The rest is about code that the other side lacks, or has elsewhere. */
  bool is_changed;
  bool is_dead;
  bool is_proved; /* its function behaves as before */
  bool aborts;
  GArray *changed;        /* the lines of that code */
  GArray *jumps;          /* those on which it only jumps */
  long long label_before; /* if it stands for a `case`, the line on which its code begins; or 0 */
  char *novelty; /* the same wherever one edit of a macro shows in a function; NULL if it moved */
} Probe;

typedef enum {
  FATE_KEPT,
  FATE_GONE,
  FATE_STATIC,
  FATE_HIDDEN,
  FATE_OTHER_PARAMETERS, /* more, or fewer */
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

/* A changed function reads something that the worker leaves empty. */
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
  GPtrArray *parts; /* the objects of a huge worker */
} Analysis;

extern const ItemType changed_symbol_type;
extern const ItemType target_type;
extern const ItemType probe_type;
extern const ItemType blind_spot_type;
extern const ItemType export_type;
extern const ItemType analysis_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, item_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, item_free)

/* NULL if it has none of that name. */
const Probe *analysis_probe(const Analysis *analysis, long long index);
const Target *analysis_target(const Analysis *analysis, const char *name);
const ChangedSymbol *analysis_change(const Analysis *analysis, const char *name);

#endif
