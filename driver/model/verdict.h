/* The verdict on one target, and on all of them. */
#ifndef TWINCALL_MODEL_VERDICT_H
#define TWINCALL_MODEL_VERDICT_H

#include "model/remarks.h"

/* Inconclusive is 0, so that a verdict which nothing has set claims nothing. */
typedef enum { VERDICT_INCONCLUSIVE, VERDICT_PLAUSIBLE, VERDICT_DIVERGED, VERDICT_COUNT } Verdict;
extern const char *const verdict_words[VERDICT_COUNT];

/* What became of the calls of one function. */
typedef struct {
  long long runs;        /* they were compared */
  long long fixed;       /* only the old side faulted */
  long long preexisting; /* both did */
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

  /* For a gap these are NULL, or unanswered. */
  GPtrArray *reaches;
  GPtrArray *findings; /* ids */
  Answer helper;

  /* NULL unless it is inconclusive only because the search was too short. Then the changed
   * functions that never ran; if there are none, the target itself was never compared. */
  GPtrArray *unmet;

  bool is_aside; /* it is inconclusive, but the verdict rests on the changed lines and not on it */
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
