#include "sources/copy.h"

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

Copy *copy_new(Revision *revision, const Workspace *workspace, GError **error) {
  g_autofree char *here = path_resolve(".", NULL);
  g_autoptr(Copy) copy = g_new(Copy, 1);
  *copy = (Copy){.revision = revision,
                 .tree = g_build_filename(workspace->scratch, "tree", NULL),
                 .wrappers = g_build_filename(workspace->scratch, "compilers", NULL),
                 .environment = strings_of(WORDS("CCACHE_DISABLE=1", "SOURCE_DATE_EPOCH=0",
                                                 "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))};
  copy->folder = g_build_filename(copy->tree, path_below(revision->origin, here), NULL);
  strings_add_printf(copy->environment, "GIT_CEILING_DIRECTORIES=%s", workspace->scratch);
  strings_add_printf(copy->environment, "PWD=%s", copy->folder);
  bool ok = copy_revision(revision, copy->tree, error) && folder_make(copy->folder, error) &&
            wrapper_install(copy->wrappers, copy->environment, error);
  return ok ? g_steal_pointer(&copy) : NULL;
}

void copy_free(Copy *copy) {
  g_free(copy->tree);
  g_free(copy->folder);
  g_free(copy->wrappers);
  g_ptr_array_unref(copy->environment);
  g_free(copy);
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

void copy_name_origin_in_flags(const Copy *copy, GPtrArray *flags, const char *origin) {
  for (guint i = 0; i < flags->len; i++) {
    g_autofree char *flag = flags->pdata[i];
    GString *text = g_string_new(flag);
    g_string_replace(text, copy->tree, origin, 0);
    flags->pdata[i] = g_string_free(text, FALSE);
  }
}

bool copy_put_aside(const Copy *copy, const Workspace *workspace, GError **error) {
  g_autofree char *built = workspace_scratch_path(workspace, side_name(copy->revision->side));
  folder_remove(copy->wrappers);
  if (rename(copy->tree, built) != 0)
    return FAIL(error, "cannot rename %s: %s", copy->tree, g_strerror(errno));
  revision_move(copy->revision, built);
  return true;
}
