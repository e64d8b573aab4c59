#include "sources/command.h"

#include "support/files.h"
#include "support/strings.h"

#include <string.h>

/* Stops the expansion of response files that name each other in a cycle. */
enum { MOST_RESPONSE_FILES = 256 };

/* Options whose value is the next word or the rest of this one. */
static const char *const joinable[] = {
    "-D",           "-U",       "-I",        "-L",       "-l",
    "-o",           "-x",       "-B",        "-MF",      "-MT",
    "-MQ",          "-MJ",      "-iquote",   "-isystem", "-idirafter",
    "-imacros",     "-include", "-isysroot", "-iprefix", "-iwithprefixbefore",
    "-iwithprefix", NULL};

/* Options whose value is the next word, or follows "=". */
static const char *const separate[] = {"-Xlinker",
                                       "-Xassembler",
                                       "-u",
                                       "-z",
                                       "-T",
                                       "-e",
                                       "--param",
                                       "-mllvm",
                                       "-include-pch",
                                       "-arch",
                                       "-aux-info",
                                       "-dumpdir",
                                       "-dumpbase",
                                       "-specs",
                                       "--specs",
                                       "-wrapper",
                                       "-rpath",
                                       "-load",
                                       "-plugin",
                                       "-add-plugin",
                                       "--sysroot",
                                       "-target",
                                       "--serialize-diagnostics",
                                       NULL};

static const struct {
  const char *alias;
  const char *name;
} aliases[] = {{"--define-macro", "-D"},
               {"--undefine-macro", "-U"},
               {"--include-directory", "-I"},
               {"--include-directory-after", "-idirafter"},
               {"--include-prefix", "-iprefix"},
               {"--include-with-prefix", "-iwithprefix"},
               {"--include", "-include"},
               {"--imacros", "-imacros"},
               {"--library-directory", "-L"},
               {"--language", "-x"},
               {"--output", "-o"},
               {"--std", "-std"},
               {"--target", "-target"}};

static void split_response_file(const char *text, GPtrArray *words) {
  GString *word = NULL;
  char quote = 0;
  for (const char *at = g_str_has_prefix(text, "\uFEFF") ? g_utf8_next_char(text) : text;; at++) {
    if (!*at || (!quote && g_ascii_isspace(*at))) {
      if (word)
        g_ptr_array_add(words, g_string_free(g_steal_pointer(&word), FALSE));
      if (!*at)
        return;
      continue;
    }
    word = word ? word : g_string_new(NULL);
    if (*at == '\\' && at[1])
      g_string_append_c(word, *++at);
    else if (*at == quote)
      quote = 0;
    else if (!quote && strchr("'\"", *at))
      quote = *at;
    else
      g_string_append_c(word, *at);
  }
}

static void expand(const GPtrArray *words, const char *folder, const char *root, int *files_left,
                   GPtrArray *expanded) {
  FOR_EACH (const char *, word, words) {
    g_autofree char *path = word[0] == '@' ? path_resolve(word + 1, folder) : NULL;
    g_autofree char *text = NULL;
    if (!path || (root && !path_below(root, path)) || !file_is_plain(path) || --*files_left < 0 ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
      strings_add(expanded, word);
      continue;
    }
    g_autoptr(GPtrArray) inner = strings_new();
    split_response_file(text, inner);
    expand(inner, folder, root, files_left, expanded);
  }
}

GPtrArray *command_expand(const GPtrArray *words, const char *folder, const char *root) {
  GPtrArray *expanded = strings_new();
  expand(words, folder, root, &(int){MOST_RESPONSE_FILES}, expanded);
  return expanded;
}

static void flag_free(void *data) {
  Flag *flag = data;
  g_free(flag->name);
  g_free(flag->value);
  g_free(flag);
}

static Flag *flag_new(const char *name, const char *value) {
  Flag *flag = g_new(Flag, 1);
  bool is_standard = value && g_str_equal(name, "-std");
  *flag = is_standard ? (Flag){g_strconcat("-std=", value, NULL), NULL}
                      : (Flag){g_strdup(name), g_strdup(value)};
  return flag;
}

static const char *option_with_value(const char *spelling) {
  for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
    if (g_str_equal(spelling, aliases[i].alias))
      return aliases[i].name;
  return g_strv_contains(separate, spelling) ? spelling : NULL;
}

static Flag *take_flag(const GPtrArray *words, guint *at) {
  const char *word = words->pdata[(*at)++];
  g_autofree char *start = g_strndup(word, strcspn(word, "="));
  const char *name = g_strv_contains(joinable, word) ? word : option_with_value(start);
  if (name && strchr(word, '='))
    return flag_new(name, strchr(word, '=') + 1);
  if (name && *at < words->len)
    return flag_new(name, words->pdata[(*at)++]);
  for (const char *const *option = joinable; !name && *option; option++)
    if (g_str_has_prefix(word, *option))
      return flag_new(*option, word + strlen(*option));
  return flag_new(word, NULL);
}

/* Unwraps -Wp, -Xpreprocessor and -Xclang. Their options go last, as the compilers order them. */
static GPtrArray *unwrap(const GPtrArray *words, guint first) {
  GPtrArray *plain = strings_new();
  g_autoptr(GPtrArray) later = strings_new();
  for (guint i = first; i < words->len; i++) {
    const char *word = words->pdata[i];
    if (g_strv_contains(WORDS("-Xpreprocessor", "-Xclang"), word) && i + 1 < words->len) {
      strings_add(later, words->pdata[++i]);
    } else if (starts_with_any(word, WORDS("-Wp,-MD,", "-Wp,-MMD,"))) {
      strings_add_all(later, WORDS("-MD", "-MF", strrchr(word, ',') + 1));
    } else if (g_str_has_prefix(word, "-Wp,")) {
      g_auto(GStrv) parts = g_strsplit(word + strlen("-Wp,"), ",", -1);
      strings_add_all(later, (const char *const *)parts);
    } else {
      strings_add(plain, word);
    }
  }
  strings_extend(plain, later);
  return plain;
}

GPtrArray *command_flags(const GPtrArray *words, guint first) {
  g_autoptr(GPtrArray) plain = unwrap(words, first);
  GPtrArray *flags = g_ptr_array_new_with_free_func(flag_free);
  for (guint at = 0; at < plain->len;)
    g_ptr_array_add(flags, take_flag(plain, &at));
  return flags;
}

const char *flags_value_of(const GPtrArray *flags, const char *name) {
  const char *value = NULL;
  FOR_EACH (const Flag *, flag, flags)
    if (g_str_equal(flag->name, name))
      value = flag->value;
  return value;
}

bool flags_have_any(const GPtrArray *flags, const char *const *names) {
  FOR_EACH (const Flag *, flag, flags)
    if (g_strv_contains(names, flag->name))
      return true;
  return false;
}

guint command_position_of_compiler(const GPtrArray *command) {
  return command->len > 1 && ends_with_any(command->pdata[0], WORDS("cache", "distcc", "icecc"));
}
