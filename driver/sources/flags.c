#include "sources/flags.h"

#include "sources/command.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

/* Warnings, debugging, optimizing, hardening, linking and the compiler's own output. -fopenmp is
 * among them since a worker has one thread. */
static const char harmless_pattern[] =
    "^-(W.*|w|-?pedantic.*|g.*|O.*|M.*|[cSsvrHQ]|p|pg|pipe|-?coverage|-?save-temps.*|Qunused.*"
    "|-?(no-)?canonical-prefixes|emit-.*|-verbose|-config.*"
    "|shared.*|static.*|(no-)?pie|rdynamic|export-dynamic|no(stdlib.*|startfiles|defaultlibs)"
    "|-ld-path=.*|-?rtlib=.*|m(tune=.*|(no-)?(omit-leaf-frame-pointer|red-zone|shstk))"
    "|f(no-)?(pic|pie|PIC|PIE|plt|lto.*|fat-lto-objects|use-l.*|whole-program.*|visibility.*"
    "|semantic-interposition|sanitize.*|stack-.*|cf-protection.*|profile.*|coverage.*|test-coverage"
    "|instrument-functions.*|(function|data)-sections|omit-frame-pointer|.*unwind-tables"
    "|diagnostics.*|color-diagnostics|message-length.*|max-errors.*|error-limit.*|analyzer.*"
    "|(debug|file|macro)-(prefix-map|compilation-dir)=.*|plugin.*|pass-plugin.*|pch-.*|dump-.*"
    "|time-.*|inline.*|unroll-.*|tree-.*|ipa-.*|align-.*|openmp.*|syntax-only))$";

const char *const flags_of_leniency[] = {"-Wno-error=implicit-function-declaration",
                                         "-Wno-error=implicit-int",
                                         "-Wno-error=int-conversion",
                                         "-Wno-error=incompatible-pointer-types",
                                         "-Wno-error=incompatible-function-pointer-types",
                                         "-Wno-error=return-type",
                                         NULL};

bool flag_names_include_folder(const char *flag) {
  return g_strv_contains(WORDS("-I", "-iquote", "-isystem", "-idirafter"), flag);
}

bool flag_names_included_file(const char *flag) {
  return g_strv_contains(WORDS("-include", "-imacros"), flag);
}

bool flag_names_path(const char *flag) {
  return flag_names_include_folder(flag) || flag_names_included_file(flag) ||
         g_strv_contains(WORDS("--sysroot", "-isysroot"), flag);
}

bool flag_fits_language(const char *flag, bool is_cxx) {
  return !g_str_has_prefix(flag, "-std=") || (strstr(flag, "++") != NULL) == is_cxx;
}

bool flag_has_value(const char *flag) {
  return flag_names_path(flag) || g_strv_contains(WORDS("-D", "-U", "-x", "-target"), flag);
}

const char *flags_foreign_target(const GPtrArray *flags) {
  const char *target = NULL;
  for (guint i = 0; i + 1 < flags->len; i++)
    if (g_str_equal(flags->pdata[i], "-target"))
      target = flags->pdata[i + 1];
  return target;
}

/* The start of a name such as arm-none-eabi-gcc, or NULL. */
static char *target_in_name(const char *compiler) {
  g_autoptr(GRegex) name = g_regex_new("^(avr|msp430|\\w+(-\\w+)+)-(gcc|g\\+\\+|cc|c\\+\\+|clang)",
                                       G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(name, path_name(compiler), 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Adds `-target TRIPLE` to `kept` if the command compiles for another machine, whether it says so
 * by -target, by the compiler's name or by a flag such as -m32. */
static void add_foreign_target(const char *compiler, const GPtrArray *parsed, GPtrArray *kept) {
  const char *given = flags_value_of(parsed, "-target");
  g_autofree char *named = given ? g_strdup(given) : target_in_name(compiler);
  bool is_ours = !named || g_regex_match_simple("^x86_64-.*linux(?!.*x32)", named, G_REGEX_RAW, 0);
  const char *target = is_ours ? NULL : named;
  FOR_EACH (const Flag *, flag, parsed) {
    if (is_ours && g_strv_contains(WORDS("-m32", "-m16"), flag->name))
      target = "i386-linux-gnu";
    else if (is_ours && g_str_equal(flag->name, "-mx32"))
      target = "x86_64-linux-gnux32";
    else if (is_ours && g_str_equal(flag->name, "-m64"))
      target = NULL;
    else if (g_str_has_prefix(flag->name, "-march=rv32"))
      target = "riscv32-unknown-elf";
  }
  if (target)
    strings_add_all(kept, WORDS("-target", target));
}

/* Whether the flag selects a machine or belongs to a foreign one. Such flags are dropped, since the
 * code is always compiled for this machine. */
static bool describes_machine(const Flag *flag, const GPtrArray *kept) {
  return g_str_equal(flag->name, "-target") || g_strv_contains(WORDS("-m32", "-m64"), flag->name) ||
         (flags_foreign_target(kept) &&
          starts_with_any(flag->name, WORDS("-m", "--sysroot", "-isysroot", "-nostdinc")));
}

/* Makes a path in the user's flags relative to the root, if it lies in either revision. One that
 * does not exist mostly stays as typed, and the compiler then seeks it in the root of each side. */
static char *rebase_user_path(const char *path, Revision *const revisions[]) {
  g_autofree char *absolute = path_resolve(path, NULL);
  const char *in_old = path_below(revisions[OLD]->origin, absolute);
  const char *in_new = path_below(revisions[NEW]->origin, absolute);
  const char *below = in_old && (!in_new || in_old > in_new) ? in_old : in_new;
  if (!g_file_test(absolute, G_FILE_TEST_EXISTS) && !(below && revisions[OLD]->commit))
    return g_strdup(path);
  return g_strdup(below ? below : absolute);
}

/* Moves each `-Xclang ARG` to `flags` unparsed, since ARG is for clang's frontend. Returns the
 * other words. */
static GPtrArray *take_out_frontend_flags(const GPtrArray *words, GPtrArray *flags) {
  GPtrArray *rest = strings_new();
  for (guint i = 0; i < words->len; i++) {
    if (g_str_equal(words->pdata[i], "-Xclang") && i + 1 < words->len)
      strings_add_printf(flags, "-Xclang=%s", (const char *)words->pdata[++i]);
    else
      strings_add(rest, words->pdata[i]);
  }
  return rest;
}

void flags_from_user(const GPtrArray *words, Revision *const revisions[SIDE_COUNT],
                     GPtrArray *flags, GPtrArray *link_flags) {
  g_autoptr(GPtrArray) expanded = command_expand(words, NULL, NULL);
  g_autoptr(GPtrArray) rest = take_out_frontend_flags(expanded, flags);
  g_autoptr(GPtrArray) given = command_flags(rest, 0);
  add_foreign_target("", given, flags);
  FOR_EACH (const Flag *, flag, given) {
    if (flag->value && g_str_equal(flag->name, "-L")) {
      g_autofree char *folder = path_resolve(flag->value, NULL);
      strings_add_all(link_flags, WORDS("-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder));
    } else if (starts_with_any(flag->name, WORDS("-l", "-Wl,", "-Xlinker"))) {
      strings_add_all(link_flags, WORDS(flag->name, flag->value));
    } else if (!describes_machine(flag, flags)) {
      bool has_path = flag->value && flag_names_path(flag->name);
      g_autofree char *path = has_path ? rebase_user_path(flag->value, revisions) : NULL;
      strings_add_all(flags, WORDS(flag->name, path ? path : flag->value));
    }
  }
}

char *place_name_path(const Place *place, const char *absolute) {
  const char *in_tree = path_below(place->root, absolute);
  const char *in_build = place->build_folder ? path_below(place->build_folder, absolute) : NULL;
  g_autofree char *parent = g_path_get_dirname(place->root);
  const char *beside = place->is_copy ? path_below(parent, absolute) : NULL;
  if (in_tree)
    return g_strdup(in_tree);
  g_autofree char *joined = in_build ? g_build_filename(BUILD_FOLDER, in_build, NULL) : NULL;
  return joined   ? path_tidy(joined)
         : beside ? g_build_filename("..", beside, NULL)
                  : g_strdup(absolute);
}

/* Replaces `folder` only where its last component is whole: /src/lib but not /src/lib-build. */
static char *replace_folder(const char *text, const char *folder, const char *replacement) {
  GString *result = g_string_new(NULL);
  for (const char *found; (found = strstr(text, folder)); text = found + strlen(folder)) {
    char next = found[strlen(folder)];
    bool goes_on = next && (g_ascii_isalnum(next) || strchr("-_.+", next));
    g_string_append_len(result, text, found - text);
    g_string_append(result, goes_on ? folder : replacement);
  }
  return g_string_free(g_string_append(result, text), FALSE);
}

char *place_name_in_text(const Place *place, const char *text) {
  g_autofree char *moved = replace_folder(text, place->root, ROOT_STAND_IN);
  return place->build_folder
             ? replace_folder(moved, place->build_folder, ROOT_STAND_IN "/" BUILD_FOLDER)
             : g_steal_pointer(&moved);
}

/* One command, while it is being read. */
typedef struct {
  const char *folder;
  const Place *place;
  GPtrArray *kept;
  const char *prefix; /* of -iprefix */
} Reader;

static char *rebase(const Reader *reader, const char *path) {
  g_autofree char *absolute = path_resolve(path, reader->folder);
  return place_name_path(reader->place, absolute);
}

static bool exists(const Reader *reader, const char *path) {
  g_autofree char *absolute = path_resolve(path, reader->folder);
  return g_file_test(absolute, G_FILE_TEST_EXISTS);
}

/* An -include file that is not in the command's folder keeps its name as given, since the compiler
 * then seeks it on the include path. */
static void keep_path(const Reader *reader, const char *name, const char *path) {
  bool is_sought =
      flag_names_included_file(name) && !g_path_is_absolute(path) && !exists(reader, path);
  strings_add(reader->kept, name);
  g_ptr_array_add(reader->kept, is_sought ? g_strdup(path) : rebase(reader, path));
}

/* Turns `-include-pch all.h.pch` into `-include all.h`. */
static void keep_precompiled(const Reader *reader, const char *path) {
  g_autofree char *header = g_strndup(path, strlen(path) - MIN(strlen(path), strlen(".pch")));
  g_autofree char *rebased = rebase(reader, header);
  if (!strings_contain(reader->kept, rebased))
    keep_path(reader, "-include", header);
}

static bool is_harmless(const char *name) {
  static GRegex *harmless;
  if (!harmless)
    harmless = g_regex_new(harmless_pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_match(harmless, name, 0, NULL);
}

static void read_flag(Reader *reader, const Flag *flag) {
  if (describes_machine(flag, reader->kept))
    return;
  if (!flag->value) {
    if (g_str_equal(flag->name, "-Ofast"))
      strings_add(reader->kept, "-ffast-math");
    else if (flag->name[0] == '@' ||
             (flag->name[0] == '-' && flag->name[1] && !is_harmless(flag->name)))
      strings_add(reader->kept, flag->name);
  } else if (flag_names_path(flag->name)) {
    keep_path(reader, flag->name, flag->value);
  } else if (g_str_equal(flag->name, "-iprefix")) {
    reader->prefix = flag->value;
  } else if (g_str_has_prefix(flag->name, "-iwithprefix")) {
    g_autofree char *path = g_strconcat(reader->prefix, flag->value, NULL);
    keep_path(reader, g_str_has_suffix(flag->name, "before") ? "-I" : "-idirafter", path);
  } else if (g_strv_contains(WORDS("-D", "-U"), flag->name)) {
    strings_add(reader->kept, flag->name);
    g_ptr_array_add(reader->kept, place_name_in_text(reader->place, flag->value));
  }
}

/* `language` is that of the last -x before it. */
static void add_source(const Reader *reader, const char *path, const char *language,
                       GPtrArray *units) {
  if (!is_source(path) || !g_strv_contains(WORDS("none", "c", "c++"), language))
    return;
  g_autofree char *source = rebase(reader, path);
  Unit *unit = units_add(units, source, reader->kept);
  if (g_str_equal(language, is_cxx(path) ? "c" : "c++"))
    strings_add_all(unit->flags, WORDS("-x", language));
}

void flags_from_command(const GPtrArray *command, const char *folder, const Place *place,
                        GPtrArray *units) {
  g_autoptr(GPtrArray) words =
      command_expand(command, folder, place->is_trusted ? NULL : place->root);
  guint position = command_position_of_compiler(words);
  g_autoptr(GPtrArray) flags = command_flags(words, position + 1);
  if (words->len == 0 || flags_have_any(flags, WORDS("-E", "-M", "-MM", "-emit-pch")))
    return;
  g_autoptr(GPtrArray) kept = strings_of(flags_of_leniency);
  Reader reader = {folder, place, kept, ""};
  add_foreign_target(words->pdata[position], flags, kept);
  FOR_EACH (const Flag *, flag, flags)
    read_flag(&reader, flag);
  if (flags_value_of(flags, "-include-pch"))
    keep_precompiled(&reader, flags_value_of(flags, "-include-pch"));
  const char *language = strstr(path_name(words->pdata[position]), "++") ? "c++" : "none";
  FOR_EACH (const Flag *, flag, flags) {
    if (flag->value && g_str_equal(flag->name, "-x"))
      language = flag->value;
    else if (!strchr("-@", flag->name[0]))
      add_source(&reader, flag->name, language, units);
  }
}
