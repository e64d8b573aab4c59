#include "sources/wrapper.h"

#include "installation.h"
#include "run/compiler.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"

#define FOLDER_VARIABLE "TWINCALL_WRAPPERS"

/* $CC and $CXX get wrappers of their own, which run what the variables held before. */
static const struct {
  const char *variable;
  const char *saved_in;
  const char *wrapper;
  const char *usual;
  const char *ours;
} languages[] = {{"CC", "TWINCALL_REAL_CC", "twincall-cc", "cc", "clang"},
                 {"CXX", "TWINCALL_REAL_CXX", "twincall-c++", "c++", "clang++"}};

static bool add_link(const char *folder, const char *name, GError **error) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", error);
  g_autofree char *link = g_build_filename(folder, name, NULL);
  return self && (g_file_test(link, G_FILE_TEST_IS_SYMLINK) || link_make(link, self, error));
}

static bool link_compilers_in_path(const char *folder, const char *path, GError **error) {
  g_autoptr(GRegex) compiler =
      g_regex_new("^(x86_64-[a-z-]+-)?(cc|c99|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+)(-[0-9.]+)?$",
                  G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) places = g_strsplit(path, ":", -1);
  for (char **place = places; *place; place++) {
    g_autoptr(GPtrArray) names = folder_names(*place);
    FOR_EACH (const char *, name, names)
      if (g_regex_match(compiler, name, 0, NULL) && !add_link(folder, name, error))
        return false;
  }
  return true;
}

static char *real_compiler(size_t language, GError **error) {
  const char *chosen = g_getenv(languages[language].variable);
  if (chosen && *chosen)
    return g_strdup(chosen);
  g_autofree char *found = g_find_program_in_path(languages[language].usual);
  if (!found)
    found = installation_find_compiler(languages[language].ours, error);
  return found ? g_shell_quote(found) : NULL;
}

bool wrapper_install(const char *folder, GPtrArray *environment, GError **error) {
  const char *path = g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin";
  g_autofree char *log = g_build_filename(folder, "log", NULL);
  if (!folder_make(log, error) || !link_compilers_in_path(folder, path, error))
    return false;
  for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
    g_autofree char *real = real_compiler(i, error);
    if (!real || !add_link(folder, languages[i].wrapper, error))
      return false;
    strings_add_printf(environment, "%s=%s", languages[i].variable, languages[i].wrapper);
    strings_add_printf(environment, "%s=%s", languages[i].saved_in, real);
  }
  strings_add_printf(environment, FOLDER_VARIABLE "=%s", folder);
  strings_add_printf(environment, "PATH=%s:%s", folder, path);
  return true;
}

GPtrArray *wrapper_read_commands(const char *folder) {
  GPtrArray *commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autofree char *log = g_build_filename(folder, "log", NULL);
  g_autoptr(GPtrArray) names = folder_names(log);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(log, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (g_file_get_contents(path, &bytes, &size, NULL) && size > 0)
      g_ptr_array_add(commands, strings_unpack(bytes, size));
  }
  return commands;
}

bool wrapper_is_invoked(const char *program) {
  const char *folder = g_getenv(FOLDER_VARIABLE);
  g_autofree char *link = folder ? g_build_filename(folder, path_name(program), NULL) : NULL;
  return link && g_file_test(link, G_FILE_TEST_IS_SYMLINK);
}

/* Otherwise the real compiler, or a ccache before it, would find us again. */
static void leave_path(const char *folder) {
  g_auto(GStrv) places = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
  g_autoptr(GPtrArray) others = strings_new();
  for (char **place = places; *place; place++)
    if (!g_str_equal(*place, folder))
      strings_add(others, *place);
  g_autofree char *path = strings_join(others, ":");
  g_setenv("PATH", path, TRUE);
}

/* Returns the name of the record: the digest of its words. */
static char *write_down(const char *folder, const GPtrArray *command, GError **error) {
  g_autoptr(GPtrArray) record = strings_new();
  g_ptr_array_add(record, g_get_current_dir());
  strings_extend(record, command);
  g_autofree char *name = strings_digest(record);
  g_autofree char *path = g_build_filename(folder, "log", name, NULL);
  g_autoptr(GString) bytes = strings_pack(record);
  return file_write(path, bytes->str, bytes->len, error) ? g_steal_pointer(&name) : NULL;
}

bool wrapper_run(char **argv, GError **error) {
  const char *real = path_name(argv[0]);
  for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
    if (g_str_equal(real, languages[i].wrapper) && g_getenv(languages[i].saved_in))
      real = g_getenv(languages[i].saved_in);
  g_auto(GStrv) start = NULL;
  if (!g_shell_parse_argv(real, NULL, &start, error))
    return false;
  g_autoptr(GPtrArray) command = strings_of((const char *const *)start);
  strings_add_all(command, (const char *const *)argv + 1);
  g_autofree char *folder = g_strdup(g_getenv(FOLDER_VARIABLE));
  leave_path(folder);
  g_autofree char *name = write_down(folder, command, error);
  return name && (run_compiler_is_wanted() ? run_compiler(command, name, error)
                                           : process_replace(command, error));
}
