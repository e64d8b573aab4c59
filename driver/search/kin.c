#include "search/kin.h"

#include "support/files.h"
#include "support/strings.h"

#include <string.h>

enum {
  SHORTEST_WORD = 4,
  MOST_FILES_OF_A_WORD = 8,
  LARGEST_FILE = 1 << 20,
  LONGEST_TEXT = 1 << 16
};

static void append_new_lines(const Subject *subject, const char *path, GString *text) {
  g_auto(GStrv) before = g_strsplit(revision_text(subject->revisions[OLD], path), "\n", -1);
  g_auto(GStrv) after = g_strsplit(revision_text(subject->revisions[NEW], path), "\n", -1);
  g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
  for (char **line = before; *line; line++)
    g_hash_table_add(known, *line);
  for (char **line = after; *line && text->len < LONGEST_TEXT; line++)
    if (!g_hash_table_contains(known, *line))
      g_string_append_printf(text, "%s\n", *line);
}

static GString *text_of_patch(const Subject *subject) {
  GString *text = g_string_new(NULL);
  FOR_EACH (const ChangedSymbol *, change, subject->analysis->changed)
    g_string_append_printf(text, "%s\n", change->name);
  FOR_EACH (const char *, path, subject->differing_files)
    if (text->len < LONGEST_TEXT && revision_size(subject->revisions[NEW], path) < LARGEST_FILE)
      append_new_lines(subject, path, text);
  return g_string_ascii_down(text);
}

/* Maps each word to the list of paths that have it in their file name. */
static GHashTable *index_names(const GPtrArray *paths) {
  GHashTable *index =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (char *, path, paths) {
    g_autofree char *name = g_ascii_strdown(path_name(path), -1);
    g_auto(GStrv) words = g_strsplit(g_strcanon(name, G_CSET_a_2_z, ' '), " ", -1);
    for (char **word = words; *word; word++) {
      if (strlen(*word) < SHORTEST_WORD)
        continue;
      if (!g_hash_table_contains(index, *word))
        g_hash_table_insert(index, g_strdup(*word), g_ptr_array_new());
      g_ptr_array_add(g_hash_table_lookup(index, *word), path);
    }
  }
  return index;
}

GHashTable *kin_find(const Subject *subject, const GPtrArray *paths) {
  GHashTable *kin = string_set_new();
  if (options_are_single(subject->options))
    return kin;
  g_autoptr(GString) patch = text_of_patch(subject);
  g_autoptr(GHashTable) index = index_names(paths);
  g_autoptr(GPtrArray) words = string_set_sorted(index);
  FOR_EACH (const char *, word, words) {
    const GPtrArray *named = g_hash_table_lookup(index, word);
    if (named->len <= MOST_FILES_OF_A_WORD && strstr(patch->str, word))
      FOR_EACH (const char *, path, named)
        string_set_add(kin, path);
  }
  return kin;
}
