/* What is known at each cut and after each event, of one graph or of two that run in step. A state
 * stands for all values of the unknowns in its terms under which its facts hold. Where several ways
 * meet, it keeps what they share: the terms that are the same, and which variables are equal. */
#ifndef TWINCALL_STATES_H
#define TWINCALL_STATES_H

#include "segment.h"

struct state {
  const struct node *at[TC_SIDES]; /* with one graph, the same twice */
  GPtrArray *values;               /* the live variables of each graph, and then the memory */
  GPtrArray *facts;

  GHashTable *unknowns;       /* made for this state; NULL while only one way leads here */
  const struct state *source; /* of that way */
};

struct states;
struct states *states_new(void);
void states_free(struct states *states);

/* Takes over the arrays of `arrival`, whose `source` says from where it comes. */
void states_add(struct states *states, struct state arrival);

/* One that changed since it was last returned, or NULL. When none is left, they cover every run.
 * Adding to the states may change it. */
const struct state *states_next(struct states *states);

/* The values of the live parameters at the entry, appended to `values`. */
void add_parameters(GPtrArray *values, const struct graph *graph, const GPtrArray *arguments);
GPtrArray *unknown_arguments(const struct symbol *function);

#endif
