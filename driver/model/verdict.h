/* The verdict on one target, and on all of them. */
#ifndef TWINCALL_MODEL_VERDICT_H
#define TWINCALL_MODEL_VERDICT_H

#include "model/remarks.h"

/* Inconclusive is 0, so that a verdict that was never set cannot pass for plausible. */
typedef enum { VERDICT_INCONCLUSIVE, VERDICT_PLAUSIBLE, VERDICT_DIVERGED, VERDICT_COUNT } Verdict;
extern const char *const verdict_words[VERDICT_COUNT];

/* What became of the calls of one function. */
typedef struct {
  long long runs;        /* they were compared */
  long long fixed;       /* only the old side faulted */
  long long preexisting; /* both sides faulted */
  long long dropped;
  long long inconclusive;
} Counts;

void counts_add(Counts *sum, const Counts *more);

/* One of the report's `targets`: a target, or a gap. */
typedef struct {
  Item item;
  char *name;
  Verdict verdict;
  Counts counts;
  char *reason; /* with `cause`, why it is inconclusive; or NULL */
  Cause cause;
  char *file;     /* or NULL */
  long long line; /* or NO_NUMBER */

  /* In the row of a gap, the next three are NULL or UNANSWERED. */
  GPtrArray *reaches;
  GPtrArray *findings; /* ids */
  Answer helper;

  /* NULL unless the row is inconclusive only because the search did not get far enough. Then it
   * lists the changes that did not run in full; if empty, no call of the target was compared. */
  GPtrArray *unmet;

  /* The row is inconclusive, but is left out of the overall verdict: what counts is whether the
   * changed lines ran, and they may have run under another target. */
  bool is_aside;
} Row;

extern const ItemType row_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, item_free)

Row *rows_add_gap(GPtrArray *rows, const Gap *gap);
Row *rows_find(const GPtrArray *rows, const char *name);
const Row *rows_find_verdict(const GPtrArray *rows, Verdict verdict);

void row_clear(Row *row);        /* makes it plausible */
bool row_is_gap(const Row *row); /* it makes the verdict inconclusive */

/* Diverged if any row is, and plausible only if none is a gap. */
Verdict rows_verdict(const GPtrArray *rows);

#endif
