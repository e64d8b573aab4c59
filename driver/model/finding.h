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

/* How a finding shows in one target. */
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
  FindingPlace *place; /* `path` as data; NULL in what an earlier release stored */
  Values *values;      /* `old` and `new` as data; NULL only if `place` is */
  char *family;        /* an id of the target, the kind and the place */
  char *code;          /* a digest of the source behind it, by which an acceptance lapses */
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

typedef struct {
  Sighting seen;   /* in the first target that showed it */
  GPtrArray *also; /* a Sighting for each of the others */
  char *id;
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

/* Whether its witness runs one of the project's own executables, and so is a command and not C. */
bool sighting_is_of_launch(const Sighting *sighting);

const char *finding_kind_word(const Finding *finding);

/* Adds a copy of a finding in one target to the list. If the list has its id, it joins that
 * finding's `also`. Returns the finding in the list. */
Finding *findings_join(GPtrArray *findings, const Finding *single);

/* The reverse: a finding of its own for each target. */
GPtrArray *finding_split(const Finding *finding);
GPtrArray *findings_split(const GPtrArray *findings);

/* The ids of those whose first target is this one. */
GPtrArray *finding_ids_in(const GPtrArray *singles, const char *target);

/* Whether both differ at the same place of one target, and `simpler` does so with only some of the
 * changed functions that `wider` needs. `wider` then says nothing new. */
bool finding_explains(const Finding *simpler, const Finding *wider);

#endif
