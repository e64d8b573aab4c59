#include "sources/watch.h"

#include "sources/copy.h"
#include "sources/flags.h"
#include "sources/kinds.h"
#include "sources/unit.h"
#include "sources/wrapper.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

static int compare_units(const void *a, const void *b) {
  const Unit *first = *(Unit *const *)a;
  const Unit *second = *(Unit *const *)b;
  int order = strcmp(first->path, second->path);
  if (order != 0)
    return order;
  g_autofree char *first_flags = strings_join(first->flags, " ");
  g_autofree char *second_flags = strings_join(second->flags, " ");
  return strcmp(first_flags, second_flags);
}

/* The probes of configure and CMake are gone by now, or lie in CMake's own folder. */
static void collect_units(const Copy *copy, const char *origin, GPtrArray *units) {
  g_autoptr(GPtrArray) commands = wrapper_read_commands(copy->wrappers);
  FOR_EACH (GPtrArray *, command, commands) {
    g_autofree char *folder = g_ptr_array_steal_index(command, 0);
    flags_from_command(command, folder, copy->tree, units);
  }
  for (guint i = units->len; i-- > 0;) {
    Unit *unit = units->pdata[i];
    g_autofree char *path = path_resolve(unit->path, copy->tree);
    if (is_tool_file(unit->path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_remove_index(units, i);
    else
      copy_name_origin_in_flags(copy, unit->flags, origin);
  }
  g_ptr_array_sort(units, compare_units);
}

bool watch_build(const char *command, Revision *revision, const Workspace *workspace,
                 GPtrArray *units, GError **error) {
  g_autoptr(Copy) copy = copy_new(revision, workspace, error);
  if (!copy || !copy_build(copy, command, error))
    return false;
  collect_units(copy, workspace->project, units);
  if (!copy_put_aside(copy, workspace, error))
    return false;
  FOR_EACH (const Unit *, unit, units)
    if (!g_path_is_absolute(unit->path))
      return true;
  return FAIL(error,
              "the build of the %s side compiled no source of the tree. It must use relative "
              "paths, and find its compiler in PATH, $CC or $CXX",
              side_name(revision->side));
}
