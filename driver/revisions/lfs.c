#include "revisions/lfs.h"

#include "revisions/tree.h"
#include "support/files.h"
#include "support/git.h"
#include "support/strings.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_POINTER_BYTES = 1024 };

static bool uses_lfs(Revision *revision) {
  FOR_EACH (const char *, path, revision_namesakes(revision, ".gitattributes"))
    if (strstr(revision_text(revision, path), "filter=lfs"))
      return true;
  return false;
}

/* The SHA-256 that a pointer names, or NULL for any other file. */
static char *object_of(Revision *revision, const char *path) {
  g_autofree char *full = revision_path(revision, path);
  struct stat status;
  if (lstat(full, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MOST_POINTER_BYTES)
    return NULL;
  g_autoptr(GRegex) pointer =
      g_regex_new("\\Aversion \\S*git-lfs.*^oid sha256:([0-9a-f]{64})",
                  G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(pointer, revision_text(revision, path), 0, &match)
             ? g_match_info_fetch(match, 1)
             : NULL;
}

static GMappedFile *open_if_it_is(const char *path, const char *object) {
  g_autoptr(GMappedFile) file = file_is_plain(path) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
  g_autofree char *digest = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
  return g_strcmp0(digest, object) == 0 ? g_steal_pointer(&file) : NULL;
}

static GMappedFile *find_contents(const Revision *revision, const char *git, const char *path,
                                  const char *object) {
  g_autofree char *stored =
      g_strdup_printf("%s/lfs/objects/%.2s/%.2s/%s", git, object, object + 2, object);
  g_autofree char *checked_out = g_build_filename(revision->origin, path, NULL);
  GMappedFile *file = g_mapped_file_new(stored, FALSE, NULL);
  return file ? file : open_if_it_is(checked_out, object);
}

bool lfs_fill_in(Revision *revision, const Workspace *workspace, GError **error) {
  g_autofree char *git = uses_lfs(revision) ? git_find_common_folder(revision->origin) : NULL;
  if (!git)
    return true;
  FOR_EACH (const char *, path, revision->files) {
    g_autofree char *object = object_of(revision, path);
    g_autoptr(GMappedFile) file = object ? find_contents(revision, git, path, object) : NULL;
    if (object && !file)
      strings_add(revision->absent, path);
    if (file && !(tree_make_private(revision, workspace, error) &&
                  tree_put_file(revision, path, g_mapped_file_get_contents(file),
                                g_mapped_file_get_length(file), error)))
      return false;
  }
  if (revision->is_private)
    revision_move(revision, revision->root);
  return true;
}
