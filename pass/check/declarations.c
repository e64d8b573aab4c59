/* Reads from the source text what debug information lacks, chiefly the parameter names of a
 * function pointer. They are only hints, so a declaration that is too odd to parse yields none. */
#include "in_place.h"

#include <string.h>

enum { LINES_OF_A_DECLARATION = 16 };

char *root_of_new_revision(const struct check *check) {
  return g_uri_unescape_string(json_string_value(json_object_get(check->plan, "root")), NULL);
}

static const GPtrArray *lines_of(struct check *check, const char *file) {
  GPtrArray *lines = g_hash_table_lookup(check->sources, file);
  if (lines)
    return lines;
  g_autofree char *root = root_of_new_revision(check);
  lines = g_ptr_array_new_with_free_func(g_free);
  g_hash_table_insert(check->sources, g_strdup(file), lines);
  g_autofree char *path = root ? g_build_filename(root, file, NULL) : NULL;
  g_autofree char *text = NULL;
  if (path && !g_path_is_absolute(file) && g_file_get_contents(path, &text, NULL, NULL)) {
    g_autofree char **each = g_strsplit(text, "\n", -1);
    for (char **line = each; *line; line++)
      g_ptr_array_add(lines, *line);
  }
  return lines;
}

/* The file's encoding is not known, so bytes above ASCII are read as Latin-1. */
static bool is_in_word(char c) {
  return c == '_' || g_unichar_isalnum((guchar)c);
}

static bool is_space(char c) {
  return c && strchr(" \t\n\v\f\r\x85\xa0", c);
}

static const char *skip_spaces(const char *at) {
  while (is_space(*at))
    at++;
  return at;
}

static const char *skip_word(const char *at) {
  while (is_in_word(*at))
    at++;
  return at;
}

static bool is_keyword(const char *start, const char *end, const char *const *keywords) {
  g_autofree char *word = g_strndup(start, end - start);
  return g_strv_contains(keywords, word);
}

/* The "int a, int b" of `name(int a, int b)` or `(*name)(int a, int b)`. NULL if there is no such
 * list, or it has parentheses inside. */
static char *find_parameter_list(const char *text, const char *name) {
  for (const char *at = text; *at; at++) {
    bool is_edge_of_word = is_in_word(*at) != (at > text && is_in_word(at[-1]));
    if (!is_edge_of_word || !g_str_has_prefix(at, name))
      continue;
    const char *open = skip_spaces(at + strlen(name));
    if (*open == ')')
      open = skip_spaces(open + 1);
    const char *close = *open == '(' ? strpbrk(open + 1, "()") : NULL;
    if (close && *close == ')')
      return g_strndup(open + 1, close - open - 1);
  }
  return NULL;
}

/* Skips the words that come before the name of a type, as in `const struct point`. */
static const char *skip_to_type_name(const char *at) {
  static const char *const leading[] = {"const", "struct", "enum", "unsigned", NULL};
  at = skip_spaces(at);
  while (is_space(*skip_word(at)) && is_keyword(at, skip_word(at), leading))
    at = skip_spaces(skip_word(at));
  return at;
}

/* The "key" of `const char *key` or `char key[8]`; "" for `const char *` or `long int`. */
static const char *parameter_name(const char *parameter) {
  static const char *const trailing[] = {"int", "long", "char", "const", NULL};
  const char *at = skip_to_type_name(parameter);
  if (!is_in_word(*at))
    return "";
  const char *last_word = NULL;
  for (at = skip_spaces(skip_word(at)); *at == '*' || is_in_word(*at);) {
    last_word = *at == '*' ? NULL : at;
    at = skip_spaces(last_word ? skip_word(at) : at + 1);
  }
  bool is_at_end = !*at || *at == '[' || (at[0] == '/' && (at[1] == '*' || at[1] == '/'));
  if (!last_word || !is_at_end || is_keyword(last_word, skip_word(last_word), trailing))
    return "";
  g_autofree char *name = g_strndup(last_word, skip_word(last_word) - last_word);
  return g_intern_string(name);
}

bool is_named_in_file(struct check *check, const char *file, const char *name) {
  const GPtrArray *lines = lines_of(check, file);
  FOR_EACH (const char *, line, lines)
    for (const char *at = strstr(line, name); at; at = strstr(at + 1, name))
      if (!is_in_word(at[strlen(name)]) && (at == line || !is_in_word(at[-1])))
        return true;
  return false;
}

GPtrArray *read_parameter_names(const struct debug_node *declaration, void *check) {
  GPtrArray *names = g_ptr_array_new();
  const GPtrArray *lines = lines_of(check, declaration->file);
  g_autoptr(GString) text = g_string_new(NULL);
  for (unsigned i = declaration->line - 1;
       i < lines->len && i + 1 < declaration->line + LINES_OF_A_DECLARATION; i++)
    g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
  g_autofree char *list = find_parameter_list(text->str, declaration->name);
  g_auto(GStrv) parameters = g_strsplit(list ? list : "", ",", -1);
  for (char **parameter = parameters; *parameter; parameter++)
    g_ptr_array_add(names, (char *)parameter_name(*parameter));
  return names;
}

static bool begins_declaration(const char *line, const char *name) {
  const char *at = is_in_word(*line) ? strstr(line, name) : NULL;
  return at && (at == line || !is_in_word(at[-1])) && *skip_spaces(at + strlen(name)) == '(';
}

/* Whether the line ends an upward scan for a comment: it is blank, a directive, or the end of other
 * code. */
static bool precedes_comment(const char *line) {
  const char *start = skip_spaces(line);
  const bool is_comment = *start == '/' || *start == '*';
  return !*start || *start == '#' || (!is_comment && strpbrk(start, ";}") && is_in_word(*line)) ||
         *start == '}';
}

char *read_comment(struct check *check, const char *file, const char *name) {
  const GPtrArray *lines = lines_of(check, file);
  GString *comment = g_string_new(NULL);
  FOR_EACH (const char *, line, lines) {
    if (!begins_declaration(line, name))
      continue;
    guint first = line_index;
    while (first > 0 && !precedes_comment(lines->pdata[first - 1]))
      first--;
    for (; first < line_index; first++) {
      const char *text = lines->pdata[first];
      g_string_append_printf(comment, " %s", text + strspn(text, " \t/*"));
    }
  }
  return g_string_free(comment, FALSE);
}
