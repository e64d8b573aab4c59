#include "sources/compile_commands.h"

#include "sources/flags.h"
#include "sources/kinds.h"
#include "sources/unit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/strings.h"

#include <string.h>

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

static bool read_units(const char *path, const char *root, GPtrArray *units, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &text, &size, error))
    return false;
  g_autoptr(json_t) entries = json_parse(text, size, error);
  if (!entries) {
    g_prefix_error(error, "%s, ", path);
    return false;
  }
  g_autofree char *own_folder = g_path_get_dirname(path);
  JSON_FOR_EACH (entry, entries) {
    g_autoptr(GPtrArray) command = command_of(entry);
    if (command->len == 0)
      return FAIL(error, "%s: entry %zu has no usable \"arguments\" or \"command\"", path,
                  entry_index + 1);
    g_autofree char *folder = path_resolve(json_get_text(entry, "directory"), own_folder);
    flags_from_command(command, folder, root, units);
  }
  FOR_EACH (const Unit *, unit, units)
    if (!g_path_is_absolute(unit->path))
      return true;
  return FAIL(error, "%s names no C or C++ source in %s", path, root);
}

static bool lacks_some_of(const Revision *revision, const char *folder, const char *original) {
  g_autoptr(GPtrArray) names = folder_names(original);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(revision->root, folder, name, NULL);
    if ((is_header(name) || !strchr(name, '.')) && !g_file_test(path, G_FILE_TEST_EXISTS))
      return true;
  }
  return false;
}

/* What the build generated is only in the user's tree, so a side that lacks it looks there. */
static void add_for_side(const Unit *described, const char *root, Revision *revision,
                         bool is_generated, GPtrArray *units) {
  g_autofree char *original = path_resolve(described->path, root);
  bool is_there = revision_has(revision, described->path);
  if (!is_there && !(is_generated && revision_has(revision, original)))
    return;
  Unit *unit = units_add(units, is_there ? described->path : original, described->flags);
  for (guint i = 1; i < described->flags->len; i++) {
    const char *flag = described->flags->pdata[i - 1];
    const char *value = described->flags->pdata[i];
    g_autofree char *place = path_resolve(value, root);
    if (flag_names_include_folder(flag) && !g_path_is_absolute(value) &&
        lacks_some_of(revision, value, place))
      strings_add_all(unit->flags, WORDS("-idirafter", place));
    if (flag_names_included_file(flag) && !revision_has(revision, value) &&
        revision_has(revision, place)) {
      g_free(unit->flags->pdata[i]);
      unit->flags->pdata[i] = g_steal_pointer(&place);
    }
  }
}

/* The database cannot list a file that the patch deleted, but its functions may have moved. */
static void add_deleted_sources(Revision *const revisions[], GPtrArray *old_units) {
  FOR_EACH (const char *, path, revisions[OLD]->files) {
    const Unit *nearest = is_source(path) && !revision_has(revisions[NEW], path)
                              ? units_nearest(old_units, path)
                              : NULL;
    if (nearest && !units_find(old_units, path))
      units_add(old_units, path, nearest->flags);
  }
}

bool compile_commands_read(const char *place, Revision *const revisions[SIDE_COUNT],
                           GPtrArray *const units[SIDE_COUNT], GError **error) {
  bool is_file = g_file_test(place, G_FILE_TEST_IS_REGULAR);
  g_autofree char *given = g_build_filename(place, is_file ? NULL : "compile_commands.json", NULL);
  g_autofree char *path = path_resolve(given, NULL);
  const char *root = revisions[NEW]->origin;
  g_autoptr(GPtrArray) described = units_new();
  if (!read_units(path, root, described, error))
    return false;
  FOR_EACH (const Unit *, unit, described) {
    bool is_generated = !strings_contain(revisions[OLD]->files, unit->path) &&
                        !strings_contain(revisions[NEW]->files, unit->path);
    for (Side side = OLD; side < SIDE_COUNT; side++)
      add_for_side(unit, root, revisions[side], is_generated, units[side]);
  }
  add_deleted_sources(revisions, units[OLD]);
  return true;
}
