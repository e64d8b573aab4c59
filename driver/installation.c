#include "installation.h"

#include "build_info.h"

static const char *const paths_below_prefix[] = {
    [PART_PASS] = "lib/twincall/twincall-pass.so",
    [PART_GUARD] = "lib/twincall/twincall-guard.so",
    [PART_RUNTIME] = "lib/twincall/libtwincall_rt.so",
    [PART_WORKER] = "lib/twincall/libtwincall_worker.a",
    [PART_HEADER] = "include/twincall.h",
};

static char *find_prefix(GError **error) {
  g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
  if (!executable)
    return NULL;
  g_autofree char *bin = g_path_get_dirname(executable);
  return g_path_get_dirname(bin);
}

char *installation_find(InstalledPart part, GError **error) {
  g_autofree char *prefix = find_prefix(error);
  if (!prefix)
    return NULL;
  g_autofree char *path = g_build_filename(prefix, paths_below_prefix[part], NULL);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                "%s is missing; rebuild twincall, or move its bin, lib and include together", path);
    return NULL;
  }
  return g_steal_pointer(&path);
}

char *installation_find_folder(InstalledPart part, GError **error) {
  g_autofree char *path = installation_find(part, error);
  return path ? g_path_get_dirname(path) : NULL;
}

char *installation_find_compiler(const char *name, GError **error) {
  g_autofree char *built_with = g_build_filename(BUILD_LLVM_BINDIR, name, NULL);
  g_autofree char *versioned = g_strdup_printf("%s-%d", name, BUILD_LLVM_MAJOR);
  char *path = g_find_program_in_path(built_with);
  if (!path)
    path = g_find_program_in_path(versioned);
  if (!path)
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                "found neither %s nor a %s in PATH; on Debian: apt-get install clang-%d",
                built_with, versioned, BUILD_LLVM_MAJOR);
  return path;
}
