#include "compile/compiler.h"

#include "installation.h"
#include "sources/flags.h"
#include "sources/kinds.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

/* docs/check-protocol.md explains these. They follow the user's flags, and so override them. */
static const char *const own_flags[] = {"-g",
                                        "-femit-all-decls",
                                        "-U_FORTIFY_SOURCE",
                                        "-DTWINCALL_ENABLED",
                                        "-ffile-compilation-dir=.",
                                        "-w",
                                        NULL};

static const char *const flags_for_worker[] = {
    "-O1", "-Xclang", "-disable-llvm-passes", "-fsanitize=address,undefined,fuzzer-no-link",
    "-fno-sanitize=function,vptr,object-size",
    /* An inline function of clang 19's <immintrin.h> cannot be emitted without it. */
    "-mamx-int8", "-U__AMX_INT8__", "-U__AMX_TILE__", NULL};

/* Many a header counts on its includer for these. */
static const char *const header_prelude[] = {"-include", "stddef.h",  "-include", "stdint.h",
                                             "-include", "stdbool.h", NULL};

static GPtrArray *command_with(const Subject *subject, Side side, const Unit *unit,
                               const char *const *more, GError **error) {
  g_autofree char *clang = installation_find_compiler("clang", error);
  g_autofree char *marks = clang ? installation_find_folder(PART_HEADER, error) : NULL;
  if (!marks)
    return NULL;
  GPtrArray *command = strings_of(WORDS(clang));
  for (guint i = 0; i < unit->flags->len; i++) {
    const char *flag = unit->flags->pdata[i];
    if (g_str_equal(flag, "-target"))
      i++;
    else if (flag_fits_language(flag, unit_is_cxx(unit)))
      strings_add(command, flag);
  }
  strings_extend(command, subject->overlays[side]);
  strings_add_all(command, own_flags);
  strings_add_all(command, more);
  strings_add_all(command, WORDS("-ffile-prefix-map=" ROOT_STAND_IN "/=", "-idirafter", marks));
  if (unit_is_cxx(unit))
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

GPtrArray *compiler_command(const Subject *subject, Side side, const Unit *unit, GError **error) {
  return command_with(subject, side, unit, flags_for_worker, error);
}

GPtrArray *compiler_command_for_widths(const Subject *subject, Side side, const Unit *unit,
                                       GError **error) {
  return command_with(subject, side, unit, WORDS("-O0"), error);
}

Process *compiler_start(const Subject *subject, Side side, const Unit *unit,
                        const char *const *action, GError **error) {
  g_autoptr(GPtrArray) command = compiler_command(subject, side, unit, error);
  if (!command)
    return NULL;
  strings_add_all(command, action);
  /* __DATE__ and __TIME__ must not tell the sides apart. */
  g_autoptr(GPtrArray) environment = strings_of(WORDS("SOURCE_DATE_EPOCH=0", "CCACHE_DISABLE=1"));
  strings_add_printf(environment, "TMPDIR=%s", subject->compiler_folder);
  return process_start(&(Launch){.argv = command,
                                 .folder = subject->revisions[side]->root,
                                 .environment = environment,
                                 .confinement = subject->compilers},
                       error);
}

Process *compiler_run(const Subject *subject, Side side, const Unit *unit,
                      const char *const *action, GError **error) {
  g_autoptr(Process) clang = compiler_start(subject, side, unit, action, error);
  return clang && process_wait(clang, error) ? g_steal_pointer(&clang) : NULL;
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
      const char *in_root = path_below(ROOT_STAND_IN, word->str);
      g_ptr_array_add(paths, path_tidy(in_root ? in_root : word->str));
      g_string_truncate(word, 0);
    }
  }
  return true;
}
