/* Walks the call graph that the files registered. */
#ifndef TWINCALL_CALL_GRAPH_H
#define TWINCALL_CALL_GRAPH_H

#include "core/registry.h"

struct tc_graph_walk {
  struct tc_vector queue; /* of struct tc_entry: the functions met so far */
  struct tc_table seen;
  const char *unseen_code; /* a function that is in no registered file */
  const char *changed_data;
  bool is_incomplete;
};

void tc_visit_function(struct tc_graph_walk *walk, const struct tc_entry *function);
void tc_visit_uses(struct tc_graph_walk *walk, struct tc_entry function);
void tc_free_graph_walk(struct tc_graph_walk *walk);

#endif
