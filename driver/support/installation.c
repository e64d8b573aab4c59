#include "support/installation.h"

#include "build_info.h"
#include "support/strings.h"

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

/* Appends `option` joined to `path`, and frees `path`. Returns false if `path` is NULL. */
static bool add_found(GPtrArray *flags, const char *option, char *path) {
  if (!path)
    return false;
  strings_add_printf(flags, "%s%s", option, path);
  g_free(path);
  return true;
}

bool installation_add_cflags(GPtrArray *flags, GError **error) {
  if (!add_found(flags, "-fplugin=", installation_find(PART_GUARD, error)) ||
      !add_found(flags, "-fpass-plugin=", installation_find(PART_PASS, error)))
    return false;
  /* The pass warns about what it cannot compare; that must not fail a -Werror build. */
  strings_add_all(flags, WORDS("-g", "-DTWINCALL_ENABLED", "-Wno-error=backend-plugin"));
  return add_found(flags, "-I", installation_find_folder(PART_HEADER, error));
}

bool installation_add_ldflags(GPtrArray *flags, GError **error) {
  g_autofree char *folder = installation_find_folder(PART_RUNTIME, error);
  if (!folder)
    return false;
  strings_add_printf(flags, "-L%s", folder);
  strings_add_printf(flags, "-Wl,-rpath,%s", folder);
  /* Under --as-needed a library that stands before the objects would be dropped. The group is one
   * word, so that tools which sort flags and libraries cannot pull it apart. */
  strings_add(flags, "-Wl,--push-state,--no-as-needed,-ltwincall_rt,-lm,--pop-state");
  return true;
}

Confinement *installation_confinement(char *const *handed_over) {
  Confinement *confinement = confinement_new(handed_over);
  g_autofree char *prefix = find_prefix(NULL);
  confinement_allow_reading(confinement, "/proc/self/exe");
  for (const char *const *part = WORDS("lib/twincall", "include"); prefix && *part; part++) {
    g_autofree char *path = g_build_filename(prefix, *part, NULL);
    confinement_allow_reading(confinement, path);
  }
  for (const char *const *part = WORDS(".", "../lib", "../include"); *part; part++) {
    g_autofree char *path = g_build_filename(BUILD_LLVM_BINDIR, *part, NULL);
    confinement_allow_reading(confinement, path);
  }
  return confinement;
}
