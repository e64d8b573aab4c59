/* Tells the driver what changed and what will be checked. */
#include "shapes.h"

#include "auxiliary_paths.h"
#include "executables.h"
#include "exports.h"

#include <string.h>

json_t *json_text(const char *text) {
  if (!text)
    return json_null();
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

static bool is_test_program(const struct unit *unit) {
  static GRegex *auxiliary;
  if (!auxiliary)
    auxiliary = g_regex_new(TC_AUXILIARY_PATHS, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  return unit_definition(unit, "main") && g_regex_match(auxiliary, unit->path, 0, NULL);
}

/* The driver makes the project's own paths relative, so an absolute one is a system header. */
bool is_project_code(const struct symbol *symbol) {
  return symbol->file && !g_path_is_absolute(symbol->file) &&
         !(is_test_program(symbol->unit) && strcmp(symbol->file, symbol->unit->path) == 0);
}

struct names {
  json_t *list;
  GHashTable *seen;
};

static struct names names_under(json_t *object, const char *key) {
  struct names names = {json_array(), g_hash_table_new(g_str_hash, g_str_equal)};
  json_object_set_new(object, key, names.list);
  return names;
}

static void add_name(struct names names, const char *name) {
  if (g_hash_table_add(names.seen, (char *)name))
    json_array_append_new(names.list, json_text(name));
}

static json_t *describe_place(const struct symbol *symbol) {
  return json_pack("{s:o, s:o, s:i}", "name", json_text(symbol->source_name), "file",
                   json_text(symbol->file ? symbol->file : symbol->unit->path), "line",
                   symbol->line);
}

static bool counts_as_change(const struct symbol *symbol) {
  return symbol->is_changed && symbol->file && !g_path_is_absolute(symbol->file);
}

static char *prototype_of(const struct tc_type *signature, const char *name) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s %s(%s", tc_name_at(&signature->name), name,
                  signature->member_count ? "" : "void");
  for (uint32_t i = 0; i < signature->member_count; i++)
    g_string_append_printf(
        text, strpbrk(spelling_of(signature, i), "([") ? "%s__typeof__(%s) %s" : "%s%s %s",
        i ? ", " : "", spelling_of(signature, i), name_of(signature, i));
  g_string_replace(text, "* ", "*", 0);
  return g_string_free(g_string_append_c(text, ')'), false);
}

static void describe_targets(struct check *check, GHashTable *reached) {
  json_t *targets = json_array();
  json_object_set_new(check->analysis, "targets", targets);
  FOR_EACH (struct entry *, entry, check->entries) {
    if (!(entry->flags & TC_IS_TARGET))
      continue;
    json_t *target = describe_place(entry->symbol);
    json_object_set_new(target, "obstacle", json_text(entry->obstacle));
    const char *file = entry->symbol->file;
    g_autofree char *prototype =
        prototype_of(signature_of(check, entry, TC_NEW), entry->symbol->source_name);
    json_object_set_new(target, "is_helper", json_boolean(entry->is_helper));
    json_object_set_new(target, "header", json_text(file && is_header(file) ? file : NULL));
    json_object_set_new(target, "prototype", json_text(prototype));
    g_autofree char *sketch = entry->is_helper ? NULL : sketch_call(check, entry);
    json_object_set_new(target, "sketch", json_text(sketch));
    struct names reaches = names_under(target, "reaches");
    FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
      if (counts_as_change(symbol) && g_hash_table_contains(entry->reach, symbol)) {
        add_name(reaches, symbol->source_name);
        g_hash_table_add(reached, (char *)symbol->source_name);
      }
    }
    g_hash_table_unref(reaches.seen);
    json_array_append_new(targets, target);
  }
}

static void describe_functions(struct check *check) {
  struct names all = names_under(check->analysis, "functions");
  struct names old = {json_array(), g_hash_table_new(g_str_hash, g_str_equal)};
  struct names added = names_under(check->analysis, "added");
  struct names removed = names_under(check->analysis, "removed");
  struct names unknown = names_under(check->analysis, "unknown");
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (symbol->is_function && symbol->file && !g_path_is_absolute(symbol->file))
      add_name(all, symbol->source_name);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_OLD]) {
    if (symbol->is_function && is_project_code(symbol)) {
      add_name(old, symbol->source_name);
      if (!symbol->counterpart && !g_hash_table_contains(all.seen, symbol->source_name))
        add_name(removed, symbol->source_name);
    }
  }
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (symbol->is_function && is_project_code(symbol) && !revision_of(check, symbol, TC_OLD) &&
        !g_hash_table_contains(old.seen, symbol->source_name))
      add_name(added, symbol->source_name);

  const json_t *named = json_object_get(check->plan, "functions");
  for (size_t i = 0; i < json_array_size(named); i++)
    if (!g_hash_table_contains(all.seen, json_string_value(json_array_get(named, i))))
      add_name(unknown, json_string_value(json_array_get(named, i)));
  json_decref(old.list);
  GHashTable *const sets[] = {all.seen, old.seen, added.seen, removed.seen, unknown.seen};
  for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
    g_hash_table_unref(sets[i]);
}

void describe_changes(struct check *check) {
  g_autoptr(GHashTable) reached = g_hash_table_new(g_str_hash, g_str_equal);
  describe_functions(check);
  describe_exports(check);
  describe_targets(check, reached);
  struct names changed = names_under(check->analysis, "changed");
  struct names unreached = names_under(check->analysis, "unreached");
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    bool is_reached = g_hash_table_contains(reached, symbol->source_name);
    if (!counts_as_change(symbol) || (!is_reached && !is_project_code(symbol)))
      continue;
    if (g_hash_table_add(changed.seen, (char *)symbol->source_name))
      json_array_append_new(changed.list, describe_place(symbol));
    if (!is_reached)
      add_name(unreached, symbol->source_name);
  }
  g_hash_table_unref(changed.seen);
  g_hash_table_unref(unreached.seen);
}
