#include "configurations/assertions.h"

#include "compile/compiler.h"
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
  enum { LINES_BEFORE = 50 };
  const unsigned before = MIN(first_line, LINES_BEFORE);
  unsigned count = 0;
  const Token *token =
      outline_tokens_on(outline, first_line - before, before + MAX(line_count, 1), &count);
  int depth = 0; /* of parentheses, within an assertion */
  for (const Token *end = count ? token + count : token; token < end; token++) {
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

static void add_files_with_changed_assertions(const Subject *subject, Side side, GPtrArray *paths) {
  g_autoptr(GHashTable) words = asserting_words(subject, side);
  FOR_EACH (const Hunk *, hunk, subject->hunks)
    if (touches_assertion(revision_outline(subject->revisions[side], hunk->path),
                          hunk->first_line[side], hunk->lines[side]->len, words))
      strings_add_once(paths, hunk->path);
}

static bool defines_ndebug(const Unit *unit) {
  bool is_defined = false;
  for (guint i = 1; i < unit->flags->len; i++)
    if (g_regex_match_simple("^NDEBUG(=|$)", unit->flags->pdata[i], G_REGEX_RAW, 0))
      is_defined = g_str_equal(unit->flags->pdata[i - 1], "-D");
  return is_defined;
}

/* The configuration is added only if NDEBUG changes the preprocessed code, since a project's own
 * assertions may be off whatever NDEBUG says. */
bool assertions_find_configuration(const Subject *subject, GPtrArray *configurations,
                                   GError **error) {
  g_autoptr(GPtrArray) paths = strings_new();
  for (Side side = OLD;
       side < SIDE_COUNT && subject->hunks->len > 0 && !user_has_set(subject, "NDEBUG"); side++)
    add_files_with_changed_assertions(subject, side, paths);
  FOR_EACH (const Unit *, unit, subject->units[NEW]) {
    bool reads_one = false;
    FOR_EACH (const char *, path, paths)
      reads_one |= strings_contain(unit->dependencies, path);
    if (!reads_one)
      continue;
    const Unit *const units[] = {[OLD] = units_find(subject->units[OLD], unit->path), [NEW] = unit};
    const char *flag = defines_ndebug(unit) ? "-UNDEBUG" : "-DNDEBUG";
    g_autofree char *as_built = compiler_digest_of_code(subject, units, NULL, error);
    g_autofree char *other_way =
        as_built ? compiler_digest_of_code(subject, units, flag, error) : NULL;
    if (!other_way)
      return false;
    if (!g_str_equal(as_built, other_way)) {
      Configuration *configuration = configuration_new(flag);
      strings_add(configuration->flags, flag);
      g_ptr_array_add(configurations, configuration);
      break;
    }
  }
  return true;
}
