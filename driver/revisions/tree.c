#include "revisions/tree.h"

#include "revisions/mirror.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

bool is_build_product(const char *path) {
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

/* An absolute link into the user's tree is pointed into the copy. Otherwise a build could write in
 * the user's tree, and the old side could read the new side's files. */
static bool copy_link(const Revision *revision, const char *from, const char *to, const char *tree,
                      GError **error) {
  g_autofree char *target = g_file_read_link(from, error);
  if (!target)
    return false;
  const char *below = path_below(revision->origin, target);
  g_autofree char *moved = below ? g_build_filename(tree, below, NULL) : NULL;
  return link_make(to, moved ? moved : target, error);
}

/* Makes the folder for `path`, removes any file at `path`, and returns its full name. */
static char *make_room(const char *root, const char *path, GError **error) {
  g_auto(GStrv) steps = g_strsplit(path, "/", -1);
  g_autoptr(GString) place = g_string_new(root);
  for (char **step = steps; *step; step++) {
    g_string_append_printf(place, "/%s", *step);
    if (g_str_equal(*step, "..") || (step[1] && g_file_test(place->str, G_FILE_TEST_IS_SYMLINK))) {
      (void)FAIL(error, "%s leads out of the tree", path);
      return NULL;
    }
  }
  if (!folder_make_parent(place->str, error))
    return NULL;
  unlink(place->str);
  return g_strdup(place->str);
}

bool tree_copy(const Revision *revision, const char *destination, GError **error) {
  time_t earlier = time(NULL) - 2;
  FOR_EACH (const char *, path, revision->files) {
    g_autofree char *from = revision_path(revision, path);
    g_autofree char *to = make_room(destination, path, error);
    if (!to)
      return false;
    if (g_file_test(from, G_FILE_TEST_IS_SYMLINK)) {
      if (!copy_link(revision, from, to, destination, error))
        return false;
    } else if (file_is_plain(from) && !is_build_product(from)) {
      if (!file_copy(from, to, error))
        return false;
      utime(to, &(struct utimbuf){earlier, earlier});
    }
  }
  return folder_make(destination, error);
}

/* Sources in a folder that was given by its path may include "../x.h", so its copy is placed among
 * links to its neighbours. */
bool tree_make_private(Revision *revision, const Workspace *workspace, GError **error) {
  if (revision->is_private)
    return true;
  g_autofree char *root = revision->is_working_tree
                              ? workspace_scratch_path(workspace, side_name(revision->side))
                              : mirror_place(revision->root, workspace, error);
  if (!root || !tree_copy(revision, root, error))
    return false;
  revision_move(revision, root);
  revision->is_private = true;
  return true;
}

bool tree_put_file(const Revision *revision, const char *path, const void *bytes, size_t size,
                   GError **error) {
  g_autofree char *full = make_room(revision->root, path, error);
  return full && file_write(full, bytes, size, error);
}

bool tree_put_link(const Revision *revision, const char *path, const char *target, GError **error) {
  g_autofree char *full = make_room(revision->root, path, error);
  return full && link_make(full, target, error);
}

bool tree_remove(const Revision *revision, const char *path, GError **error) {
  g_autofree char *full = make_room(revision->root, path, error);
  return full != NULL;
}
