#include "sources/flags.h"

#include "sources/kinds.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

static const char *const folder_flags[] = {"-I", "-iquote", "-isystem", "-idirafter", NULL};
static const char *const file_flags[] = {"-include", "-imacros", NULL};
static const char *const other_flags_with_value[] = {
    "-D", "-U", "-L", "-l", "-o", "-x", "-MF", "-MT", "-MQ", "-Xclang", "-Xlinker", NULL};

static const char *const meaningful_prefixes[] = {
    "-std=",         "--std=",         "--sysroot=",   "-march=",  "-msse",   "-mssse",
    "-mavx",         "-mbmi",          "-mfma",        "-mpopcnt", "-mlzcnt", "-maes",
    "-mpclmul",      "-msha",          "-mf16c",       "-mcx16",   "-mcrc32", "-ansi",
    "-fpack-struct", "-ffp-contract=", "-fno-builtin", NULL};

static const char *const meaningful_flags[] = {"-pthread",
                                               "-fwrapv",
                                               "-fno-strict-overflow",
                                               "-fno-strict-aliasing",
                                               "-funsigned-char",
                                               "-fsigned-char",
                                               "-fshort-enums",
                                               "-fshort-wchar",
                                               "-ffast-math",
                                               "-fcommon",
                                               "-fgnu89-inline",
                                               "-ffinite-math-only",
                                               "-fno-math-errno",
                                               "-fexceptions",
                                               "-fno-exceptions",
                                               "-fms-extensions",
                                               "-ffreestanding",
                                               "-fno-rtti",
                                               "-fno-delete-null-pointer-checks",
                                               NULL};

const char *const flags_of_leniency[] = {"-Wno-error=implicit-function-declaration",
                                         "-Wno-error=implicit-int",
                                         "-Wno-error=int-conversion",
                                         "-Wno-error=incompatible-pointer-types",
                                         "-Wno-error=return-type",
                                         NULL};

bool flag_names_include_folder(const char *flag) {
  return g_strv_contains(folder_flags, flag);
}

bool flag_names_included_file(const char *flag) {
  return g_strv_contains(file_flags, flag);
}

/* A word of a command, with its value if it takes one, joined to it or not. */
typedef struct {
  const char *name;
  const char *value;
} Flag;

static Flag take_flag(const GPtrArray *words, guint *at) {
  const char *word = words->pdata[(*at)++];
  const char *const *const lists[] = {folder_flags, file_flags, other_flags_with_value};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    for (const char *const *name = lists[i]; *name; name++) {
      if (g_str_equal(word, *name) && *at < words->len)
        return (Flag){*name, words->pdata[(*at)++]};
      if (g_str_has_prefix(word, *name) && !g_str_equal(word, *name))
        return (Flag){*name, word + strlen(*name)};
    }
  }
  return (Flag){word, NULL};
}

static bool has_path(Flag flag) {
  return flag.value &&
         (flag_names_include_folder(flag.name) || flag_names_included_file(flag.name));
}

/* A path that is not there stays as typed: the compiler then seeks it in the root of each side. */
static char *rebase_user_path(const char *path, Revision *const revisions[]) {
  g_autofree char *absolute = path_resolve(path, NULL);
  const char *in_old = path_below(revisions[OLD]->origin, absolute);
  const char *in_new = path_below(revisions[NEW]->origin, absolute);
  const char *below = in_old && (!in_new || in_old > in_new) ? in_old : in_new;
  if (!g_file_test(absolute, G_FILE_TEST_EXISTS) && !(below && revisions[OLD]->commit))
    return g_strdup(path);
  return g_strdup(below ? below : absolute);
}

void flags_from_user(const GPtrArray *words, Revision *const revisions[SIDE_COUNT],
                     GPtrArray *flags, GPtrArray *link_flags) {
  for (guint at = 0; at < words->len;) {
    Flag flag = take_flag(words, &at);
    if (flag.value && g_str_equal(flag.name, "-L")) {
      g_autofree char *folder = path_resolve(flag.value, NULL);
      strings_add_all(link_flags, WORDS("-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder));
    } else if (starts_with_any(flag.name, WORDS("-l", "-Wl,", "-Xlinker"))) {
      strings_add_all(link_flags, WORDS(flag.name, flag.value));
    } else {
      g_autofree char *path = has_path(flag) ? rebase_user_path(flag.value, revisions) : NULL;
      strings_add_all(flags, WORDS(flag.name, path ? path : flag.value));
    }
  }
}

static char *rebase(const char *path, const char *folder, const char *root) {
  g_autofree char *absolute = path_resolve(path, folder);
  const char *below = path_below(root, absolute);
  return g_strdup(below ? below : absolute);
}

static GPtrArray *expand_response_files(const GPtrArray *command, const char *folder) {
  GPtrArray *words = strings_new();
  FOR_EACH (const char *, word, command) {
    g_autofree char *path = word[0] == '@' ? path_resolve(word + 1, folder) : NULL;
    g_autofree char *text = NULL;
    g_auto(GStrv) inner = NULL;
    if (path && g_file_get_contents(path, &text, NULL, NULL) &&
        g_shell_parse_argv(text, NULL, &inner, NULL))
      strings_add_all(words, (const char *const *)inner);
    else
      strings_add(words, word);
  }
  return words;
}

static void keep_path(GPtrArray *flags, Flag flag, const char *folder, const char *root) {
  g_autofree char *absolute = path_resolve(flag.value, folder);
  g_autofree char *path = rebase(flag.value, folder, root);
  bool is_on_include_path =
      flag_names_included_file(flag.name) && !g_file_test(absolute, G_FILE_TEST_EXISTS);
  strings_add_all(flags, WORDS(flag.name, is_on_include_path ? flag.value : path));
}

void flags_from_command(const GPtrArray *command, const char *folder, const char *root,
                        GPtrArray *units) {
  g_autoptr(GPtrArray) words = expand_response_files(command, folder);
  g_autoptr(GPtrArray) flags = strings_of(flags_of_leniency);
  g_autoptr(GPtrArray) sources = strings_new();
  for (guint at = 1; at < words->len;) {
    Flag flag = take_flag(words, &at);
    if (g_strv_contains(WORDS("-E", "-M", "-MM"), flag.name))
      return;
    if (has_path(flag))
      keep_path(flags, flag, folder, root);
    else if (g_strv_contains(WORDS("-D", "-U"), flag.name) ||
             g_strv_contains(meaningful_flags, flag.name) ||
             starts_with_any(flag.name, meaningful_prefixes))
      strings_add_all(flags, WORDS(flag.name, flag.value));
    else if (flag.name[0] != '-' && is_source(flag.name))
      g_ptr_array_add(sources, rebase(flag.name, folder, root));
  }
  FOR_EACH (const char *, source, sources)
    units_add(units, source, flags);
}
