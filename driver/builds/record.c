#include "builds/record.h"

#include "revisions/tree.h"
#include "sources/flags.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>
#include <utime.h>

/* A GVariant of the failure, the inputs, files and links, and each unit's path and flags. */
#define STORED_TYPE "(aya(ayay)a(ayay)a(ayay)aaay)"

enum { RECORDS_PER_RECIPE = 8 };

static GHashTable *table_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Record *record_new(void) {
  Record *record = g_new(Record, 1);
  *record = (Record){units_new(), table_new(), table_new(), table_new(), NULL};
  return record;
}

void record_free(Record *record) {
  g_ptr_array_unref(record->units);
  g_hash_table_unref(record->inputs);
  g_hash_table_unref(record->files);
  g_hash_table_unref(record->links);
  g_free(record->failure);
  g_free(record);
}

bool record_has_sources(const Record *record) {
  FOR_EACH (const Unit *, unit, record->units)
    if (!g_path_is_absolute(unit->path))
      return true;
  return false;
}

static GVariant *pack_table(GHashTable *table) {
  GVariantBuilder pairs;
  g_variant_builder_init(&pairs, G_VARIANT_TYPE("a(ayay)"));
  g_autoptr(GPtrArray) keys = string_set_sorted(table);
  FOR_EACH (const char *, key, keys)
    g_variant_builder_add(&pairs, "(^ay^ay)", key, g_hash_table_lookup(table, key));
  return g_variant_builder_end(&pairs);
}

static void unpack_table(GVariant *stored, gsize index, GHashTable *table) {
  g_autoptr(GVariantIter) pairs = NULL;
  g_variant_get_child(stored, index, "a(ayay)", &pairs);
  for (char *key, *value; g_variant_iter_next(pairs, "(^ay^ay)", &key, &value);)
    g_hash_table_insert(table, key, value);
}

static GVariant *pack(const Record *record) {
  GVariantBuilder units;
  g_variant_builder_init(&units, G_VARIANT_TYPE("aaay"));
  FOR_EACH (const Unit *, unit, record->units) {
    g_autoptr(GPtrArray) words = strings_of(WORDS(unit->path));
    strings_extend(words, unit->flags);
    g_variant_builder_add_value(
        &units, g_variant_new_bytestring_array((const char *const *)words->pdata, words->len));
  }
  return g_variant_ref_sink(g_variant_new(
      "(^ay@a(ayay)@a(ayay)@a(ayay)aaay)", record->failure ? record->failure : "",
      pack_table(record->inputs), pack_table(record->files), pack_table(record->links), &units));
}

static bool inputs_are_those_of(const Record *record, Revision *revision) {
  g_autoptr(GPtrArray) paths = string_set_sorted(record->inputs);
  FOR_EACH (const char *, path, paths)
    if (!g_str_equal(revision_digest(revision, path), g_hash_table_lookup(record->inputs, path)))
      return false;
  return true;
}

/* The record in this file, if the revision has the same inputs; else NULL. GVariant reads damaged
 * data as empty values, so a file that is not in normal form is refused. */
static Record *read_if_it_holds(const char *path, Revision *revision) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  if (!file)
    return NULL;
  g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
  g_autoptr(GVariant) stored =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(STORED_TYPE), bytes, FALSE));
  g_autoptr(Record) record = record_new();
  unpack_table(stored, 1, record->inputs);
  if (g_hash_table_size(record->inputs) == 0 || !inputs_are_those_of(record, revision) ||
      !g_variant_is_normal_form(stored))
    return NULL;
  unpack_table(stored, 2, record->files);
  unpack_table(stored, 3, record->links);
  g_autoptr(GVariantIter) units = NULL;
  g_variant_get_child(stored, 4, "aaay", &units);
  for (char **words; g_variant_iter_next(units, "^aay", &words); g_strfreev(words))
    if (*words)
      strings_add_all(units_add(record->units, *words, NULL)->flags,
                      (const char *const *)words + 1);
  g_variant_get_child(stored, 0, "^ay", &record->failure);
  if (!*record->failure)
    g_clear_pointer(&record->failure, g_free);
  return g_steal_pointer(&record);
}

static char *slot_path(const char *cache, const char *recipe, unsigned slot) {
  return g_strdup_printf("%s/%s.%u.build", cache, recipe, slot);
}

Record *record_look_up(const char *cache, const char *recipe, Revision *revision) {
  for (unsigned slot = 0; slot < RECORDS_PER_RECIPE; slot++) {
    g_autofree char *path = slot_path(cache, recipe, slot);
    Record *record = read_if_it_holds(path, revision);
    if (record) {
      utime(path, NULL);
      return record;
    }
  }
  return NULL;
}

static char *least_used_slot(const char *cache, const char *recipe) {
  unsigned best = 0;
  gint64 earliest = G_MAXINT64;
  for (unsigned slot = 0; slot < RECORDS_PER_RECIPE; slot++) {
    g_autofree char *path = slot_path(cache, recipe, slot);
    if (file_time(path) < earliest) {
      earliest = file_time(path);
      best = slot;
    }
  }
  return slot_path(cache, recipe, best);
}

bool record_keep(const Record *record, const char *cache, const char *recipe, GError **error) {
  g_autoptr(GVariant) stored = pack(record);
  g_autofree char *path = least_used_slot(cache, recipe);
  return file_write(path, g_variant_get_data(stored), g_variant_get_size(stored), error);
}

/* Replaces ROOT_STAND_IN with `project`, the user's tree, in paths to data, so that both sides open
 * the same file as they run. Paths to code keep it: code must come from the side's own tree. */
static char *with_paths_to_data(const char *text, const char *project) {
  GString *result = g_string_new(NULL);
  for (const char *found; (found = strstr(text, ROOT_STAND_IN));
       text = found + strlen(ROOT_STAND_IN)) {
    g_autofree char *path = g_strndup(found, strcspn(found, "\">\n"));
    g_string_append_len(result, text, found - text);
    g_string_append(result, is_code(path) || is_template(path) ? ROOT_STAND_IN : project);
  }
  return g_string_free(g_string_append(result, text), FALSE);
}

/* Links go last, so that no file is written through one. */
static bool put_generated_files(const Record *record, Revision *revision, const char *project,
                                GError **error) {
  g_autoptr(GPtrArray) files = string_set_sorted(record->files);
  g_autoptr(GPtrArray) links = string_set_sorted(record->links);
  FOR_EACH (const char *, path, files) {
    g_autofree char *text = with_paths_to_data(g_hash_table_lookup(record->files, path), project);
    if (!tree_put_file(revision, path, text, strlen(text), error))
      return false;
  }
  FOR_EACH (const char *, path, links) {
    const char *target = g_hash_table_lookup(record->links, path);
    g_autofree char *here = text_replace(target, ROOT_STAND_IN, revision->root);
    if (!(*target ? tree_put_link(revision, path, here, error)
                  : tree_remove(revision, path, error)))
      return false;
  }
  strings_extend(files, links);
  FOR_EACH (const char *, path, files)
    if (!is_tool_file(path) && !revision_lists(revision, path))
      strings_add(revision->generated, path);
  revision_move(revision, revision->root);
  return true;
}

static char *beside_origin(const Revision *revision, const char *path) {
  return g_str_has_prefix(path, "../") ? path_resolve(path, revision->origin) : g_strdup(path);
}

bool record_apply(const Record *record, Revision *revision, const char *project,
                  const Workspace *workspace, GPtrArray *units, GError **error) {
  if (!tree_make_private(revision, workspace, error) ||
      !put_generated_files(record, revision, project, error))
    return false;
  FOR_EACH (const Unit *, described, record->units) {
    g_autofree char *path = beside_origin(revision, described->path);
    if (!revision_has(revision, path))
      continue;
    Unit *unit = units_add(units, path, NULL);
    const char *previous = "";
    FOR_EACH (const char *, word, described->flags) {
      g_ptr_array_add(unit->flags, flag_names_path(previous) ? beside_origin(revision, word)
                                                             : with_paths_to_data(word, project));
      previous = word;
    }
  }
  return true;
}
