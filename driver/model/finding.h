/* A difference between the two sides. docs/reports.md describes the fields as JSON has them. */
#ifndef TWINCALL_MODEL_FINDING_H
#define TWINCALL_MODEL_FINDING_H

#include "model/lines.h"
#include "model/values.h"

typedef enum {
  FINDING_UNKNOWN, /* from a later release */
  FINDING_RETURN,
  FINDING_STATE,
  FINDING_OUTPUT,
  FINDING_EXIT,
  FINDING_CRASH,
  FINDING_HANG,
  FINDING_LEAK,
  FINDING_INVARIANT,
  FINDING_SLOW,
  FINDING_RACE,
  FINDING_INTERFACE,
  FINDING_KIND_COUNT
} FindingKind;
extern const char *const finding_kind_words[FINDING_KIND_COUNT];

typedef enum {
  PARAMETER_OTHER,
  PARAMETER_INT, /* which may be a file descriptor */
  PARAMETER_POINTER,
  PARAMETER_STREAM,
} ParameterKind;

typedef struct {
  Item item;
  char *name; /* empty if the declaration gives none */
  char *type;
  ParameterKind kind;
} Parameter;

/* The call that differed. Types are spelt as C. */
typedef struct {
  Item item;
  char *result;
  long long occurrence; /* which of a harness's calls of the target differed, from 1 */
  GPtrArray *parameters;

  /* The witness in two parts; NULL unless it is a sequence of calls. */
  char *setup;      /* the statements before this call */
  char *expression; /* this call */
} Call;

/* Undefined behaviour that the old side survived on a witness. */
typedef struct {
  Item item;
  char *what;
  char *file;
  long long line;
} Undefined;

typedef struct Invocation Invocation;

/* How a finding shows at one place of one target. */
typedef struct {
  Item item;
  char *target;
  char *path;
  char *old;
  char *new;
  char *witness;
  char *prelude;

  /* Any of these may be NULL. */
  char *input; /* hexadecimal */
  char *program;
  Call *call;
  Invocation *launch;  /* if the witness is a command, and not C */
  FindingPlace *place; /* `path` as data; NULL in what an earlier release stored */
  Values *values;      /* `old` and `new` as data; NULL only if `place` is */
  char *family;        /* an id of the target, the kind and the place */
  char *code;          /* a digest of the source behind it, by which an acceptance lapses */
  char *key;           /* an id of the kind, the place and the changed functions; see finding_key */
  char *way;           /* an id of how the values differ and of the path taken */
  Undefined *old_undefined;
} Sighting;

typedef struct {
  Item item;
  char *file;
  long long line;
} FindingSite;

/* Any one of these would let the witness pass. */
typedef struct {
  Item item;
  long long ulps; /* or NO_NUMBER */
  double rel_tol; /* or NaN */
  double abs_tol;
} Tolerance;

/* Why a finding was accepted. */
typedef struct {
  Item item;
  char *as; /* "fix" or "equivalent" */
  char *why;
} Approval;

/* One struct serves for a finding, for each of its variants, and for a "single": one sighting with
 * all that is known of it. */
typedef struct {
  Sighting seen;       /* the most visible */
  GPtrArray *also;     /* a Sighting for each other target */
  GPtrArray *variants; /* of Finding, `seen` first; NULL in a variant, a single or an old report */
  GPtrArray *edits;    /* names of the hunks that its witness ran, or NULL */
  char *id;            /* empty in a single that is yet to be grouped */
  bool was_printed;
  FindingKind kind;
  GPtrArray *cause; /* names of changed functions */
  char *file;       /* with `line`, the changed line that best explains it */
  long long line;
  GPtrArray *removed; /* of SourceLine, around that line */
  GPtrArray *added;

  /* Any of these may be NULL. */
  FindingSite *site; /* where the new side differed */
  char *sanitizer_report;
  char *configuration;
  char *harness;
  Tolerance *tolerance;
  char *command; /* with `folder`, the test in which `twincall run` met it */
  char *folder;
  Approval *acceptance;
} Finding;

/* What a worker reports or the store holds, before a replay has confirmed it. */
typedef struct {
  Finding claim;     /* from a worker, `file` and `line` are the site */
  bool is_private;   /* it is only worth a note, as no caller can see it */
  bool is_undefined; /* it follows undefined behaviour of the old side */
  bool is_stored;
  GArray *probes;   /* those that the differing call ran */
  char *workers_id; /* in a further configuration, the id before that was mixed in; else NULL */
} Candidate;

extern const ItemType parameter_type;
extern const ItemType call_type;
extern const ItemType sighting_type;
extern const ItemType site_type;
extern const ItemType tolerance_type;
extern const ItemType approval_type;
extern const ItemType finding_type;
extern const ItemType candidate_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tolerance, item_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, item_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidate, item_free)

const char *finding_kind_word(const Finding *finding);

/* In what an earlier release stored, the id is the key. */
const char *finding_key(const Finding *finding);

/* A single for each sighting. findings_group, in model/grouping.h, is the reverse. */
GPtrArray *finding_split(const Finding *finding);
GPtrArray *findings_split(const GPtrArray *findings);

/* The ids of those whose first target is this one. */
GPtrArray *finding_ids_in(const GPtrArray *singles, const char *target);

/* Whether both differ in the same way at the same place of one target, and `simpler` does so with
 * only some of the changed functions that `wider` needs. `wider` then says nothing new. */
bool finding_explains(const Finding *simpler, const Finding *wider);

#endif
