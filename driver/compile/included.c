#include "compile/included.h"

#include "compile/compiler.h"
#include "sources/includes.h"
#include "support/strings.h"

/* `exports` has, for each unit that was preprocessed, the set of the names that it defines. */
static GHashTable *exports_of(const Subject *subject, Side side, const Unit *unit,
                              GHashTable *exports, GError **error) {
  if (g_hash_table_contains(exports, unit))
    return g_hash_table_lookup(exports, unit);
  g_autoptr(Process) clang = compiler_run(subject, side, unit, WORDS("-E", "-P"), error);
  if (!clang)
    return NULL;
  g_autoptr(GString) text = process_output(clang);
  Outline *outline = outline_new(text->str, text->len);
  g_hash_table_insert(exports, (void *)unit, g_hash_table_ref(outline->exports));
  outline_free(outline);
  return g_hash_table_lookup(exports, unit);
}

static bool note_if_missing(const Subject *subject, Side side, const char *path,
                            GHashTable *exports, GHashTable *missing, GError **error) {
  g_autoptr(GPtrArray) names =
      string_set_sorted(revision_outline(subject->revisions[side], path)->exports);
  FOR_EACH (const Unit *, unit, subject->units[side]) {
    if (names->len == 0 || !strings_contain(unit->dependencies, path))
      continue;
    GHashTable *defined = exports_of(subject, side, unit, exports, error);
    if (!defined)
      return false;
    for (guint i = names->len; i-- > 0;)
      if (g_hash_table_contains(defined, names->pdata[i]))
        g_ptr_array_remove_index(names, i);
  }
  if (names->len > 0)
    string_set_add(missing, path);
  return true;
}

bool included_add_missing(Subject *subject, GError **error) {
  g_autoptr(GHashTable) exports =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
  g_autoptr(GHashTable) missing = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (const Unit *, part, subject->included[side])
      if (!note_if_missing(subject, side, part->path, exports, missing, error))
        return false;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (const Unit *, part, subject->included[side]) {
      if (g_hash_table_contains(missing, part->path) &&
          !units_find(subject->units[side], part->path))
        includes_guess_folders(subject->revisions[side],
                               units_add_copy(subject->units[side], part));
    }
  }
  return true;
}

static bool is_read_by_another(const GPtrArray *units, const char *path) {
  FOR_EACH (const Unit *, unit, units)
    if (!g_str_equal(unit->path, path) && strings_contain(unit->dependencies, path))
      return true;
  return false;
}

void included_drop_fragments(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (const Unit *, part, subject->included[side]) {
      const Unit *alone = units_find(subject->units[side], part->path);
      if (!alone || !alone->errors || !is_read_by_another(subject->units[side], part->path))
        continue;
      for (Side each = OLD; each < SIDE_COUNT; each++)
        g_ptr_array_remove(subject->units[each], units_find(subject->units[each], part->path));
    }
  }
}
