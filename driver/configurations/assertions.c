#include "configurations/assertions.h"

#include "configurations/condition.h"
#include "revisions/diff.h"
#include "support/strings.h"

static bool mentions_any(const Macro *macro, GHashTable *words) {
  g_auto(GStrv) parts = g_strsplit(macro->definition->str, " ", -1);
  for (char **part = parts; *part; part++)
    if (g_hash_table_contains(words, *part))
      return true;
  return false;
}

static bool is_under_ndebug(const Outline *outline, unsigned line) {
  for (const Branch *branch = outline_branch_at(outline, line); branch;
       branch = outline_branch_before(outline, branch))
    for (const Token *token = branch->directive; token < branch->body; token++)
      if (token_is(token, "NDEBUG"))
        return true;
  return false;
}

/* `assert`, and the project's macros that use it or that NDEBUG defines otherwise. */
static GHashTable *asserting_words(const Subject *subject, Side side) {
  GHashTable *words = string_set_new();
  string_set_add(words, "assert");
  g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  for (guint known = 0; known < g_hash_table_size(words);) {
    known = g_hash_table_size(words);
    FOR_EACH (const char *, path, paths) {
      if (g_path_is_absolute(path))
        continue;
      const Outline *outline = revision_outline(subject->revisions[side], path);
      GHashTableIter macros;
      g_hash_table_iter_init(&macros, outline->macros);
      for (void *name, *macro; g_hash_table_iter_next(&macros, &name, &macro);)
        if (mentions_any(macro, words) || is_under_ndebug(outline, ((const Macro *)macro)->line))
          string_set_add(words, name);
    }
  }
  return words;
}

/* An assertion may begin some lines before the one that changed. */
static bool touches_assertion(const Outline *outline, unsigned first_line, unsigned line_count,
                              GHashTable *words) {
  const Token *token = (const Token *)outline->tokens->data;
  int depth = 0; /* of parentheses, within an assertion */
  for (const Token *end = token + outline->tokens->len;
       token < end && token->line < first_line + MAX(line_count, 1); token++) {
    g_autofree char *word = depth == 0 && token_is_word(token) ? token_text(token) : NULL;
    bool begins = word && g_hash_table_contains(words, word);
    if (token->line >= first_line && (depth > 0 || (begins && line_count > 0)))
      return true;
    if (depth > 0) {
      depth += token_is(token, "(") - token_is(token, ")");
    } else if (begins && token + 1 < end && token_is(token + 1, "(")) {
      depth = 1;
      token++;
    }
  }
  return false;
}

static const char *file_with_changed_assertion(const Subject *subject, Side side) {
  g_autoptr(GHashTable) words = asserting_words(subject, side);
  FOR_EACH (const Hunk *, hunk, subject->hunks)
    if (units_reader_of(subject->units[side], hunk->path) &&
        touches_assertion(revision_outline(subject->revisions[side], hunk->path),
                          hunk->first_line[side], hunk->lines[side]->len, words))
      return hunk->path;
  return NULL;
}

static bool defines_ndebug(const Unit *unit) {
  bool is_defined = false;
  for (guint i = 1; i < unit->flags->len; i++)
    if (g_regex_match_simple("^NDEBUG(=|$)", unit->flags->pdata[i], G_REGEX_RAW, 0))
      is_defined = g_str_equal(unit->flags->pdata[i - 1], "-D");
  return is_defined;
}

Configuration *assertions_configuration(const Subject *subject) {
  if (subject->hunks->len == 0 || user_has_set(subject, "NDEBUG"))
    return NULL;
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    const char *path = file_with_changed_assertion(subject, side);
    if (!path)
      continue;
    Configuration *configuration = configuration_new(
        defines_ndebug(units_reader_of(subject->units[side], path)) ? "-UNDEBUG" : "-DNDEBUG");
    strings_add(configuration->flags, configuration->name);
    return configuration;
  }
  return NULL;
}
