#include "triage/waivers.h"

#include "revisions/diff.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

typedef struct {
  const char *word;
  WaiverKind kind;
} Mark;

static const Mark marks[] = {
    {"TWINCALL_IGNORE", WAIVER_IGNORE},       {"\"twincall.ignore\"", WAIVER_IGNORE},
    {"twincall_assume", WAIVER_ASSUME},       {"__twincall_drop", WAIVER_ASSUME},
    {"TWINCALL_PURE", WAIVER_PURE},           {"\"twincall.pure\"", WAIVER_PURE},
    {"TWINCALL_ENABLED", WAIVER_CONDITIONAL},
};

static const Mark *mark_in_definition(GHashTable *kinds, const Macro *macro) {
  g_auto(GStrv) words = g_strsplit(macro->definition->str, " ", -1);
  for (char **word = words; *word; word++)
    if (g_hash_table_contains(kinds, *word))
      return g_hash_table_lookup(kinds, *word);
  return NULL;
}

static void add_macros_of(GHashTable *kinds, const Outline *outline) {
  GHashTableIter macros;
  g_hash_table_iter_init(&macros, outline->macros);
  for (void *name, *macro; g_hash_table_iter_next(&macros, &name, &macro);) {
    const Mark *mark = g_hash_table_contains(kinds, name) ? NULL : mark_in_definition(kinds, macro);
    if (mark)
      g_hash_table_insert(kinds, name, (void *)mark);
  }
}

/* A table from a word to its Mark. It has the marks themselves, such as TWINCALL_IGNORE, and the
 * project's macros that expand to one, directly or through other macros. */
static GHashTable *find_marking_words(const Subject *subject) {
  GHashTable *kinds = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
    g_hash_table_insert(kinds, (void *)marks[i].word, (void *)&marks[i]);
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  for (guint known = 0; known < g_hash_table_size(kinds);) {
    known = g_hash_table_size(kinds);
    FOR_EACH (const char *, path, paths)
      if (!g_path_is_absolute(path))
        add_macros_of(kinds, revision_outline(subject->revisions[NEW], path));
  }
  return kinds;
}

/* The line of a mark's closing parenthesis, since twincall_assume(...) may span several. */
static unsigned last_line_of(const Token *mark, const Token *end) {
  const Token *token = mark;
  for (int depth = 0;
       token + 1 < end && (depth > 0 || (token == mark && token_is(token + 1, "(")));) {
    token++;
    depth += token_is(token, "(") - token_is(token, ")");
  }
  return token->line;
}

static bool hunk_touches(const Hunk *hunk, unsigned first, unsigned last) {
  unsigned start = hunk->first_line[NEW];
  if (hunk->lines[NEW]->len == 0)
    return first < start && start <= last;
  for (unsigned line = MAX(first, start); line <= last && line < start + hunk->lines[NEW]->len;
       line++) {
    g_autofree char *added = g_strstrip(g_strdup(hunk->lines[NEW]->pdata[line - start]));
    bool is_only_indented = false;
    FOR_EACH (const char *, removed, hunk->lines[OLD])
      is_only_indented |= g_str_equal(removed + strspn(removed, " \t"), added);
    if (!is_only_indented)
      return true;
  }
  return false;
}

static bool patch_touches(const GPtrArray *hunks, const char *path, unsigned first, unsigned last) {
  FOR_EACH (const Hunk *, hunk, hunks)
    if (g_str_equal(hunk->path, path) && hunk_touches(hunk, first, last))
      return true;
  return false;
}

/* `count` lines of the text, starting with the one that holds `at`, joined by spaces. */
static char *joined_lines(const char *text, const char *at, unsigned count) {
  while (at > text && at[-1] != '\n')
    at--;
  g_autoptr(GPtrArray) lines = strings_new();
  for (; lines->len < count && *at; at += strcspn(at, "\n") + (strchr(at, '\n') != NULL))
    g_ptr_array_add(lines, g_strstrip(g_strndup(at, strcspn(at, "\n"))));
  return strings_join(lines, " ");
}

static void search_file(Subject *subject, const GPtrArray *hunks, const char *path,
                        GHashTable *kinds) {
  Revision *revision = subject->revisions[NEW];
  const GArray *tokens = revision_outline(revision, path)->tokens;
  const Token *end = &g_array_index(tokens, Token, tokens->len);
  unsigned last_listed = 0;
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    g_autofree char *word = token_text(token);
    const Mark *mark = g_hash_table_lookup(kinds, word);
    if (!mark || token->line == last_listed ||
        !patch_touches(hunks, path, token->line, last_line_of(token, end)))
      continue;
    g_autofree char *text = joined_lines(revision_text(revision, path), token->start,
                                         last_line_of(token, end) + 1 - token->line);
    waiver_add(subject->waivers, mark->kind, path, token->line, "%s", text);
    last_listed = token->line;
  }
}

void waivers_find_marks(Subject *subject) {
  g_autoptr(GHashTable) kinds = find_marking_words(subject);
  g_autoptr(GPtrArray) hunks = g_ptr_array_new();
  g_ptr_array_extend(hunks, subject->hunks, NULL, NULL);
  g_ptr_array_extend(hunks, subject->harness_hunks, NULL, NULL);
  const char *searched = "";
  FOR_EACH (const Hunk *, hunk, hunks) {
    /* A project's own copy of twincall.h defines the marks, and uses none. */
    if (!g_str_equal(hunk->path, searched) && !g_str_equal(path_name(hunk->path), "twincall.h"))
      search_file(subject, hunks, hunk->path, kinds);
    searched = hunk->path;
  }
}
