#include "sources/watch.h"

#include "sources/flags.h"
#include "sources/kinds.h"
#include "sources/unit.h"
#include "sources/wrapper.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <utime.h>

enum { SHOWN_OUTPUT_BYTES = 4000 };

/* With these in the copy, the build would have nothing to do, or would write where they point. */
static bool is_build_product(const char *path) {
  if (ends_with_any(path, WORDS(".o", ".lo", "CMakeCache.txt", "config.status")))
    return true;
  Elf64_Ehdr header = {0};
  FILE *file = fopen(path, "rbe");
  if (!file)
    return false;
  bool has_header = fread(&header, sizeof header, 1, file) == 1;
  fclose(file);
  return has_header && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_entry != 0;
}

/* A link into the user's tree would let the build write there. */
static bool copy_link(const Revision *revision, const char *from, const char *to, const char *tree,
                      GError **error) {
  g_autofree char *target = g_file_read_link(from, error);
  if (!target)
    return false;
  const char *below = path_below(revision->origin, target);
  g_autofree char *moved = below ? g_build_filename(tree, below, NULL) : NULL;
  return link_make(to, moved ? moved : target, error);
}

/* All files get one time, so that make does not try to regenerate `configure`. */
static bool copy_revision(const Revision *revision, const char *tree, GError **error) {
  time_t earlier = time(NULL) - 1;
  FOR_EACH (const char *, path, revision->files) {
    g_autofree char *from = revision_path(revision, path);
    g_autofree char *to = g_build_filename(tree, path, NULL);
    if (!folder_make_parent(to, error))
      return false;
    if (g_file_test(from, G_FILE_TEST_IS_SYMLINK)) {
      if (!copy_link(revision, from, to, tree, error))
        return false;
    } else if (!is_build_product(from)) {
      if (!file_copy(from, to, error))
        return false;
      utime(to, &(struct utimbuf){earlier, earlier});
    }
  }
  return true;
}

static bool fail_with_output(const Revision *revision, const Process *build, GError **error) {
  g_autofree char *end = process_describe_end(build);
  g_autofree char *output = process_errors(build);
  size_t length = strlen(output);
  const char *tail = output + (length > SHOWN_OUTPUT_BYTES ? length - SHOWN_OUTPUT_BYTES : 0);
  return FAIL(error,
              "the %s side, %s, does not build: the command ended with %s. It ran in a "
              "copy without the files that git ignores.\n%s",
              side_name(revision->side), revision->label, end, tail);
}

static bool run_build(const char *command, const Revision *revision, const char *tree,
                      const char *wrappers, GError **error) {
  g_autofree char *here = path_resolve(".", NULL);
  g_autofree char *folder = g_build_filename(tree, path_below(revision->origin, here), NULL);
  g_autofree char *above = g_path_get_dirname(tree);
  g_autoptr(GPtrArray) environment = strings_of(WORDS(
      "CCACHE_DISABLE=1", "SOURCE_DATE_EPOCH=0", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
  strings_add_printf(environment, "GIT_CEILING_DIRECTORIES=%s", above);
  strings_add_printf(environment, "PWD=%s", folder);
  if (!folder_make(folder, error) || !wrapper_install(wrappers, environment, error))
    return false;
  g_autoptr(GPtrArray) argv = strings_of(WORDS("/bin/sh", "-c", command));
  g_autoptr(Process) build = process_run(
      &(Launch){.argv = argv, .folder = folder, .environment = environment, .merges_output = true},
      error);
  return build && (process_exit_status(build) == 0 || fail_with_output(revision, build, error));
}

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

/* The name of the copy differs from run to run, which would defeat the cache. */
static void name_origin_in_flags(Unit *unit, const char *tree, const char *origin) {
  for (guint i = 0; i < unit->flags->len; i++) {
    g_autofree char *flag = unit->flags->pdata[i];
    GString *text = g_string_new(flag);
    g_string_replace(text, tree, origin, 0);
    unit->flags->pdata[i] = g_string_free(text, FALSE);
  }
}

/* The probes of configure and CMake are gone by now, or lie in CMake's own folder. */
static void collect_units(const char *wrappers, const char *tree, const char *origin,
                          GPtrArray *units) {
  g_autoptr(GPtrArray) commands = wrapper_read_commands(wrappers);
  FOR_EACH (GPtrArray *, command, commands) {
    g_autofree char *folder = g_ptr_array_steal_index(command, 0);
    flags_from_command(command, folder, tree, units);
  }
  for (guint i = units->len; i-- > 0;) {
    Unit *unit = units->pdata[i];
    g_autofree char *path = path_resolve(unit->path, tree);
    if (is_tool_file(unit->path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_remove_index(units, i);
    else
      name_origin_in_flags(unit, tree, origin);
  }
  g_ptr_array_sort(units, compare_units);
}

/* Both sides are built at the same path, which a build may write into its headers. */
bool watch_build(const char *command, Revision *revision, const Workspace *workspace,
                 GPtrArray *units, GError **error) {
  g_autofree char *tree = g_build_filename(workspace->scratch, "tree", NULL);
  g_autofree char *wrappers = g_build_filename(workspace->scratch, "compilers", NULL);
  g_autofree char *built = workspace_scratch_path(workspace, side_name(revision->side));
  progress_step("building the %s side: %s", side_name(revision->side), command);
  if (!copy_revision(revision, tree, error) || !run_build(command, revision, tree, wrappers, error))
    return false;
  collect_units(wrappers, tree, workspace->project, units);
  folder_remove(wrappers);
  if (rename(tree, built) != 0)
    return FAIL(error, "cannot rename %s: %s", tree, g_strerror(errno));
  revision_move(revision, built);
  FOR_EACH (const Unit *, unit, units)
    if (!g_path_is_absolute(unit->path))
      return true;
  return FAIL(error,
              "the build of the %s side compiled no source of the tree. It must use relative "
              "paths, and find its compiler in PATH, $CC or $CXX",
              side_name(revision->side));
}
