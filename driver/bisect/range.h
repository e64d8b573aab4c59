/* The commits that may have brought in a difference, and the choice of the next one to try. */
#ifndef TWINCALL_BISECT_RANGE_H
#define TWINCALL_BISECT_RANGE_H

#include "model/finding.h"

typedef enum {
  STEP_UNTRIED,
  STEP_SAME,
  STEP_DIFFERS,
  STEP_SKIPPED, /* it does not build, or the witness cannot run on it */
} StepResult;

/* A commit, or the working tree. */
typedef struct {
  Item item;
  char *commit; /* NULL for the working tree */
  char *title;
  GPtrArray *parents;
  StepResult result;
  char *reason; /* why it was skipped, or NULL */
} Step;
extern const ItemType step_type;

/* The steps after `base` up to `head`, each before its parents. With `has_working_tree`, the first
 * is the working tree, whose parent is `head`. */
GPtrArray *range_list(const char *top, const char *base, const char *head, bool has_working_tree,
                      GError **error);

/* Narrows the range by the result of one step. If `tried` differs, only it and its ancestors
 * remain. If it is the same, it and its ancestors are removed. */
void range_narrow(GPtrArray *range, const Step *tried);

/* The next step to try, or NULL if all that remain were tried. */
Step *range_choose(const GPtrArray *range);

#endif
