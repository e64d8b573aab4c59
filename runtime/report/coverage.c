/* A target is only plausible if every changed function that it can reach has run in a comparison.
 */
#include "call_graph.h"
#include "summary.h"

/* An inline function has a record in each file that uses it, and may have run in any of them. */
static bool has_run(const struct tc_function *function) {
  for (const struct tc_entry *entry = tc_functions_named(function->name); entry;
       entry = entry->next) {
    const struct tc_function *copy = entry->record;
    if (copy->ran && copy->body == function->body)
      return true;
  }
  return false;
}

static const struct tc_function *first_unexercised(struct tc_graph_walk *walk) {
  for (size_t i = 0; i < walk->queue.count; i++) {
    struct tc_entry entry = ((struct tc_entry *)walk->queue.items)[i];
    const struct tc_function *function = entry.record;
    if (function->flags & TC_FUNCTION_CHANGED && !has_run(function))
      return function;
    tc_visit_uses(walk, entry);
  }
  return NULL;
}

bool tc_find_unexercised(const struct tc_module *module, const struct tc_target *target,
                         bool was_called, struct tc_text *reason) {
  struct tc_graph_walk walk = {0};
  tc_visit_function(&walk, &(struct tc_entry){.record = target->function, .module = module});
  const struct tc_function *missed = first_unexercised(&walk);
  was_called |= has_run(target->function);
  if (missed == target->function)
    tc_print(reason, "it changed, but never ran in a comparison");
  else if (missed)
    tc_print(reason, "it can reach %s, which changed but never ran in a comparison", missed->name);
  else if (walk.is_incomplete)
    tc_print(reason, "twincall has no memory to find out whether all changes ran");
  else if (!was_called && walk.changed_data)
    tc_print(reason, "it never ran, and it uses %s, which changed", walk.changed_data);
  else if (!was_called && walk.unseen_code)
    tc_print(reason, "it never ran, and it uses %s, which twincall cannot see into",
             walk.unseen_code);
  tc_free_graph_walk(&walk);
  return reason->length > 0;
}
