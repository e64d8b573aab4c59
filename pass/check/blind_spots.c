/* Lists the changed functions that read what the worker leaves empty. If changed lines of one never
 * run, no longer search would run them. */
#include "shapes.h"

#define STDIN_READERS                                                                              \
  "stdin getchar getchar_unlocked scanf vscanf __isoc99_scanf __isoc99_vscanf __isoc23_scanf"
#define DESCRIPTOR_READERS "read pread pread64 readv fdopen"
#define OPENERS "open open64 openat openat64 fileno mkstemp mkstemp64"

static bool uses_any(GHashTable *users, const char *outside_names) {
  FOR_EACH_SYMBOL (symbol, users)
    FOR_EACH (const struct symbol *, used, symbol->references)
      if (!used->definition && is_one_of(used->name, outside_names))
        return true;
  return false;
}

/* A function and those that it calls itself, which is as far as a wrapper goes. */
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

static void add_environment(json_t *spots, const struct symbol *function,
                            const struct symbol *reader) {
  g_autoptr(GPtrArray) instructions = ir_instructions(reader->value);
  FOR_EACH (LLVMValueRef, call, instructions)
    if (is_one_of(ir_callee_name(call), "getenv secure_getenv"))
      add_spot(spots, function, "environment", ir_string_in(LLVMGetOperand(call, 0)));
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
    if (is_called(entry) && uses_any(entry->reach, OPENERS))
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
    if (uses_any(near, STDIN_READERS))
      add_spot(spots, function, "stdin", NULL);
    if (uses_any(near, DESCRIPTOR_READERS) && !can_open_descriptors(check))
      add_spot(spots, function, "descriptor", NULL);
    FOR_EACH (const struct symbol *, used, function->references) {
      if (used->definition && used->definition->is_function && used->definition != function)
        add_environment(spots, function, used->definition);
      else if (is_setting(check, used->definition))
        add_spot(spots, function, "setting", used->definition->source_name);
    }
    add_environment(spots, function, function);
  }
}
