/* Debug information does not name the parameters of a function pointer, so they are read from its
 * declaration. They are hints; where the text is too odd to read, there are none. */
#include "check.h"

#include <string.h>

enum { LINES_OF_A_DECLARATION = 16 };

static const GPtrArray *lines_of(struct check *check, const char *file) {
  GPtrArray *lines = g_hash_table_lookup(check->sources, file);
  const char *root = json_string_value(json_object_get(check->plan, "root"));
  if (lines)
    return lines;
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

static char *first_group(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return regex && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

GPtrArray *read_parameter_names(const struct debug_node *declaration, void *check) {
  GPtrArray *names = g_ptr_array_new();
  const GPtrArray *lines = lines_of(check, declaration->file);
  g_autoptr(GString) text = g_string_new(NULL);
  for (unsigned i = declaration->line - 1;
       i < lines->len && i + 1 < declaration->line + LINES_OF_A_DECLARATION; i++)
    g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
  g_autofree char *pattern =
      g_strdup_printf("\\b\\Q%s\\E\\s*\\)?\\s*\\(([^()]*)\\)", declaration->name);
  g_autofree char *list = text->len ? first_group(pattern, text->str) : NULL;
  g_auto(GStrv) parameters = g_strsplit(list ? list : "", ",", -1);
  for (char **parameter = parameters; *parameter; parameter++) {
    g_autofree char *name = first_group("^\\s*(?:(?:const|struct|enum|unsigned)\\s+)*+\\w+[\\w\\s*]"
                                        "*[\\s*](\\w+)\\s*(?:\\[|/[*/]|$)",
                                        *parameter);
    bool is_keyword = name && g_regex_match_simple("^(int|long|char|const)$", name, 0, 0);
    g_ptr_array_add(names, (char *)g_intern_string(name && !is_keyword ? name : ""));
  }
  return names;
}
