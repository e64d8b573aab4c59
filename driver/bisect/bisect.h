/* Finds the commit at which a stored witness first shows its finding. Each commit is exported to a
 * scratch folder and compared with the start of the range; nothing is checked out or stored. */
#ifndef TWINCALL_BISECT_BISECT_H
#define TWINCALL_BISECT_BISECT_H

#include "bisect/range.h"
#include "model/options.h"

typedef enum {
  BISECTION_UNDECIDED, /* no step differs, but the last ones could not be tried */
  BISECTION_FOUND,
  BISECTION_RANGE, /* one of several commits, since some were skipped */
  BISECTION_NO_DIFFERENCE,
} BisectionOutcome;

typedef struct {
  Item item;
  long long schema;
  char *id;
  BisectionOutcome outcome;
  char *base;
  char *head;          /* NULL for the working tree */
  char *commit;        /* the one that was found, or NULL */
  GPtrArray *suspects; /* the steps that may be to blame, the latest first */
  GPtrArray *steps;    /* all that were tried, in order */
  Finding *finding;    /* as the earliest step that differs shows it, or NULL */
} Bisection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, item_free)

/* The range runs from options->base to options->head or, if that is NULL, to the working tree. Both
 * fields are overwritten. `stored` is a single. */
Bisection *bisect(Options *options, const char *project, const Finding *stored, GError **error);

#endif
