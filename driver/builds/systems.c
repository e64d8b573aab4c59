#include "builds/systems.h"

#include "sources/flags.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

enum { DEEPEST_UNRELATED_SITE = 2 };

/* In order of preference. Each keeps going after an error (-k), so that one broken part does not
 * hide the commands of the rest. */
static const System systems[] = {
    {.name = "CMake",
     .markers = {"CMakeLists.txt"},
     .steps = {"cmake -S . -B " BUILD_FOLDER
               " --no-warn-unused-cli -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
               "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
               "make -k -C " BUILD_FOLDER},
     .is_generator = true},
    {.name = "Meson",
     .markers = {"meson.build"},
     .steps = {"meson setup --wrap-mode=nodownload " BUILD_FOLDER, "ninja -k 0 -C " BUILD_FOLDER},
     .is_generator = true},
    {.name = "configure", .markers = {"configure"}, .steps = {"./configure", "make -k"}},
    {.name = "autoreconf",
     .markers = {"configure.ac", "configure.in"},
     .steps = {"autoreconf -fi", "./configure", "make -k"}},
    {.name = "autogen.sh",
     .markers = {"autogen.sh"},
     .steps = {"./autogen.sh", "./configure", "make -k"},
     .is_last_resort = true},
    {.name = "make", .markers = {"GNUmakefile", "makefile", "Makefile"}, .steps = {"make -k"}},
    /* For a Makefile whose first target only prints help. */
    {.name = "make",
     .markers = {"GNUmakefile", "makefile", "Makefile"},
     .steps = {"make -k"},
     .is_last_resort = true,
     .names_objects = true},
};

static void site_free(void *data) {
  g_free(((Site *)data)->folder);
  g_free(data);
}

static bool folder_has(Revision *revision, const char *folder, const System *system) {
  for (const char *const *marker = system->markers; *marker; marker++) {
    g_autofree char *joined = g_build_filename(folder, *marker, NULL);
    g_autofree char *path = path_tidy(joined);
    if (revision_lists(revision, path))
      return true;
  }
  return false;
}

bool site_is_in(const Site *site, Revision *revision) {
  return folder_has(revision, site->folder, site->system);
}

/* A CMakeLists.txt below another is a part of that one, and cannot be configured alone. */
static bool is_part_of_another(Revision *revision, const char *folder, const System *system) {
  if (!system->is_generator || g_str_equal(folder, "."))
    return false;
  g_autofree char *parent = g_path_get_dirname(folder);
  return folder_has(revision, parent, system) || is_part_of_another(revision, parent, system);
}

static void add_sites(Revision *revision, const GPtrArray *folders, GPtrArray *sites) {
  FOR_EACH (const char *, folder, folders) {
    for (const System *system = systems; system < systems + G_N_ELEMENTS(systems); system++) {
      if (!folder_has(revision, folder, system) || is_part_of_another(revision, folder, system))
        continue;
      Site *site = g_new(Site, 1);
      *site = (Site){system, g_strdup(folder)};
      g_ptr_array_add(sites, site);
    }
  }
}

static unsigned depth_of(const char *path) {
  return path_shared_depth(path, path);
}

static void add_folders_above(const char *path, GHashTable *folders) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (!g_hash_table_contains(folders, folder)) {
    string_set_add(folders, folder);
    add_folders_above(folder, folders);
  }
}

/* The root comes first, and a folder before those within it. */
static GPtrArray *outermost_first(GHashTable *folders) {
  bool has_root = g_hash_table_remove(folders, ".");
  GPtrArray *sorted = string_set_sorted(folders);
  if (has_root)
    g_ptr_array_insert(sorted, 0, g_strdup("."));
  return sorted;
}

/* Looks in the folders above the files first. If none has a build, it looks in other folders near
 * the root, such as cmake/. */
GPtrArray *sites_find(Revision *revision, const GPtrArray *paths) {
  GPtrArray *sites = g_ptr_array_new_with_free_func(site_free);
  g_autoptr(GHashTable) folders = string_set_new();
  string_set_add(folders, ".");
  FOR_EACH (const char *, path, paths)
    if (!is_auxiliary(path))
      add_folders_above(path, folders);
  g_autoptr(GPtrArray) above = outermost_first(folders);
  add_sites(revision, above, sites);
  if (sites->len > 0)
    return sites;
  g_hash_table_remove_all(folders);
  FOR_EACH (const char *, path, revision->files)
    if (is_build_script(path) && !is_auxiliary(path) && depth_of(path) <= DEEPEST_UNRELATED_SITE)
      g_hash_table_add(folders, g_path_get_dirname(path));
  g_autoptr(GPtrArray) elsewhere = outermost_first(folders);
  add_sites(revision, elsewhere, sites);
  return sites;
}

static bool has_nearer_makefile(const Site *site, Revision *revision, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  return !g_str_equal(folder, site->folder) && (folder_has(revision, folder, site->system) ||
                                                has_nearer_makefile(site, revision, folder));
}

GPtrArray *site_objects(const Site *site, Revision *revision) {
  GPtrArray *objects = strings_new();
  FOR_EACH (const char *, path, revision->files) {
    const char *below = g_str_equal(site->folder, ".") ? path : path_below(site->folder, path);
    if (site->system->names_objects && below && is_source(path) && !is_auxiliary(path) &&
        !strpbrk(below, "= ") && *below != '-' && !has_nearer_makefile(site, revision, path))
      strings_add_printf(objects, "%.*s.o", (int)(strrchr(below, '.') - below), below);
  }
  return objects;
}

char *site_label(const Site *site) {
  return g_str_equal(site->folder, ".")
             ? g_strdup(site->system->name)
             : g_strdup_printf("%s in %s/", site->system->name, site->folder);
}

char *site_command_line(const Site *site) {
  g_autoptr(GPtrArray) steps = strings_new();
  g_autofree char *folder = shell_word(site->folder);
  if (!g_str_equal(site->folder, "."))
    strings_add_printf(steps, "cd %s", folder);
  strings_add_all(steps, site->system->steps);
  return strings_join(steps, " && ");
}
