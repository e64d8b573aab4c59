#include "configurations/suspects.h"

#include "compile/compiler.h"
#include "revisions/diff.h"
#include "sources/includes.h"
#include "subject/overlay.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/pieces.h"

#include <string.h>

/* One side of one changed file. */
typedef struct {
  const Subject *subject;
  Side side;
  const char *path;
  const Outline *outline;
  GPtrArray *pieces;
  GHashTable *other_side; /* digests of the other side's pieces, in all changed files */
  const Reach *reach;     /* of the chosen targets, or NULL */
  GArray *suspects;
} Finder;

/* False for a branch with no behaviour, such as one with only `extern "C" {`, its `}` or an
 * #error. */
static bool holds_code(const Outline *outline, const Branch *branch) {
  enum { LINKAGE_TOKENS = 3 };
  unsigned count = 0;
  const Token *tokens = outline_tokens_on(outline, branch->first_line,
                                          branch->last_line + 1 - branch->first_line, &count);
  unsigned code_tokens = 0;
  for (unsigned i = 0; i < count; i++) {
    if (i > 0 && tokens[i - 1].starts_directive &&
        (token_is(&tokens[i], "define") || token_is(&tokens[i], "undef") ||
         token_is(&tokens[i], "include")))
      return true;
    code_tokens += !tokens[i].is_in_directive;
  }
  return code_tokens > LINKAGE_TOKENS || (code_tokens > 0 && token_is(&tokens[count - 1], ";"));
}

/* Definitions that only moved do not matter, nor do those that no chosen target uses. */
static bool lines_matter(const Finder *finder, unsigned first, unsigned last) {
  bool has_piece = false;
  FOR_EACH (const Piece *, piece, finder->pieces) {
    if (piece->last_line < first || piece->first_line > last)
      continue;
    has_piece = true;
    if (!g_hash_table_contains(finder->other_side, piece->digest) &&
        (!finder->reach || reach_has_line(finder->reach, finder->path, piece->first_line)))
      return true;
  }
  return !has_piece;
}

static void add(const Finder *finder, unsigned line, const Branch *branch, bool must_be_skipped) {
  for (guint i = 0; i < finder->suspects->len; i++) {
    const Suspect *known = &g_array_index(finder->suspects, Suspect, i);
    if (known->branch == branch && known->must_be_skipped == must_be_skipped)
      return;
  }
  Suspect suspect = {finder->side, finder->path, line, branch, must_be_skipped, NULL};
  if (holds_code(finder->outline, branch))
    g_array_append_val(finder->suspects, suspect);
}

static bool is_changed_line(const Finder *finder, unsigned line) {
  FOR_EACH (const Hunk *, hunk, finder->subject->hunks)
    if (g_str_equal(hunk->path, finder->path) && line >= hunk->first_line[finder->side] &&
        line < hunk->first_line[finder->side] + hunk->lines[finder->side]->len)
      return true;
  return false;
}

static bool holds_unchanged_code(const Finder *finder, const Branch *branch) {
  for (const Token *token = branch->body; token < branch->closing; token++)
    if (!is_changed_line(finder, token->line))
      return true;
  return false;
}

/* `#ifndef X` and then `#define X`. */
static bool is_guard(const Branch *branch) {
  const Token *body = branch->body;
  for (const Token *token = branch->directive; branch->closing - body > 2 && token < body; token++)
    if (token_is(body + 1, "define") && tokens_equal(token, body + 2))
      return true;
  return false;
}

/* Returns whether the line belongs to a directive that opens or closes a branch. */
static bool add_for_directive(const Finder *finder, unsigned line) {
  bool is_directive = false;
  for (guint i = 0; i < finder->outline->branches->len; i++) {
    const Branch *branch = &g_array_index(finder->outline->branches, Branch, i);
    if (line != branch->closing->line &&
        (line < branch->directive->line || line >= branch->first_line))
      continue;
    is_directive = true;
    if (!holds_unchanged_code(finder, branch) ||
        !lines_matter(finder, branch->first_line, branch->last_line))
      continue;
    add(finder, line, branch, false);
    if (!is_guard(branch))
      add(finder, line, branch, true);
  }
  return is_directive;
}

static void add_for_hunk(const Finder *finder, const Hunk *hunk) {
  for (guint i = 0; i < hunk->lines[finder->side]->len; i++) {
    unsigned line = hunk->first_line[finder->side] + i;
    unsigned count = 0;
    outline_tokens_on(finder->outline, line, 1, &count);
    const Branch *branch = outline_branch_at(finder->outline, line);
    if (count > 0 && !add_for_directive(finder, line) && branch && lines_matter(finder, line, line))
      add(finder, line, branch, false);
  }
}

static GHashTable *digests_of_changed_files(const Subject *subject, Side side) {
  GHashTable *digests = string_set_new();
  g_autoptr(GPtrArray) pieces = pieces_new();
  FOR_EACH (const char *, path, subject->differing_files)
    if (is_code(path))
      pieces_add(pieces, path, revision_outline(subject->revisions[side], path)->tokens);
  FOR_EACH (const Piece *, piece, pieces)
    string_set_add(digests, piece->digest);
  return digests;
}

static Reach *reach_of_chosen_targets(const Subject *subject, Side side) {
  const GPtrArray *targets = subject->analysis->targets;
  if (!subject->has_chosen_targets || targets->len == 0)
    return NULL;
  Reach *reach = reach_new(subject->indexes[side]);
  FOR_EACH (const Target *, target, targets)
    reach_add(reach, target->name, text_or_empty(target->file));
  return reach;
}

static void find_on_side(const Subject *subject, Side side, GArray *suspects) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
  g_autoptr(GHashTable) other_side = digests_of_changed_files(subject, !side);
  g_autoptr(Reach) reach = reach_of_chosen_targets(subject, side);
  g_autoptr(GPtrArray) pieces = pieces_new();
  Finder finder = {subject, side, NULL, NULL, pieces, other_side, reach, suspects};
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    if (!g_hash_table_contains(read, hunk->path) ||
        (is_auxiliary(hunk->path) && !strings_contain_sorted(subject->changed_files, hunk->path)))
      continue;
    if (!finder.outline || !g_str_equal(hunk->path, finder.path)) {
      finder.path = hunk->path;
      finder.outline = revision_outline(subject->revisions[side], hunk->path);
      g_ptr_array_set_size(pieces, 0);
      pieces_add(pieces, hunk->path, finder.outline->tokens);
    }
    add_for_hunk(&finder, hunk);
  }
}

static bool leads_to(Revision *revision, const Token *name, const char *changed) {
  g_autofree char *spelt = g_strndup(name->start + 1, strcspn(name->start + 1, "\">\n"));
  FOR_EACH (const char *, path, revision_namesakes(revision, spelt)) {
    g_autoptr(GPtrArray) alone = units_new();
    g_autoptr(GHashTable) reached = includes_reached(revision, units_add(alone, path, NULL));
    if (g_hash_table_contains(reached, changed))
      return true;
  }
  return false;
}

/* For a changed file that no unit read: adds a suspect for each #include under an #if that may lead
 * to it. Empties `read`. */
static void add_for_unread_file(const Subject *subject, GHashTable *read, const char *changed,
                                GArray *suspects) {
  Revision *revision = subject->revisions[NEW];
  FOR_EACH (const Unit *, unit, subject->units[NEW]) {
    FOR_EACH (const char *, path, unit->dependencies) {
      if (g_path_is_absolute(path) || !g_hash_table_remove(read, path))
        continue;
      const Outline *outline = revision_outline(revision, path);
      for (guint i = 0; i + 2 < outline->tokens->len; i++) {
        const Token *token = &g_array_index(outline->tokens, Token, i);
        const Branch *branch = token->starts_directive && token_is(token + 1, "include")
                                   ? outline_branch_at(outline, token->line)
                                   : NULL;
        if (branch && leads_to(revision, token + 2, changed))
          g_array_append_vals(suspects, &(Suspect){NEW, path, token->line, branch, false, changed},
                              1);
      }
    }
  }
}

GArray *suspects_find(const Subject *subject) {
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
  for (Side side = SIDE_COUNT; side-- > OLD && subject->hunks->len > 0;)
    find_on_side(subject, side, suspects);
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  FOR_EACH (const char *, path, subject->changed_files) {
    if (g_hash_table_contains(read, path) || !is_code(path) || subject->options->files)
      continue;
    g_autoptr(GHashTable) unvisited = units_dependencies(subject->units[NEW]);
    add_for_unread_file(subject, unvisited, path, suspects);
  }
  return suspects;
}

static GPtrArray *files_of(const GArray *suspects, Side side, const Unit *unit) {
  GPtrArray *paths = strings_new();
  for (guint i = 0; i < suspects->len; i++) {
    const Suspect *suspect = &g_array_index(suspects, Suspect, i);
    if (suspect->side == side && strings_contain(unit->dependencies, suspect->path))
      strings_add_once(paths, suspect->path);
  }
  return paths;
}

char *suspects_preprocess(const Subject *subject, Side side, const Unit *unit,
                          const Configuration *configuration, const GArray *suspects, char **errors,
                          GError **error) {
  const GPtrArray *forced = configuration ? configuration->forced : NULL;
  g_autoptr(GPtrArray) action = strings_of(WORDS("-E", "-dM"));
  g_autoptr(GPtrArray) alone = g_ptr_array_new();
  g_ptr_array_add(alone, (void *)unit);
  if (configuration)
    strings_extend(action, configuration->flags);
  if (forced && !overlay_forced_macros(subject, side, alone, forced, action, error))
    return NULL;
  g_autoptr(GPtrArray) paths = files_of(suspects, side, unit);
  FOR_EACH (const char *, path, paths) /* of two overlays for one file, the later counts */
    if (!overlay_file(subject, side, path, forced, true, action, error))
      return NULL;
  g_ptr_array_add(action, NULL);
  g_autoptr(Process) clang =
      compiler_run(subject, side, unit, (const char *const *)action->pdata, error);
  if (!clang)
    return NULL;
  if (errors && process_exit_status(clang) != 0)
    *errors = process_errors(clang);
  return g_string_free(process_output(clang), FALSE);
}

static bool is_taken(const char *path, const Branch *branch, const char *macros) {
  g_autofree char *macro = overlay_branch_macro(path, branch);
  g_autofree char *line = g_strdup_printf("#define %s ", macro);
  return strstr(macros, line) != NULL;
}

bool suspect_is_shown(const Subject *subject, const Suspect *suspect, const char *macros) {
  if (!suspect->must_be_skipped)
    return is_taken(suspect->path, suspect->branch, macros);
  const Outline *outline = revision_outline(subject->revisions[suspect->side], suspect->path);
  return is_taken(suspect->path, outline_branch_around(outline, suspect->branch), macros) &&
         !is_taken(suspect->path, suspect->branch, macros);
}

bool suspects_clear(const Subject *subject, GArray *suspects, GError **error) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (const Unit *, unit, subject->units[side]) {
      g_autoptr(GPtrArray) paths = files_of(suspects, side, unit);
      if (paths->len == 0)
        continue;
      g_autofree char *macros =
          suspects_preprocess(subject, side, unit, subject->configuration, suspects, NULL, error);
      if (!macros)
        return false;
      for (guint i = suspects->len; i-- > 0;) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        if (suspect->side == side && suspect_is_shown(subject, suspect, macros))
          g_array_remove_index(suspects, i);
      }
    }
  }
  return true;
}

char *suspect_place(const Suspect *suspect) {
  if (suspect->included)
    return g_strdup_printf("%s, which %s:%u includes,", suspect->included, suspect->path,
                           suspect->line);
  return g_strdup_printf("%s:%u%s", suspect->path, suspect->line,
                         suspect->side == OLD ? " of the old side" : "");
}
