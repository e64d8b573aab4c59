#include "support/confine/surroundings.h"

#include "support/files.h"
#include "support/strings.h"

#include <string.h>
#include <sys/stat.h>

/* Where the tools and libraries are, and how to compile. */
static const char build_variables[] =
    "PATH CC CXX CPP AR AS LD NM RANLIB YACC LEX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS LIBS "
    "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG "
    "PKG_CONFIG_PATH PKG_CONFIG_LIBDIR CMAKE_PREFIX_PATH CMAKE_TOOLCHAIN_FILE CMAKE_BUILD_TYPE "
    "ACLOCAL_PATH GLIBC_TUNABLES";

static const char system_paths[] = "/bin /sbin /lib /lib32 /lib64 /libx32 /usr /opt /nix/store "
                                   "/proc /sys/devices/system /sys/kernel/mm /dev/random "
                                   "/dev/urandom";

/* The `shims` of pyenv and its kin run programs from the home folder, which stays closed. Without
 * them a build gets the system's python3. */
static char *usable_path(const char *path) {
  g_auto(GStrv) folders = g_strsplit(path ? path : "/usr/bin:/bin", ":", -1);
  g_autoptr(GPtrArray) usable = strings_new();
  for (char **folder = folders; *folder; folder++)
    if (g_path_is_absolute(*folder) && !g_str_equal(path_name(*folder), "shims"))
      strings_add_once(usable, *folder);
  return strings_join(usable, ":");
}

static char **hand_over(char **environment, const char *setting) {
  g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
  const char *value = parts[1] ? parts[1] : g_getenv(parts[0]);
  return value ? g_environ_setenv(environment, parts[0], value, TRUE) : environment;
}

char **surroundings_environment(char *const *handed_over) {
  g_auto(GStrv) names = g_strsplit(build_variables, " ", -1);
  g_autofree char *path = usable_path(g_getenv("PATH"));
  char **environment = NULL;
  for (char **name = names; *name; name++)
    environment = hand_over(environment, *name);
  environment = g_environ_setenv(environment, "PATH", path, TRUE);
  for (; handed_over && *handed_over; handed_over++)
    environment = hand_over(environment, *handed_over);
  return environment;
}

/* Adds what any user may read, in as few paths as can be, and returns whether that is all of
 * `path`. Root would otherwise read /etc/shadow and the host's keys. */
static bool add_public(GPtrArray *paths, const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0 || S_ISLNK(status.st_mode))
    return true;
  if (!(status.st_mode & S_IROTH))
    return false;
  g_autoptr(GPtrArray) names = S_ISDIR(status.st_mode) ? folder_names(path) : strings_new();
  guint before = paths->len;
  bool is_whole = true;
  FOR_EACH (const char *, name, names) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    is_whole &= add_public(paths, inner);
  }
  if (is_whole) {
    g_ptr_array_set_size(paths, (gint)before);
    strings_add(paths, path);
  }
  return is_whole;
}

static const GPtrArray *system_files(void) {
  static GPtrArray *paths;
  if (!paths) {
    g_auto(GStrv) folders = g_strsplit(system_paths, " ", -1);
    paths = strings_of((const char *const *)folders);
    add_public(paths, "/etc");
  }
  return paths;
}

/* A tool in PREFIX/bin also needs PREFIX/lib and the like. ~/share and ~/.local/share are left out,
 * since programs keep their user's data there. */
static void add_installation(GPtrArray *paths, const char *path) {
  static GRegex *layout;
  if (!layout)
    layout = g_regex_new("^(.*)/(s?bin(/[^/]+)?|(lib[^/]*|share)/([^/]+/)?pkgconfig)/*$",
                         G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  strings_add(paths, path);
  if (!g_regex_match(layout, path, 0, &match))
    return;
  g_autofree char *prefix = g_match_info_fetch(match, 1);
  bool is_personal = g_str_equal(prefix, g_get_home_dir()) || g_str_has_suffix(prefix, "/.local");
  for (const char *const *part =
           WORDS("bin", "lib", "lib64", "libexec", "include", is_personal ? NULL : "share");
       *part; part++)
    strings_add_printf(paths, "%s/%s", prefix, *part);
}

/* `text` is a list of folders, or flags such as "-I/opt/x/include -O2". */
static void add_named(GPtrArray *paths, const char *text) {
  g_auto(GStrv) items = g_strsplit(text, ":", -1);
  g_auto(GStrv) words = NULL;
  for (char **item = items; *item; item++)
    if (g_path_is_absolute(*item))
      add_installation(paths, *item);
  g_shell_parse_argv(text, NULL, &words, NULL);
  for (char **word = words; word && *word; word++) {
    const char *path = *word + strspn(*word, "-=,abcdefghijklmnopqrstuvwxyzILW");
    if (**word == '-' && g_path_is_absolute(path))
      strings_add(paths, path);
    else if (g_path_is_absolute(*word) && g_file_test(*word, G_FILE_TEST_EXISTS))
      add_installation(paths, *word);
  }
}

GPtrArray *surroundings_readable(char **environment) {
  GPtrArray *paths = strings_new();
  strings_extend(paths, system_files());
  g_auto(GStrv) names = g_strsplit(build_variables, " ", -1);
  for (char **name = names; *name; name++)
    if (g_environ_getenv(environment, *name))
      add_named(paths, g_environ_getenv(environment, *name));
  return paths;
}
