#include "sources/unit.h"

#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

static void unit_free(void *data) {
  Unit *unit = data;
  g_free(unit->path);
  g_ptr_array_unref(unit->flags);
  g_free(unit->bitcode);
  g_ptr_array_unref(unit->dependencies);
  g_free(unit->errors);
  g_free(unit);
}

GPtrArray *units_new(void) {
  return g_ptr_array_new_with_free_func(unit_free);
}

Unit *units_add(GPtrArray *units, const char *path, const GPtrArray *flags) {
  Unit *unit = g_new(Unit, 1);
  *unit = (Unit){.path = g_strdup(path), .flags = strings_new(), .dependencies = strings_new()};
  if (flags)
    strings_extend(unit->flags, flags);
  g_ptr_array_add(units, unit);
  return unit;
}

Unit *units_add_copy(GPtrArray *units, const Unit *original) {
  Unit *unit = units_add(units, original->path, original->flags);
  unit->is_guessed = original->is_guessed;
  return unit;
}

bool unit_is_cxx(const Unit *unit) {
  guint at = 0;
  bool has_language = g_ptr_array_find_with_equal_func(unit->flags, "-x", g_str_equal, &at);
  return has_language && at + 1 < unit->flags->len ? g_str_equal(unit->flags->pdata[at + 1], "c++")
                                                   : is_cxx(unit->path);
}

Unit *units_find(const GPtrArray *units, const char *path) {
  FOR_EACH (Unit *, unit, units)
    if (g_str_equal(unit->path, path))
      return unit;
  return NULL;
}

const Unit *units_reader_of(const GPtrArray *units, const char *path) {
  const Unit *own = units_find(units, path);
  FOR_EACH (const Unit *, unit, units)
    if (!own && strings_contain(unit->dependencies, path))
      return unit;
  return own;
}

static unsigned nearness(const Unit *unit, const char *path) {
  return (2 * path_shared_depth(unit->path, path)) + !is_auxiliary(unit->path);
}

const Unit *units_nearest(const GPtrArray *units, const char *path) {
  const Unit *nearest = NULL;
  FOR_EACH (const Unit *, unit, units)
    if (!nearest || nearness(unit, path) > nearness(nearest, path))
      nearest = unit;
  return nearest;
}

GHashTable *units_dependencies(const GPtrArray *units) {
  GHashTable *paths = string_set_new();
  FOR_EACH (const Unit *, unit, units)
    FOR_EACH (const char *, path, unit->dependencies)
      string_set_add(paths, path);
  return paths;
}

GHashTable *units_paths(const GPtrArray *units) {
  GHashTable *paths = string_set_new();
  FOR_EACH (const Unit *, unit, units)
    string_set_add(paths, unit->path);
  return paths;
}

bool units_have_same_flags(const Unit *a, const Unit *b) {
  g_autoptr(GString) first = strings_pack(a->flags);
  g_autoptr(GString) second = strings_pack(b->flags);
  return g_string_equal(first, second);
}

void unit_forget_result(Unit *unit) {
  g_clear_pointer(&unit->bitcode, g_free);
  g_clear_pointer(&unit->errors, g_free);
  g_ptr_array_set_size(unit->dependencies, 0);
}
