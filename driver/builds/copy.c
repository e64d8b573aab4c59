#include "builds/copy.h"

#include "builds/wrapper.h"
#include "revisions/tree.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "syntax/kinds.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_LINES = 40 };

static bool fail_with_output(const Revision *revision, const Process *build, GError **error) {
  g_autofree char *end = process_describe_end(build);
  g_autofree char *output = process_errors(build);
  g_autofree char *tail = text_last_lines(output, SHOWN_LINES);
  return FAIL(error,
              "the %s side, %s, does not build: the command ended with %s. It ran in a "
              "copy without the files that git ignores.\n%s",
              side_name(revision->side), revision->label, end, tail);
}

char *copy_current_folder(const Revision *revision) {
  g_autofree char *here = path_resolve(".", NULL);
  const char *below = path_below(revision->origin, here);
  return g_strdup(below ? below : ".");
}

/* Wraps the cross compilers that build scripts name, so that their commands are recorded even if
 * they are not installed. */
static bool wrap_named_compilers(const Copy *copy, GError **error) {
  FOR_EACH (const char *, path, copy->revision->files)
    if (is_build_script(path) &&
        !wrapper_add_cross_compilers(copy->wrappers, revision_text(copy->revision, path), error))
      return false;
  return true;
}

Copy *copy_new(Revision *revision, const char *folder, const Workspace *workspace, GError **error) {
  g_autoptr(Copy) copy = g_new(Copy, 1);
  *copy = (Copy){.revision = revision,
                 .tree = g_build_filename(workspace->scratch, "tree", NULL),
                 .wrappers = g_build_filename(workspace->scratch, "compilers", NULL),
                 .environment = strings_of(WORDS("CCACHE_DISABLE=1", "SOURCE_DATE_EPOCH=0",
                                                 "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))};
  copy->folder = g_canonicalize_filename(folder, copy->tree);
  strings_add_printf(copy->environment, "GIT_CEILING_DIRECTORIES=%s", workspace->scratch);
  strings_add_printf(copy->environment, "PWD=%s", copy->folder);
  bool ok = tree_copy(revision, copy->tree, error) && folder_make(copy->folder, error) &&
            wrapper_install(copy->wrappers, copy->environment, error) &&
            wrap_named_compilers(copy, error);
  return ok ? g_steal_pointer(&copy) : NULL;
}

bool copy_shorten_compiler_names(const Copy *copy, GError **error) {
  g_autoptr(GRegex) folder =
      g_regex_new("(?<=[\\s=])/\\S*bin/"
                  "(?=(\\w+-)*(cc|gcc|g\\+\\+|clang(\\+\\+)?)(-[0-9.]+)?\\s|(\\w+-){2,}\\s)",
                  G_REGEX_RAW, 0, NULL);
  FOR_EACH (const char *, path, copy->revision->files) {
    g_autofree char *full = g_build_filename(copy->tree, path, NULL);
    if (!ends_with_any(path, WORDS("akefile", ".mk", "Makefile.inc")) || !file_is_plain(full))
      continue;
    const char *text = revision_text(copy->revision, path);
    g_autofree char *shorter = g_regex_replace_literal(folder, text, -1, 0, "", 0, NULL);
    if (!g_str_equal(text, shorter) && !file_write(full, shorter, strlen(shorter), error))
      return false;
  }
  return true;
}

void copy_free(Copy *copy) {
  g_free(copy->tree);
  g_free(copy->folder);
  g_free(copy->wrappers);
  g_ptr_array_unref(copy->environment);
  g_free(copy);
}

void copy_remove(Copy *copy) {
  folder_remove(copy->tree);
  folder_remove(copy->wrappers);
  copy_free(copy);
}

bool copy_build(const Copy *copy, const char *command, GError **error) {
  progress_step("building the %s side: %s", side_name(copy->revision->side), command);
  g_autoptr(GPtrArray) argv = strings_of(WORDS("/bin/sh", "-c", command));
  g_autoptr(Process) build = process_run(&(Launch){.argv = argv,
                                                   .folder = copy->folder,
                                                   .environment = copy->environment,
                                                   .merges_output = true},
                                         error);
  return build &&
         (process_exit_status(build) == 0 || fail_with_output(copy->revision, build, error));
}

bool copy_put_aside(const Copy *copy, const Workspace *workspace, GError **error) {
  g_autofree char *built = workspace_scratch_path(workspace, side_name(copy->revision->side));
  folder_remove(copy->wrappers);
  if (rename(copy->tree, built) != 0)
    return FAIL(error, "cannot rename %s: %s", copy->tree, g_strerror(errno));
  revision_move(copy->revision, built);
  return true;
}
