/* Finds the shortest natural C expression for a place in memory.
 *
 * The comparison names a place by the way it first got there. That may be `list->tail[1].prev`, if
 * the nodes lie side by side in one block, where a programmer would write `list->head->prev` or
 * `list->pool[1].prev`. These searches only name things; they never decide what differs. */
#ifndef TWINCALL_ROUTES_H
#define TWINCALL_ROUTES_H

#include "walk.h"

/* A path that leads to this place on both sides and reads better than `walked`, or else NULL. */
const struct tc_path *tc_better_path(struct tc_walk *walk, const struct tc_path *walked,
                                     const uintptr_t at[TC_SIDES], const struct tc_type *type);

struct tc_pointer {
  enum tc_side side;
  uintptr_t value;
  const struct tc_type *pointee;
  uintptr_t at; /* where the pointer itself lies */
  const struct tc_path *path;
};

/* A short path to what a pointer leads to on its side, not through that pointer; or NULL. */
const struct tc_path *tc_other_path_to(struct tc_walk *walk, const struct tc_pointer *pointer);

#endif
