/* A target is only plausible if every changed function that it can reach has run in a comparison.
 * This walks the call graph that the files registered, once, when a verdict is due. */
#include "core/registry.h"
#include "summary.h"

#include <string.h>

struct search {
  struct tc_vector queue; /* of struct tc_entry */
  struct tc_table seen;
  const char *unseen_code; /* a function that is in no registered file */
  const char *changed_data;
  bool is_incomplete;
};

static void visit(struct search *search, const struct tc_entry *entry) {
  if (tc_table_get(&search->seen, (uintptr_t)entry->record))
    return;
  struct tc_entry *queued = tc_vector_push(&search->queue, sizeof *queued);
  if (queued)
    *queued = *entry;
  search->is_incomplete |= !queued || !tc_table_put(&search->seen, (uintptr_t)entry->record, 1);
}

static void follow_variable(struct search *search, const struct tc_module *from, const char *name) {
  for (const struct tc_entry *entry = tc_globals_named(name); entry; entry = entry->next) {
    const struct tc_global *global = entry->record;
    uint64_t before = global->side[TC_OLD].initial_value;
    if ((entry->module == from || !(global->flags & TC_GLOBAL_LOCAL)) && before &&
        before != global->side[TC_NEW].initial_value)
      search->changed_data = global->name;
  }
}

/* A static in the same file hides any other function of its name. */
static void follow(struct search *search, const struct tc_module *from, const char *name) {
  if (*name == '=') {
    follow_variable(search, from, name + 1);
    return;
  }
  const struct tc_entry *first = tc_functions_named(name);
  for (const struct tc_entry *entry = first; entry; entry = entry->next) {
    if (entry->module == from && ((struct tc_function *)entry->record)->flags & TC_FUNCTION_LOCAL) {
      visit(search, entry);
      return;
    }
  }
  bool found = *name == '*';
  for (const struct tc_entry *entry = first; entry; entry = entry->next) {
    if (!(((struct tc_function *)entry->record)->flags & TC_FUNCTION_LOCAL)) {
      visit(search, entry);
      found = true;
    }
  }
  if (!found)
    search->unseen_code = name;
}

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

static const struct tc_function *first_unexercised(struct search *search) {
  for (size_t i = 0; i < search->queue.count; i++) {
    struct tc_entry entry = ((struct tc_entry *)search->queue.items)[i];
    const struct tc_function *function = entry.record;
    if (function->flags & TC_FUNCTION_CHANGED && !has_run(function))
      return function;
    for (const char *name = function->uses; *name; name += strlen(name) + 1)
      follow(search, entry.module, name);
  }
  return NULL;
}

bool tc_find_unexercised(const struct tc_module *module, const struct tc_target *target,
                         bool was_called, struct tc_text *reason) {
  struct search search = {0};
  visit(&search, &(struct tc_entry){.record = target->function, .module = module});
  const struct tc_function *missed = first_unexercised(&search);
  was_called |= has_run(target->function);
  if (missed == target->function)
    tc_print(reason, "it changed, but never ran in a comparison");
  else if (missed)
    tc_print(reason, "it can reach %s, which changed but never ran in a comparison", missed->name);
  else if (search.is_incomplete)
    tc_print(reason, "twincall has no memory to find out whether all changes ran");
  else if (!was_called && search.changed_data)
    tc_print(reason, "it never ran, and it uses %s, which changed", search.changed_data);
  else if (!was_called && search.unseen_code)
    tc_print(reason, "it never ran, and it uses %s, which twincall cannot see into",
             search.unseen_code);
  tc_vector_free(&search.queue);
  tc_table_free(&search.seen);
  return reason->length > 0;
}
