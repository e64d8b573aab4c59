#include "sources/sources.h"

#include "support/strings.h"

Sources *sources_new(void) {
  Sources *sources = g_new(Sources, 1);
  *sources = (Sources){.entries = {units_new(), units_new()}, .inputs = string_set_new()};
  return sources;
}

void sources_free(Sources *sources) {
  g_free(sources->name);
  g_free(sources->command_line);
  g_ptr_array_unref(sources->entries[OLD]);
  g_ptr_array_unref(sources->entries[NEW]);
  g_hash_table_unref(sources->inputs);
  g_free(sources);
}

bool sources_are_built_apart(const Sources *sources) {
  return sources->origin == FROM_COMMAND || sources->origin == FROM_FOUND_BUILD;
}

static unsigned count_missing(const GPtrArray *from, const GPtrArray *flags) {
  unsigned count = 0;
  FOR_EACH (const char *, flag, flags)
    count += !strings_contain(from, flag);
  return count;
}

static unsigned distance(const Unit *a, const Unit *b) {
  return count_missing(a->flags, b->flags) + count_missing(b->flags, a->flags);
}

const Unit *sources_entry_like(const Sources *sources, Side side, const char *path,
                               const Unit *model) {
  const Unit *best = NULL;
  FOR_EACH (const Unit *, entry, sources->entries[side])
    if (g_str_equal(entry->path, path) &&
        (!best || (model && distance(entry, model) < distance(best, model))))
      best = entry;
  return best;
}
