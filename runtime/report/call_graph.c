#include "call_graph.h"

#include <string.h>

void tc_visit_function(struct tc_graph_walk *walk, const struct tc_entry *function) {
  if (tc_table_get(&walk->seen, (uintptr_t)function->record))
    return;
  struct tc_entry *queued = tc_vector_push(&walk->queue, sizeof *queued);
  if (queued)
    *queued = *function;
  walk->is_incomplete |= !queued || !tc_table_put(&walk->seen, (uintptr_t)function->record, 1);
}

static void follow_variable(struct tc_graph_walk *walk, const struct tc_module *from,
                            const char *name) {
  for (const struct tc_entry *entry = tc_globals_named(name); entry; entry = entry->next) {
    const struct tc_global *global = entry->record;
    uint64_t before = global->side[TC_OLD].initial_value;
    if ((entry->module == from || !(global->flags & TC_GLOBAL_LOCAL)) && before &&
        before != global->side[TC_NEW].initial_value)
      walk->changed_data = global->name;
  }
}

/* A static in the same file hides any other function of its name. */
static void follow(struct tc_graph_walk *walk, const struct tc_module *from, const char *name) {
  if (*name == '=') {
    follow_variable(walk, from, name + 1);
    return;
  }
  const struct tc_entry *first = tc_functions_named(name);
  for (const struct tc_entry *entry = first; entry; entry = entry->next) {
    if (entry->module == from && ((struct tc_function *)entry->record)->flags & TC_FUNCTION_LOCAL) {
      tc_visit_function(walk, entry);
      return;
    }
  }
  bool found = *name == '*';
  for (const struct tc_entry *entry = first; entry; entry = entry->next) {
    if (!(((struct tc_function *)entry->record)->flags & TC_FUNCTION_LOCAL)) {
      tc_visit_function(walk, entry);
      found = true;
    }
  }
  if (!found)
    walk->unseen_code = name;
}

void tc_visit_uses(struct tc_graph_walk *walk, struct tc_entry function) {
  const struct tc_function *record = function.record;
  for (const char *name = record->uses; *name; name += strlen(name) + 1)
    follow(walk, function.module, name);
}

void tc_free_graph_walk(struct tc_graph_walk *walk) {
  tc_vector_free(&walk->queue);
  tc_table_free(&walk->seen);
}
