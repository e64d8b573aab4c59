#include "builds/wrapper.h"

#include "builds/deferral.h"
#include "builds/log.h"
#include "builds/run_compiler.h"
#include "sources/command.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
  g_autoptr(GRegex) compiler = g_regex_new(
      "^(avr-|msp430-|\\w+(-\\w+)+-)?(cc|c99|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+)(-[0-9.]+)?$",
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

bool wrapper_stop_clock(const char *folder, GError **error) {
  return add_link(folder, "date", error);
}

bool wrapper_add_cross_compilers(const char *folder, const char *script, GError **error) {
  g_autoptr(GRegex) prefix = g_regex_new(
      "\\b(avr-(?=g)|\\w+(-\\w+)*-(eabi|elf|linux-gnu|mingw32)\\w*-)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(prefix, script, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *start = g_match_info_fetch(match, 0);
    g_autofree char *for_c = g_strconcat(start, "gcc", NULL);
    g_autofree char *for_cxx = g_strconcat(start, "g++", NULL);
    if (!add_link(folder, for_c, error) || !add_link(folder, for_cxx, error))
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
  if (!log_begin(folder, error) || !link_compilers_in_path(folder, path, error))
    return false;
  for (const char *const *name =
           WORDS("cc", "gcc", "clang", "c++", "g++", "clang++", DEFERRAL_RUNNER);
       *name; name++)
    if (!add_link(folder, *name, error))
      return false;
  for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
    g_autofree char *real = real_compiler(i, error);
    if (!real || !add_link(folder, languages[i].wrapper, error))
      return false;
    strings_add_printf(environment, "%s=%s", languages[i].variable, languages[i].wrapper);
    strings_add_printf(environment, "%s=%s", languages[i].saved_in, real);
  }
  strings_add_printf(environment, FOLDER_VARIABLE "=%s", folder);
  strings_add_printf(environment, "PATH+=%s", folder);
  return true;
}

bool wrapper_is_invoked(const char *program) {
  const char *folder = g_getenv(FOLDER_VARIABLE);
  g_autofree char *link = folder ? g_build_filename(folder, path_name(program), NULL) : NULL;
  return link && g_file_test(link, G_FILE_TEST_IS_SYMLINK);
}

/* Takes the wrappers' folder out of PATH, or the real compiler, or a ccache before it, would find
 * the wrappers again. */
static void leave_path(const char *folder) {
  g_auto(GStrv) places = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
  g_autoptr(GPtrArray) others = strings_new();
  for (char **place = places; *place; place++)
    if (!g_str_equal(*place, folder))
      strings_add(others, *place);
  g_autofree char *path = strings_join(others, ":");
  g_setenv("PATH", path, TRUE);
}

/* A build that stamps its output with `date +%F` would make the two sides differ. */
static bool run_date(char **argv, GError **error) {
  g_autoptr(GPtrArray) command = strings_of(WORDS("date"));
  bool names_time = false;
  for (char **word = argv + 1; *word; word++)
    names_time |= starts_with_any(*word, WORDS("-d", "-r", "-f", "-ud", "--d", "--ref", "--f"));
  if (!names_time && g_getenv("SOURCE_DATE_EPOCH"))
    strings_add_printf(command, "--date=@%s", g_getenv("SOURCE_DATE_EPOCH"));
  strings_add_all(command, (const char *const *)argv + 1);
  return process_replace(command, error);
}

/* A Makefile may name gcc or clang on a machine that has only our clang-19. */
static void replace_missing_compiler(GPtrArray *command) {
  const char *name = command->pdata[0];
  g_autofree char *found = g_find_program_in_path(name);
  char *ours = found || strchr(name, '-')
                   ? NULL
                   : installation_find_compiler(strstr(name, "++") ? "clang++" : "clang", NULL);
  if (ours) {
    g_free(command->pdata[0]);
    command->pdata[0] = ours;
  }
}

static bool stand_in_for_compiler(const char *folder, const char *real, char **arguments,
                                  GError **error) {
  g_auto(GStrv) start = NULL;
  if (!g_shell_parse_argv(real, NULL, &start, error))
    return false;
  g_autoptr(GPtrArray) command = strings_of((const char *const *)start);
  strings_add_all(command, (const char *const *)arguments);
  replace_missing_compiler(command);
  /* A build may remove its response files before we read the log. */
  g_autoptr(GPtrArray) expanded = command_expand(command, NULL, NULL);
  g_autofree char *name = log_write(folder, expanded, error);
  if (name && deferral_put_off(folder, expanded, name))
    _exit(EXIT_SUCCESS);
  return name && (run_compiler_is_wanted() ? run_compiler(command, name, error)
                                           : process_replace(command, error));
}

bool wrapper_run(char **argv, GError **error) {
  const char *real = path_name(argv[0]);
  g_autofree char *folder = g_strdup(g_getenv(FOLDER_VARIABLE));
  leave_path(folder);
  if (g_str_equal(real, "date"))
    return run_date(argv, error);
  if (g_str_equal(real, DEFERRAL_RUNNER))
    return deferral_run(folder, argv, error);
  for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
    if (g_str_equal(real, languages[i].wrapper) && g_getenv(languages[i].saved_in))
      real = g_getenv(languages[i].saved_in);
  return stand_in_for_compiler(folder, real, argv + 1, error);
}
