#include "compile/compiler.h"

#include "installation.h"
#include "sources/kinds.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

/* docs/check-protocol.md explains these. They follow the user's flags, and so override them. */
static const char *const own_flags[] = {"-g",
                                        "-O1",
                                        "-Xclang",
                                        "-disable-llvm-passes",
                                        "-femit-all-decls",
                                        "-fsanitize=address,undefined,fuzzer-no-link",
                                        "-fno-sanitize=function,vptr,object-size",
                                        "-U_FORTIFY_SOURCE",
                                        "-DTWINCALL_ENABLED",
                                        "-ffile-compilation-dir=.",
                                        "-w",
                                        NULL};

/* Many a header counts on its includer for these. */
static const char *const header_prelude[] = {"-include", "stddef.h",  "-include", "stdint.h",
                                             "-include", "stdbool.h", NULL};

/* One set of flags may serve C and C++, but clang refuses the other language's standard. */
static bool fits_language(const char *flag, const Unit *unit) {
  return !g_str_has_prefix(flag, "-std=") || (strstr(flag, "++") != NULL) == is_cxx(unit->path);
}

GPtrArray *compiler_command(const Unit *unit, GError **error) {
  g_autofree char *clang = installation_find_compiler("clang", error);
  g_autofree char *marks = clang ? installation_find_folder(PART_HEADER, error) : NULL;
  if (!marks)
    return NULL;
  GPtrArray *command = strings_of(WORDS(clang));
  FOR_EACH (const char *, flag, unit->flags)
    if (fits_language(flag, unit))
      strings_add(command, flag);
  strings_add_all(command, own_flags);
  strings_add_all(command, WORDS("-idirafter", marks));
  if (is_cxx(unit->path))
    strings_add_all(command, WORDS("-include", "twincall_templates.h"));
  if (is_header(unit->path)) {
    strings_add_all(command, header_prelude);
    strings_add_all(command, WORDS("-include", unit->path, "-x", is_cxx(unit->path) ? "c++" : "c",
                                   "/dev/null"));
  } else {
    strings_add_printf(command, "%s%s", strchr("-@", unit->path[0]) ? "./" : "", unit->path);
  }
  return command;
}

Process *compiler_start(const Revision *revision, const Unit *unit, const char *const *action,
                        GError **error) {
  g_autoptr(GPtrArray) command = compiler_command(unit, error);
  if (!command)
    return NULL;
  strings_add_all(command, action);
  /* __DATE__ and __TIME__ must not tell the sides apart. */
  g_autoptr(GPtrArray) environment = strings_of(WORDS("SOURCE_DATE_EPOCH=0", "CCACHE_DISABLE=1"));
  return process_start(
      &(Launch){.argv = command, .folder = revision->root, .environment = environment}, error);
}

bool compiler_read_dependencies(const char *rule_path, GPtrArray *paths, GError **error) {
  g_autofree char *rule = NULL;
  if (!g_file_get_contents(rule_path, &rule, NULL, error))
    return false;
  g_autoptr(GString) word = g_string_new(NULL);
  for (const char *at = rule + strcspn(rule, " "); *at; at++) {
    if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) {
      g_string_append_c(word, *++at);
    } else if (!strchr(" \n", at[0]) && !(at[0] == '\\' && at[1] == '\n')) {
      g_string_append_c(word, *at);
    } else if (word->len > 0) {
      g_ptr_array_add(paths, path_tidy(word->str));
      g_string_truncate(word, 0);
    }
  }
  return true;
}
