/* Lists the changed functions that read an input which the worker does not generate, such as a file
 * descriptor. If their changed lines never run, a longer search would not help. */
#include "shapes.h"

static bool uses_any(GHashTable *users, enum hint hint) {
  FOR_EACH_SYMBOL (symbol, users)
    FOR_EACH (const struct symbol *, used, symbol->references)
      if (!used->definition && name_suggests(used->name, hint))
        return true;
  return false;
}

/* A function and its direct callees, so that a wrapper such as read_line() is seen through. */
static GHashTable *surroundings_of(struct symbol *function) {
  GHashTable *near = g_hash_table_new(NULL, NULL);
  g_hash_table_add(near, function);
  FOR_EACH (struct symbol *, used, function->references)
    if (used->definition)
      g_hash_table_add(near, used->definition);
  return near;
}

static void add_spot(json_t *spots, const struct symbol *function, const char *source,
                     const char *variable) {
  json_array_append_new(spots,
                        json_pack("{s:o, s:s, s:o}", "function", json_text(function->source_name),
                                  "source", source, "variable", json_text(variable)));
}

/* A public variable that the project only reads is there for the caller to set. */
static bool is_setting(const struct check *check, const struct symbol *variable) {
  if (!variable || !is_state(variable) || variable->is_private)
    return false;
  FOR_EACH (const struct unit *, unit, check->twin.units) {
    const struct symbol *named = unit->side == TC_NEW ? unit_find(unit, variable->name) : NULL;
    if (named && named->definition == variable && !only_loaded(named->value))
      return false;
  }
  return true;
}

static bool can_open_descriptors(const struct check *check) {
  FOR_EACH (const struct entry *, entry, check->entries)
    if (is_called(entry) && uses_any(entry->reach, HINT_LIBC_MAKES_DESCRIPTOR))
      return true;
  return false;
}

void list_blind_spots(const struct check *check) {
  json_t *spots = json_array();
  json_object_set_new(check->analysis, "blind_spots", spots);
  FOR_EACH (struct symbol *, function, check->definitions[TC_NEW]) {
    if (check->is_single || !function->is_function || !function->is_changed)
      continue;
    g_autoptr(GHashTable) near = surroundings_of(function);
    if (uses_any(near, HINT_LIBC_READS_DESCRIPTOR) && !can_open_descriptors(check))
      add_spot(spots, function, "descriptor", NULL);
    FOR_EACH (const struct symbol *, used, function->references)
      if (is_setting(check, used->definition))
        add_spot(spots, function, "setting", used->definition->source_name);
  }
}
