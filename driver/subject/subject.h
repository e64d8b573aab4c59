/* What is being checked: two revisions in one configuration, and all that is learnt of them before
 * the search. */
#ifndef TWINCALL_SUBJECT_SUBJECT_H
#define TWINCALL_SUBJECT_SUBJECT_H

#include "model/acceptance.h"
#include "model/analysis.h"
#include "model/options.h"
#include "revisions/revision.h"
#include "sources/reach.h"
#include "sources/sources.h"
#include "store/workspace.h"
#include "subject/configuration.h"
#include "support/confine/confinement.h"

/* A file that --fixes names. */
typedef struct {
  Item item;
  char *file;
  char *input; /* hexadecimal */
} FixInput;
extern const ItemType fix_input_type;

/* One of the project's own executables, which is compiled only to be run. */
typedef struct {
  GPtrArray *paths;     /* of its units; it starts in the first */
  GPtrArray *new_names; /* identifiers that the patch adds to its files */
  bool is_tool;         /* else it is a test, an example or a harness */
} Guest;
Guest *guests_add(GPtrArray *guests, bool is_tool);

typedef struct {
  /* The fields down to `workers` are shared by all configurations. The *first* subject, which has
   * the project's own configuration, owns them. */
  const Options *options;
  const Workspace *workspace;
  gint64 start_time; /* microseconds since the epoch */
  Revision *revisions[SIDE_COUNT];
  GPtrArray *differing_files; /* of any kind, in order */
  GPtrArray *changed_files; /* code that differs by more than comments and spacing; with `fuzz`, all
                               that was asked for */
  Sources *sources;
  GPtrArray *link_flags;
  GPtrArray *harness_hunks; /* not checked, since both sides get the harness's new text */
  GPtrArray *acceptances;
  Confinement *compilers; /* they write only in `compiler_folder` */
  char *compiler_folder;
  Confinement *workers;

  Configuration *configuration;    /* NULL for the first subject */
  GPtrArray *further;              /* of the first: a subject for each further configuration */
  GPtrArray *overlays[SIDE_COUNT]; /* the flags that force the configuration's macros */

  GPtrArray *units[SIDE_COUNT];
  GPtrArray *included[SIDE_COUNT]; /* sources that are compiled only as part of a unit */
  GPtrArray *spares[SIDE_COUNT];   /* other sources, compiled only if they turn out needed */
  GPtrArray *harness[SIDE_COUNT];  /* its one unit, or none */
  GPtrArray *guest_units[SIDE_COUNT];
  GPtrArray *guests;
  Index *indexes[SIDE_COUNT];
  GPtrArray *hunks;
  GPtrArray *diff;         /* of DiffFile, without `ran` */
  GHashTable *wrapped;     /* from a macro or an enumerator to the function that checks it */
  GPtrArray *adapters;     /* through which C++ is called; `wrapped` has their names too */
  bool has_chosen_targets; /* by --function or by marks */

  Analysis *analysis;
  char *worker; /* NULL if there is nothing to run */

  GPtrArray *gaps; /* what changed and cannot be checked */
  GPtrArray *notes;
  GPtrArray *waivers;
  GPtrArray *fixes; /* of FixInput */
} Subject;

/* It has no revisions yet. Once it has, call subject_make_indexes. */
Subject *subject_new(const Options *options, const Workspace *workspace);
void subject_make_indexes(Subject *subject);

/* Adds to `further` a subject with the same files in another configuration. It takes ownership of
 * `configuration`. */
Subject *subject_add_further(Subject *first, Configuration *configuration, GError **error);

void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* The subject whose configuration has this name, or else the first. */
const Subject *subject_in_configuration(const Subject *first, const char *name);

/* Lets compilers and workers read the folders outside the tree that these flags or units name. They
 * must come from the user or from the old revision, and not from the patch. */
void subject_trust_flags(const Subject *subject, const GPtrArray *flags);
void subject_trust_units(const Subject *subject, const GPtrArray *units);

/* A new name in the folder that compilers may write in. */
char *subject_compiler_output(const Subject *subject, const char *name);

#endif
