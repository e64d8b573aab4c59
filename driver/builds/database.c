#include "builds/database.h"

#include "sources/unit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

static const char file_name[] = "compile_commands.json";

static GPtrArray *command_of(const json_t *entry) {
  GPtrArray *command = strings_new();
  JSON_FOR_EACH (word, json_object_get(entry, "arguments"))
    if (json_is_string(word))
      strings_add(command, json_string_value(word));
  g_auto(GStrv) words = NULL;
  if (command->len == 0 && g_shell_parse_argv(json_get_text(entry, "command"), NULL, &words, NULL))
    strings_add_all(command, (const char *const *)words);
  return command;
}

static json_t *read_entries(const char *path, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &text, &size, error))
    return NULL;
  json_t *entries = json_parse(text, size, error);
  if (!entries)
    g_prefix_error(error, "%s, ", path);
  return entries;
}

bool database_read_units(const char *path, const Place *place, GPtrArray *units, GError **error) {
  g_autoptr(json_t) entries = read_entries(path, error);
  g_autofree char *own_folder = g_path_get_dirname(path);
  JSON_FOR_EACH (entry, entries) {
    g_autoptr(GPtrArray) command = command_of(entry);
    if (command->len == 0)
      return FAIL(error, "%s: entry %zu has no usable \"arguments\" or \"command\"", path,
                  entry_index + 1);
    g_autofree char *folder = path_resolve(json_get_text(entry, "directory"), own_folder);
    flags_from_command(command, folder, place, units);
  }
  return entries != NULL;
}

/* The database, while the files that it needs are collected. */
typedef struct {
  Revision *const *revisions;
  const Place *place;
  const char *own_folder; /* from the root */
  GHashTable *visited;
  Record *record;
} Collector;

static char *original_of(const Place *place, const char *path) {
  const char *in_build = place->build_folder ? path_below(BUILD_FOLDER, path) : NULL;
  return in_build ? g_build_filename(place->build_folder, in_build, NULL)
                  : g_build_filename(place->root, path, NULL);
}

static bool is_included_by(Revision *revision, const char *header) {
  FOR_EACH (const char *, path, revision->files)
    if (is_code(path))
      FOR_EACH (const char *, include, revision_outline(revision, path)->includes)
        if (g_str_equal(path_name(include + 1), path_name(header)))
          return true;
  return false;
}

/* Whether a build generated this file. If git does not ignore such files, they look as if the patch
 * added them. So a new file counts too if it lies in the database's folder, or the old side
 * includes it and has no file of that name. */
static bool is_generated(const Collector *collector, const char *path) {
  Revision *const *revisions = collector->revisions;
  if (revision_lists(revisions[OLD], path))
    return false;
  return !revision_lists(revisions[NEW], path) || path_below(collector->own_folder, path) ||
         (revision_namesakes(revisions[OLD], path)->len == 0 &&
          is_included_by(revisions[OLD], path));
}

static void collect_file(const Collector *collector, const char *path) {
  g_autofree char *original = original_of(collector->place, path);
  g_autofree char *text = NULL;
  if (!g_path_is_absolute(path) && is_generated(collector, path) &&
      (collector->place->is_trusted || file_is_plain(original)) &&
      g_file_get_contents(original, &text, NULL, NULL))
    g_hash_table_insert(collector->record->files, g_strdup(path),
                        place_name_in_text(collector->place, text));
}

static void collect_folder(const Collector *collector, const char *folder) {
  if (g_path_is_absolute(folder) || !g_hash_table_add(collector->visited, g_strdup(folder)))
    return;
  g_autofree char *original = original_of(collector->place, folder);
  g_autoptr(GPtrArray) names = folder_names(original);
  FOR_EACH (const char *, name, names) {
    g_autofree char *joined = g_build_filename(folder, name, NULL);
    g_autofree char *path = path_tidy(joined);
    g_autofree char *full = g_build_filename(original, name, NULL);
    if (is_code(name))
      collect_file(collector, path);
    else if (!is_tool_file(name) && !g_file_test(full, G_FILE_TEST_IS_SYMLINK) &&
             g_file_test(full, G_FILE_TEST_IS_DIR))
      collect_folder(collector, path);
  }
}

static void collect_for(const Collector *collector, const Unit *unit) {
  g_autofree char *folder = g_path_get_dirname(unit->path);
  collect_folder(collector, folder);
  for (guint i = 1; i < unit->flags->len; i++) {
    if (flag_names_include_folder(unit->flags->pdata[i - 1]))
      collect_folder(collector, unit->flags->pdata[i]);
    else if (flag_names_included_file(unit->flags->pdata[i - 1]))
      collect_file(collector, unit->flags->pdata[i]);
  }
}

Record *database_record(const char *given, Revision *const revisions[SIDE_COUNT], bool is_trusted,
                        GError **error) {
  bool is_file = g_file_test(given, G_FILE_TEST_IS_REGULAR);
  g_autofree char *joined = g_build_filename(given, is_file ? NULL : file_name, NULL);
  g_autofree char *path = path_resolve(joined, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  const char *root = revisions[NEW]->origin;
  // NOLINTNEXTLINE(readability-suspicious-call-argument): neither may lie in the other
  bool is_apart = !path_below(root, folder) && !path_below(folder, root);
  Place place = {.root = root,
                 .build_folder = is_apart && is_trusted ? folder : NULL,
                 .is_trusted = is_trusted};
  g_autoptr(Record) record = record_new();
  if (!database_read_units(path, &place, record->units, error))
    return NULL;
  if (!record_has_sources(record)) {
    (void)FAIL(error, "%s names no C or C++ source in %s", path, root);
    return NULL;
  }
  g_autoptr(GHashTable) visited = string_set_new();
  g_autofree char *own_folder = place_name_path(&place, folder);
  FOR_EACH (const Unit *, unit, record->units)
    collect_for(&(Collector){revisions, &place, own_folder, visited, record}, unit);
  return g_steal_pointer(&record);
}

static int newest_first(const void *a, const void *b) {
  gint64 first = file_time(*(char *const *)a);
  gint64 second = file_time(*(char *const *)b);
  return (first < second) - (first > second);
}

GPtrArray *databases_find(const Revision *revision) {
  GPtrArray *paths = strings_new();
  g_autoptr(GPtrArray) folders = folder_names(revision->origin);
  strings_add(folders, "");
  FOR_EACH (const char *, folder, folders) {
    g_autofree char *path = g_build_filename(revision->origin, folder, file_name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      strings_add(paths, path);
  }
  g_ptr_array_sort(paths, newest_first);
  return paths;
}
