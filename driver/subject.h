/* What is being checked: two revisions, and all that is learnt of them before the search. */
#ifndef TWINCALL_SUBJECT_H
#define TWINCALL_SUBJECT_H

#include "options.h"
#include "revisions/revision.h"
#include "sources/reach.h"
#include "store/workspace.h"
#include "support/json.h"

typedef struct {
  const Options *options;
  const Workspace *workspace;
  gint64 start_time; /* microseconds since the epoch */

  Revision *revisions[SIDE_COUNT];
  GPtrArray *changed_files; /* code that differs by more than comments and spacing; with `fuzz`, all
                               that was asked for */
  GPtrArray *units[SIDE_COUNT];
  GPtrArray *harness[SIDE_COUNT]; /* its one unit, or none */
  Index *indexes[SIDE_COUNT];
  GPtrArray *link_flags;
  GPtrArray *hunks;
  GPtrArray *harness_hunks; /* no change to check, since both sides get the new text */
  json_t *diff;             /* as in the report, without `ran` */
  GHashTable *wrapped;      /* from a macro or an enumerator to the function that checks it */
  bool has_chosen_targets;  /* by --function or by marks */

  json_t *analysis; /* as in docs/check-protocol.md */
  char *worker;     /* NULL if there is nothing to run */

  json_t *gaps; /* what changed and cannot be checked: {name, reason} */
  json_t *notes;

  json_t *acceptances; /* as in triage/acceptances.h */
  json_t *waivers;     /* as in the report */
  json_t *fixes;       /* the inputs of --fixes: {file, input} */
} Subject;

/* Opens both revisions, and finds the files that changed. */
Subject *subject_open(const Options *options, const Workspace *workspace, GError **error);

/* The same, and builds the worker. */
Subject *subject_build(const Options *options, const Workspace *workspace, GError **error);

void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

#endif
