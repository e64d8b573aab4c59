#include "builds/run_compiler.h"

#include "pass/run/files.h"
#include "sources/command.h"
#include "sources/flags.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"

#include <string.h>

bool run_compiler_is_wanted(void) {
  return g_getenv(RUN_VARIABLE) != NULL;
}

static bool has_any(const GPtrArray *words, const char *const *wanted) {
  FOR_EACH (const char *, word, words)
    if (g_strv_contains(wanted, word))
      return true;
  return false;
}

/* configure, CMake and Meson ask what the compiler can do, and must get clang's own answer. */
static bool is_probe(const GPtrArray *arguments) {
  g_autoptr(GRegex) place = g_regex_new(
      "(^|/)(conftest[^/]*$|meson-private/|CMakeFiles/(CMakeTmp|CMakeScratch|[^/]*/CompilerId))",
      G_REGEX_RAW, 0, NULL);
  g_autofree char *here = g_get_current_dir();
  g_autofree char *folder = g_strconcat(here, "/", NULL);
  bool found = g_regex_match(place, folder, 0, NULL);
  FOR_EACH (const char *, word, arguments)
    found |= word[0] != '-' && g_regex_match(place, word, 0, NULL);
  return found;
}

/* The flags that a shadow build drops: -static, since the runtime is a shared library; -s and path
 * maps, since reports need symbols and true paths; LTO, since gcc's ar cannot index clang's
 * bitcode. */
static bool is_in_the_way(const char *word) {
  return g_strv_contains(WORDS("-static", "-static-pie", "-s", "-fuse-linker-plugin",
                               "-ffat-lto-objects", "-fwhole-program"),
                         word) ||
         starts_with_any(word, WORDS("-flto", "-fdebug-prefix-map=", "-ffile-prefix-map=",
                                     "-fdebug-compilation-dir=", "-ffile-compilation-dir="));
}

static void keep_harmless(GPtrArray *words, const GPtrArray *arguments) {
  const char *previous = "";
  FOR_EACH (const char *, word, arguments) {
    if (g_str_has_prefix(word, "-ffile-prefix-map="))
      strings_add_printf(words, "-fmacro%s", word + strlen("-ffile"));
    else if (!is_in_the_way(word) || g_str_has_prefix(previous, "-X"))
      strings_add(words, word);
    previous = word;
  }
}

static bool links(const GPtrArray *arguments) {
  bool has_input = false;
  FOR_EACH (const char *, word, arguments)
    has_input |= word[0] != '-' || word[1] == '\0';
  return has_input &&
         !has_any(arguments, WORDS("-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only"));
}

static bool write_lines(const char *kind, const char *name, const GPtrArray *lines,
                        GError **error) {
  g_autofree char *path = g_build_filename(g_getenv(RUN_VARIABLE), kind, name, NULL);
  g_autofree char *text = strings_join(lines, "\n");
  return file_write(path, text, strlen(text), error);
}

static GPtrArray *refused_flags(const char *complaints) {
  GPtrArray *flags = strings_new();
  g_autoptr(GRegex) refusal = g_regex_new(
      "error: (?:unknown argument:?|unsupported option) '(-[fm][^']*)'", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(refusal, complaints, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_ptr_array_add(flags, g_match_info_fetch(match, 1));
  return flags;
}

/* A dry run says which of gcc's flags clang lacks, in whatever release it is. */
static bool drop_unknown_flags(GPtrArray *words, const char *name, GError **error) {
  g_autoptr(GPtrArray) dry_run = strings_of(WORDS(words->pdata[0], "-###"));
  FOR_EACH (const char *, word, words)
    if (starts_with_any(word, WORDS("-f", "-m")) && !g_str_equal(word, "-mllvm") &&
        !g_strv_contains(WORDS("-fPIC", "-fpic", "-fPIE", "-fpie"), word))
      strings_add(dry_run, word);
  if (dry_run->len == 2)
    return true;
  g_autoptr(Process) clang = process_run(&(Launch){.argv = dry_run}, error);
  if (!clang)
    return false;
  g_autofree char *complaints = process_errors(clang);
  g_autoptr(GPtrArray) refused = refused_flags(complaints);
  for (guint i = words->len; i-- > 1;)
    if (strings_contain(refused, words->pdata[i]))
      g_ptr_array_remove_index(words, i);
  return refused->len == 0 || write_lines(RUN_DROPPED, name, refused, error);
}

/* One source may be compiled several times, with other flags. This gives the plugin a digest of the
 * folder and the output, by which to tell those compilations apart. */
static void name_variant(const GPtrArray *arguments) {
  g_autoptr(GPtrArray) place = strings_new();
  g_ptr_array_add(place, g_get_current_dir());
  for (guint i = 0; i + 1 < arguments->len; i++)
    if (g_str_equal(arguments->pdata[i], "-o"))
      strings_add(place, arguments->pdata[i + 1]);
  g_autofree char *digest = strings_digest(place);
  g_setenv(RUN_VARIANT_VARIABLE, digest, TRUE);
}

/* Has clang list the headers that it reads. Unlike -MD, this leaves the build's own dependency
 * files alone. */
static void list_headers(const char *name) {
  g_autofree char *path = g_build_filename(g_getenv(RUN_VARIABLE), RUN_HEADERS, name, NULL);
  g_setenv("CC_PRINT_HEADERS", "1", TRUE);
  g_setenv("CC_PRINT_HEADERS_FILE", path, TRUE);
}

/* -w is added since a project's -Werror is meant for gcc's warnings. Our -g follows any -g0. */
static bool add_shadow_words(GPtrArray *words, const GPtrArray *arguments, const char *name,
                             GError **error) {
  if (g_getenv("TWINCALL_BASE") && links(arguments) && !installation_add_ldflags(words, error))
    return false;
  keep_harmless(words, arguments);
  if (!drop_unknown_flags(words, name, error) || !installation_add_cflags(words, error))
    return false;
  strings_add_all(words, WORDS("-w", "-Qunused-arguments"));
  name_variant(arguments);
  list_headers(name);
  return true;
}

bool run_compiler(const GPtrArray *command, const char *name, GError **error) {
  guint position = command_position_of_compiler(command);
  const char *asked = path_name(command->pdata[position]);
  g_autofree char *clang =
      installation_find_compiler(strstr(asked, "++") ? "clang++" : "clang", error);
  if (!clang)
    return false;
  g_autoptr(GPtrArray) arguments = strings_new();
  for (guint i = position + 1; i < command->len; i++)
    strings_add(arguments, command->pdata[i]);

  g_autoptr(GPtrArray) words = strings_of(WORDS(clang));
  if (g_str_equal(asked, "c99"))
    strings_add(words, "-std=c99");
  if (is_probe(arguments))
    strings_extend(words, arguments);
  else if (!add_shadow_words(words, arguments, name, error))
    return false;
  strings_add_all(words, flags_of_leniency);
  return process_replace(words, error);
}
