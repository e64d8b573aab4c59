#include "syntax/installs.h"

#include "support/strings.h"

#include <string.h>

/* Splits a make, CMake or Meson script into statements, without comments. A statement ends with its
 * line unless a backslash or an open bracket continues it. */
static GPtrArray *statements_of(const char *script) {
  GPtrArray *statements = strings_new();
  g_autoptr(GString) statement = g_string_new(NULL);
  int depth = 0;
  for (const char *at = script;; at++) {
    at += *at == '#' ? strcspn(at, "\n") : 0;
    depth = MAX(0, depth + (*at == '(' || *at == '[') - (*at == ')' || *at == ']'));
    if (*at && (*at != '\n' || depth > 0 || (at > script && at[-1] == '\\'))) {
      g_string_append_c(statement, *at);
      continue;
    }
    strings_add(statements, statement->str);
    g_string_truncate(statement, 0);
    if (!*at)
      return statements;
  }
}

static GPtrArray *words_of(const char *statement) {
  GPtrArray *words = strings_new();
  for (const char *at = statement; *at;) {
    const size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");
    if (length > 0)
      g_ptr_array_add(words, g_strndup(at, length));
    at += MAX(length, 1);
  }
  return words;
}

/* The variable that it sets, or NULL. */
static const char *variable_set_by(const char *statement, const GPtrArray *words) {
  guint index = 0;
  if (text_matches("^\\s*set\\s*\\(", statement))
    index = 1;
  else if (text_matches("^\\s*list\\s*\\(\\s*append", statement))
    index = 2;
  else if (!text_matches("^ *[\\w.-]+\\s*[:+?]*=", statement))
    return NULL;
  return index < words->len ? words->pdata[index] : NULL;
}

static bool installs_files(const char *statement) {
  return text_matches("^\\s*install\\s*\\(\\s*files|install_headers|\\b(PUBLIC_HEADER|FILE_SET)\\b|"
                      "^\\w*include_HEADERS\\b",
                      statement);
}

typedef struct {
  GHashTable *installed;
  GHashTable *variables; /* name to the words that it is given */
} Reading;

static void read_script(const Reading *reading, const char *script) {
  g_autoptr(GPtrArray) statements = statements_of(script);
  bool is_in_install_rule = false;
  FOR_EACH (const char *, statement, statements) {
    g_autoptr(GPtrArray) words = words_of(statement);
    const char *variable = variable_set_by(statement, words);
    if (*statement != '\t' && strchr(statement, ':'))
      is_in_install_rule = !variable && g_str_has_prefix(statement, "install");
    if (installs_files(statement) || (is_in_install_rule && *statement == '\t'))
      FOR_EACH (const char *, word, words)
        string_set_add(reading->installed, word);
    if (variable && !g_hash_table_contains(reading->variables, variable))
      g_hash_table_insert(reading->variables, g_strdup(variable), strings_new());
    if (variable)
      strings_extend(g_hash_table_lookup(reading->variables, variable), words);
  }
}

GHashTable *installed_words(const GPtrArray *scripts) {
  g_autoptr(GHashTable) variables =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  const Reading reading = {string_set_new(), variables};
  FOR_EACH (const char *, script, scripts)
    read_script(&reading, script);
  g_autoptr(GPtrArray) queue = string_set_sorted(reading.installed);
  FOR_EACH (const char *, name, queue) {
    const GPtrArray *words = g_hash_table_lookup(variables, name);
    for (guint i = 0; words && i < words->len; i++)
      if (g_hash_table_add(reading.installed, g_strdup(words->pdata[i])))
        strings_add(queue, words->pdata[i]);
  }
  return reading.installed;
}

static bool any_matches(const char *pattern, const GPtrArray *scripts) {
  FOR_EACH (const char *, script, scripts)
    if (text_matches(pattern, script))
      return true;
  return false;
}

/* An Automake project with programs counts only if it installs a library: lib_LIBRARIES, and not
 * the noinst_LIBRARIES that just its programs link with. */
bool scripts_make_library(const GPtrArray *scripts) {
  if (any_matches("(?m)^bin_PROGRAMS\\b", scripts))
    return any_matches("(?m)^\\w*lib_(LT)?LIBRARIES\\b", scripts);
  return any_matches(
      "\\.(a|so|la|dylib)\\b|-shared|\\(AR\\)|\\bar\\s|library\\s*\\(|_LIBRARIES\\s*\\+?=",
      scripts);
}
