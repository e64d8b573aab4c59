/* Finds the targets from which no way leads to a change. Their calls run as plain code. */
#include "call.h"

#include "report/call_graph.h"

#include <errno.h>
#include <string.h>

static const struct tc_function *function_at(const struct tc_graph_walk *walk, size_t index) {
  return ((const struct tc_entry *)walk->queue.items)[index].record;
}

static bool calls_through_pointer(const struct tc_function *caller) {
  for (const char *name = caller->uses; *name; name += strlen(name) + 1)
    if (*name == '*')
      return true;
  return false;
}

/* Code that was built without the plugin may take the address of any exported function. */
static void visit_exports(struct tc_graph_walk *walk, const struct tc_function *caller,
                          struct tc_table *types_seen) {
  for (const char *name = caller->uses; *name; name += strlen(name) + 1) {
    const uint64_t type = tc_mix_text(0, name);
    if (*name != '*' || tc_table_get(types_seen, type))
      continue;
    walk->is_incomplete |= !tc_table_put(types_seen, type, 1);
    for (size_t m = 0; m < tc_index()->module_count; m++) {
      const struct tc_module *module = tc_index()->modules[m];
      for (struct tc_function *f = module->functions;
           f < module->functions + module->function_count; f++)
        if (f->pointer_type && strcmp(f->pointer_type, name) == 0)
          tc_visit_function(walk, &(struct tc_entry){.record = f, .module = module});
    }
  }
}

/* A nested target would go through its shim, and be counted as a call of its own. */
static bool has_plain_reach(const struct tc_target *target, bool *uses_pointers) {
  const uint64_t obstacles = TC_FUNCTION_DIFFERS | TC_FUNCTION_HIDES_CALLS;
  struct tc_graph_walk walk = {0};
  struct tc_table types_seen = {0};
  tc_visit_uses(&walk, (struct tc_entry){.record = target->function, .module = target->module});
  visit_exports(&walk, target->function, &types_seen);
  bool is_plain = !(target->function->flags & obstacles);
  *uses_pointers = calls_through_pointer(target->function);
  for (size_t i = 0; is_plain && i < walk.queue.count; i++) {
    is_plain = !(function_at(&walk, i)->flags & (obstacles | TC_FUNCTION_TARGET));
    *uses_pointers |= calls_through_pointer(function_at(&walk, i));
    tc_visit_uses(&walk, ((struct tc_entry *)walk.queue.items)[i]);
    visit_exports(&walk, function_at(&walk, i), &types_seen);
  }
  is_plain &= !walk.unseen_code && !walk.is_incomplete;
  tc_table_free(&types_seen);
  tc_free_graph_walk(&walk);
  return is_plain;
}

/* The graph has no way to a function that stands in for libc's, or that is called through a pointer
 * of another type. A target on such a way compares its own calls. */
static bool has_hidden_way(bool uses_pointers) {
  struct tc_graph_walk walk = {0};
  for (size_t m = 0; m < tc_index()->module_count; m++) {
    const struct tc_module *module = tc_index()->modules[m];
    for (struct tc_function *f = module->functions; f < module->functions + module->function_count;
         f++)
      if (f->flags & TC_FUNCTION_HAS_LIBC_NAME || (uses_pointers && *f->name == '*'))
        tc_visit_function(&walk, &(struct tc_entry){.record = f, .module = module});
  }
  bool is_found = false;
  for (size_t i = 0; !is_found && i < walk.queue.count; i++) {
    if (function_at(&walk, i)->flags & TC_FUNCTION_TARGET)
      continue;
    is_found = function_at(&walk, i)->flags & TC_FUNCTION_DIFFERS;
    tc_visit_uses(&walk, ((struct tc_entry *)walk.queue.items)[i]);
  }
  is_found |= walk.is_incomplete;
  tc_free_graph_walk(&walk);
  return is_found;
}

bool tc_is_cut_off_from_changes(const struct tc_target *target) {
  const int error = errno;
  bool uses_pointers = false;
  const bool is_cut_off = has_plain_reach(target, &uses_pointers) && !has_hidden_way(uses_pointers);
  errno = error;
  return is_cut_off;
}
