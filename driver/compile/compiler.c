#include "compile/compiler.h"

#include "sources/flags.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

/* docs/design/check-protocol.md explains these. They follow the user's flags, and so override them.
 */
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
    /* DWARF 5 holds a checksum of the file, so any edit would change every cached object that a
     * large worker is split into. */
    "-gdwarf-4",
    /* An inline function of clang 19's <immintrin.h> cannot be emitted without it. */
    "-mamx-int8", "-U__AMX_INT8__", "-U__AMX_TILE__", NULL};

/* Gives every constructor a body instead of an alias, and every class debug information, even where
 * no file constructs it. */
static const char *const cxx_flags[] = {
    "-include", "twincall_templates.h", "-Xclang", "-mno-constructor-aliases", "-fstandalone-debug",
    NULL};

/* __LINE__ and __FILE__ are fixed, so that code which only moved shows no difference. */
static const char *const one_place[] = {"-Wno-builtin-macro-redefined", "-D__LINE__=9999",
                                        "-D__FILE__=\"file.c\"", NULL};

/* For a header that is compiled alone: many rely on their includer for these. */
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
  if (!unit->keeps_its_places && !options_are_single(subject->options))
    strings_add_all(command, one_place);
  strings_add_all(command, WORDS("-ffile-prefix-map=" ROOT_STAND_IN "/=", "-idirafter", marks));
  if (unit_is_cxx(unit))
    strings_add_all(command, cxx_flags);
  if (is_header(unit->path)) {
    strings_add_all(command, header_prelude);
    strings_add_all(
        command, WORDS("-include", unit->path, "-x", unit_is_cxx(unit) ? "c++" : "c", "/dev/null"));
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

/* The number of tokens in an `__attribute__((visibility("hidden")))` that starts here, or 0. */
static guint length_of_visibility(const Token *token, guint left) {
  enum { LENGTH = 9, NAME = 3 };
  bool is_one =
      left >= LENGTH && token_is(token, "__attribute__") &&
      (token_is(token + NAME, "visibility") || token_is(token + NAME, "__visibility__")) &&
      token_is(token + LENGTH - 2, ")") && token_is(token + LENGTH - 1, ")");
  return is_one ? LENGTH : 0;
}

/* Adds a digest of the preprocessed text. System headers are left out: what they declare differs
 * with NDEBUG, and is not the project's code. */
static void add_project_tokens(const char *preprocessed, GPtrArray *parts) {
  g_autoptr(GArray) tokens = tokens_split(preprocessed, strlen(preprocessed));
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  bool is_in_system = false;
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    bool is_marker =
        token->starts_directive && i + 2 < tokens->len && g_ascii_isdigit(*token[1].start);
    if (is_marker) { /* # LINE "FILE" */
      is_in_system =
          token[2].start[1] == '/' && !g_str_has_prefix(token[2].start + 1, ROOT_STAND_IN);
      i = (guint)(directive_end(token, token + (tokens->len - i)) - token) + i - 1;
    } else if (length_of_visibility(token, tokens->len - i)) {
      i += length_of_visibility(token, tokens->len - i) - 1;
    } else if (!is_in_system) {
      g_checksum_update(sum, (const guchar *)token->start, token->length);
      g_checksum_update(sum, (const guchar *)" ", 1);
    }
  }
  strings_add(parts, g_checksum_get_string(sum));
}

/* Visibility attributes are ignored, since they are mostly all that differs between a file's
 * entries for a static and a shared library. */
char *compiler_digest_of_code(const Subject *subject, const Unit *const units[SIDE_COUNT],
                              const char *flag, GError **error) {
  g_autoptr(GPtrArray) parts = strings_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    if (!units[side])
      continue;
    const GPtrArray *flags = units[side]->flags;
    for (guint i = 0; i < flags->len; i++) {
      if (flag_has_value(flags->pdata[i]) && !g_str_equal(flags->pdata[i], "-target"))
        i++;
      else
        strings_add(parts, flags->pdata[i]);
    }
    g_autoptr(Process) clang = compiler_run(subject, side, units[side], WORDS("-E", flag), error);
    if (!clang)
      return NULL;
    g_autoptr(GString) text = process_output(clang);
    add_project_tokens(text->str, parts);
  }
  return strings_digest(parts);
}
