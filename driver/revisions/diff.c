#include "revisions/diff.h"

#include "revisions/git.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

static void hunk_free(void *data) {
  Hunk *hunk = data;
  g_free(hunk->path);
  g_free(hunk->name);
  g_ptr_array_unref(hunk->lines[OLD]);
  g_ptr_array_unref(hunk->lines[NEW]);
  g_free(hunk);
}

GPtrArray *hunks_new(void) {
  return g_ptr_array_new_with_free_func(hunk_free);
}

/* Reads "12,3" or "12". An empty range is named by the line before it. */
static unsigned first_line_of(const char *range) {
  char *end = NULL;
  unsigned line = (unsigned)strtoul(range, &end, 10);
  return g_str_has_prefix(end, ",0 ") ? line + 1 : line;
}

/* `header` is "@@ -OLD +NEW @@". */
static Hunk *hunk_new(const char *path, const char *header) {
  Hunk *hunk = g_new(Hunk, 1);
  *hunk = (Hunk){.path = g_strdup(path),
                 .name = g_utf8_make_valid(path, -1),
                 .first_line = {first_line_of(header + strlen("@@ -")),
                                first_line_of(header + strcspn(header, "+"))},
                 .lines = {strings_new(), strings_new()}};
  return hunk;
}

static bool changes_code(Revision *const revisions[], const Hunk *hunk) {
  const Token *tokens[SIDE_COUNT];
  unsigned counts[SIDE_COUNT];
  for (Side side = OLD; side < SIDE_COUNT; side++)
    tokens[side] = outline_tokens_on(revision_outline(revisions[side], hunk->path),
                                     hunk->first_line[side], hunk->lines[side]->len, &counts[side]);
  if (counts[OLD] != counts[NEW])
    return true;
  for (unsigned i = 0; i < counts[NEW]; i++)
    if (!tokens_equal(&tokens[OLD][i], &tokens[NEW][i]))
      return true;
  return false;
}

static char *path_or_nothing(Revision *revision, const char *path) {
  return revision_has(revision, path) ? revision_path(revision, path) : g_strdup("/dev/null");
}

bool diff_file(Revision *const revisions[SIDE_COUNT], const char *path, GPtrArray *hunks,
               GError **error) {
  g_autofree char *old_path = path_or_nothing(revisions[OLD], path);
  g_autofree char *new_path = path_or_nothing(revisions[NEW], path);
  g_autoptr(GString) diff = git_diff_files(old_path, new_path, error);
  if (!diff)
    return false;
  guint first = hunks->len;
  Hunk *hunk = NULL;
  g_auto(GStrv) lines = g_strsplit(diff->str, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix(*line, "@@ -")) {
      hunk = hunk_new(path, *line);
      g_ptr_array_add(hunks, hunk);
    } else if (hunk && (**line == '-' || **line == '+')) {
      strings_add(hunk->lines[**line == '-' ? OLD : NEW], g_strchomp(*line + 1));
    }
  }
  for (guint i = hunks->len; i-- > first;)
    if (!changes_code(revisions, hunks->pdata[i]))
      g_ptr_array_remove_index(hunks, i);
  return true;
}
