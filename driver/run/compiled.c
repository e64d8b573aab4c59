#include "run/compiled.h"

#include "builds/log.h"
#include "builds/run_compiler.h"
#include "compile/refused.h"
#include "sources/flags.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

static void add_lines_of(const Subject *subject, const char *kind, const char *name,
                         GHashTable *lines) {
  g_autofree char *path = g_build_filename(subject->workspace->scratch, kind, name, NULL);
  g_autofree char *text = NULL;
  g_auto(GStrv) parts =
      g_file_get_contents(path, &text, NULL, NULL) ? g_strsplit(text, "\n", -1) : NULL;
  for (char **part = parts; part && *part; part++)
    if (**part)
      string_set_add(lines, *part);
}

static GPtrArray *headers_in_tree(GHashTable *listed, const char *folder, const char *tree) {
  GPtrArray *headers = strings_new();
  g_autoptr(GPtrArray) lines = string_set_sorted(listed);
  FOR_EACH (const char *, line, lines) {
    g_autofree char *name = g_strcompress(line);
    g_autofree char *path = path_resolve(name, folder);
    if (path_below(tree, path))
      strings_add(headers, path_below(tree, path));
  }
  return headers;
}

static void add_units(const Subject *subject, const Copy *copy, GPtrArray *command) {
  g_autofree char *name = strings_digest(command);
  g_autofree char *folder = g_ptr_array_steal_index(command, 0);
  g_autoptr(GHashTable) listed = string_set_new();
  add_lines_of(subject, RUN_HEADERS, name, listed);
  g_autoptr(GPtrArray) headers = headers_in_tree(listed, folder, copy->tree);
  GPtrArray *units = subject->units[copy->revision->side];
  guint first = units->len;
  flags_from_command(command, folder, &(Place){.root = copy->tree}, units);
  for (guint i = units->len; i-- > first;) {
    Unit *unit = units->pdata[i];
    g_autofree char *path = path_resolve(unit->path, copy->tree);
    if (is_tool_file(unit->path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
      g_ptr_array_remove_index(units, i);
      continue;
    }
    g_clear_pointer(&unit->dependencies, g_ptr_array_unref);
    unit->dependencies = strings_of(WORDS(unit->path));
    strings_extend(unit->dependencies, headers);
  }
}

void compiled_list_units(const Subject *subject, const Copy *copy) {
  g_ptr_array_set_size(subject->units[copy->revision->side], 0);
  g_autoptr(GPtrArray) commands = log_read(copy->wrappers);
  FOR_EACH (GPtrArray *, command, commands)
    add_units(subject, copy, command);
}

void compiled_note_dropped_flags(Subject *subject) {
  g_autofree char *folder = g_build_filename(subject->workspace->scratch, RUN_DROPPED, NULL);
  g_autoptr(GPtrArray) names = folder_names(folder);
  g_autoptr(GHashTable) dropped = string_set_new();
  FOR_EACH (const char *, name, names)
    add_lines_of(subject, RUN_DROPPED, name, dropped);
  g_autoptr(GPtrArray) flags = string_set_sorted(dropped);
  note_refused_flags(subject, flags);
}
