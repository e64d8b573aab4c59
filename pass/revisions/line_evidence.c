/* Tells a number that came from __LINE__ from one that happens to be near its own line. The IR has
 * only the number, so this reads the source. */
#include "line_numbers.h"

#include <string.h>

static char **lines_of(const struct sources *sources, const struct source_place *place) {
  char *path =
      g_path_is_absolute(place->file)
          ? g_strdup(place->file)
          : g_build_filename(sources->root ? sources->root : place->folder, place->file, NULL);
  char **lines = g_hash_table_lookup(sources->files, path);
  if (lines) {
    g_free(path);
    return lines;
  }
  g_autofree char *text = NULL;
  lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
  g_hash_table_insert(sources->files, path, lines);
  return lines;
}

const char *find_number_in(const char *text, unsigned first, unsigned last) {
  for (const char *at = text; *at; at++) {
    if (!g_ascii_isdigit(*at) || (at > text && g_ascii_isdigit(at[-1])))
      continue;
    const guint64 number = g_ascii_strtoull(at, NULL, 10);
    if (number >= first && number <= last)
      return at;
  }
  return NULL;
}

/* The line of the bracket that closes the one at `at`, which stands on `line`. */
static unsigned line_of_closing(char **lines, unsigned line, const char *at) {
  int depth = 0;
  for (char quote = 0; at; at = lines[line++]) {
    for (; *at; at++) {
      if (quote && *at == '\\' && at[1])
        at++;
      else if (*at == '"' || *at == '\'')
        quote = (char)(quote == *at ? 0 : quote ? quote : *at);
      else if (!quote)
        depth += (*at == '(') - (*at == ')');
      if (depth == 0)
        return line;
    }
  }
  return 0;
}

bool is_line_number(const struct sources *sources, const struct source_place *place,
                    unsigned number) {
  char **lines = lines_of(sources, place);
  if (number > g_strv_length(lines) || find_number_in(lines[number - 1], number, number))
    return false;
  if (strstr(lines[number - 1], "__LINE__"))
    return true;

  /* All code of a macro stands where its name does, and __LINE__ there is the call's last line. */
  const char *text = lines[place->line - 1];
  const char *start = text + MIN(MAX(place->column, 1) - 1, strlen(text));
  g_autofree char *word =
      g_strndup(start, strspn(start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"));
  const char *next = start + strlen(word) + strspn(start + strlen(word), " \t");
  if (!*word || *next != '(')
    return place->is_beside_file_name && number == place->line;
  const unsigned last = line_of_closing(lines, place->line, next);
  const bool is_macro = strcmp(word, "return") != 0 && strcmp(word, place->callee) != 0;
  return place->is_beside_file_name ? number <= last : is_macro && number == last;
}
