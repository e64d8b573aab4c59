#include "support/files.h"

#include "support/error.h"
#include "support/strings.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_resolve(const char *path, const char *folder) {
  g_autofree char *joined =
      folder && !g_path_is_absolute(path) ? g_build_filename(folder, path, NULL) : g_strdup(path);
  char real[PATH_MAX];
  return realpath(joined, real) ? g_strdup(real) : g_canonicalize_filename(joined, NULL);
}

const char *path_below(const char *root, const char *path) {
  size_t length = g_str_equal(root, "/") ? 0 : strlen(root);
  if (g_str_equal(root, path))
    return ".";
  return strncmp(root, path, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

char *path_tidy(const char *path) {
  /* A made-up folder to resolve from. A path that climbs out of it by ".." is returned
   * unchanged. */
  static const char anchor[] = "/\1";
  g_autofree char *absolute = g_canonicalize_filename(path, anchor);
  const char *below = path_below(anchor, absolute);
  return g_strdup(below ? below : path);
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *path_with_line(const char *path, long long line) {
  return g_strdup_printf("%s:%lld", path, line);
}

unsigned path_shared_depth(const char *a, const char *b) {
  unsigned depth = 0;
  for (; *a && *a == *b; a++, b++)
    depth += *a == '/';
  return depth;
}

static bool write_with_mode(const char *path, const void *bytes, size_t size, int mode,
                            GError **error) {
  GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
  return g_file_set_contents_full(path, bytes, (gssize)size, flags, mode, error);
}

bool file_write(const char *path, const void *bytes, size_t size, GError **error) {
  return write_with_mode(path, bytes, size, 0666, error);
}

bool file_copy(const char *from, const char *to, GError **error) {
  g_autofree char *bytes = NULL;
  gsize size = 0;
  struct stat status;
  int mode = stat(from, &status) == 0 && (status.st_mode & S_IXUSR) ? 0777 : 0666;
  return g_file_get_contents(from, &bytes, &size, error) &&
         write_with_mode(to, bytes, size, mode, error);
}

char *file_identity(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return g_strdup_printf("%s %ld %ld.%ld", path, status.st_size, status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec);
}

gint64 file_time(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return (status.st_mtim.tv_sec * G_USEC_PER_SEC) + (status.st_mtim.tv_nsec / 1000);
}

bool link_make(const char *path, const char *target, GError **error) {
  return symlink(target, path) == 0 || FAIL(error, "cannot create %s: %s", path, g_strerror(errno));
}

bool folder_make(const char *path, GError **error) {
  return g_mkdir_with_parents(path, 0777) == 0 ||
         FAIL(error, "cannot create the folder %s: %s", path, g_strerror(errno));
}

bool folder_make_parent(const char *path, GError **error) {
  g_autofree char *parent = g_path_get_dirname(path);
  return folder_make(parent, error);
}

GPtrArray *folder_names(const char *path) {
  GPtrArray *names = strings_new();
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    strings_add(names, name);
  strings_sort_unique(names);
  return names;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED) {
  remove(path);
  return 0;
}

void folder_remove(const char *path) {
  enum { MOST_OPEN_FOLDERS = 32 };
  nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

typedef struct {
  const char *name;
  struct stat status;
} DatedFile;

static int newest_first(const void *a, const void *b) {
  time_t first = ((const DatedFile *)a)->status.st_mtime;
  time_t second = ((const DatedFile *)b)->status.st_mtime;
  return (first < second) - (first > second);
}

void folder_trim(const char *path, unsigned most_files, guint64 most_bytes) {
  g_autoptr(GPtrArray) names = folder_names(path);
  g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(DatedFile));
  FOR_EACH (const char *, name, names) {
    g_autofree char *full = g_build_filename(path, name, NULL);
    DatedFile file = {.name = name};
    if (lstat(full, &file.status) == 0)
      g_array_append_val(files, file);
  }
  g_array_sort(files, newest_first);
  guint64 bytes = 0;
  for (guint i = 0; i < files->len; i++) {
    const DatedFile *file = &g_array_index(files, DatedFile, i);
    bytes += (guint64)file->status.st_size;
    if (i >= most_files || bytes > most_bytes) {
      g_autofree char *full = g_build_filename(path, file->name, NULL);
      remove(full);
    }
  }
}

static void add_files_below(const char *root, const char *folder, GPtrArray *paths) {
  g_autofree char *full_folder = g_build_filename(root, folder, NULL);
  g_autoptr(GPtrArray) names = folder_names(full_folder);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *full = g_build_filename(root, path, NULL);
    if (g_file_test(full, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_SYMLINK))
      strings_add(paths, path);
    else
      add_files_below(root, path, paths);
  }
}

GPtrArray *folder_files(const char *path) {
  GPtrArray *paths = strings_new();
  add_files_below(path, "", paths);
  return paths;
}

bool file_is_plain(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}
