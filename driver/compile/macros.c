#include "compile/macros.h"

#include "compile/macro_forms.h"
#include "compile/wrappers.h"
#include "model/remarks.h"
#include "sources/unit.h"
#include "subject/public_headers.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/macro_shape.h"
#include "syntax/pieces.h"

static void add_expansions(Revision *revision, const GPtrArray *paths, const char *name,
                           GHashTable *words) {
  if (!g_hash_table_add(words, g_strdup(name)))
    return;
  FOR_EACH (const char *, path, paths) {
    const Macro *macro = g_hash_table_lookup(revision_outline(revision, path)->macros, name);
    g_auto(GStrv) parts = macro ? g_strsplit(macro->definition->str, " ", -1) : NULL;
    for (char **part = parts; part && *part; part++)
      add_expansions(revision, paths, *part, words);
  }
}

/* The words in the code of `users`, and those that the macros of `paths` may turn them into. */
static GHashTable *expanded_words(Revision *revision, const GPtrArray *users,
                                  const GPtrArray *paths) {
  GHashTable *words = string_set_new();
  FOR_EACH (const char *, user, users) {
    g_autoptr(GPtrArray) names = string_set_sorted(revision_outline(revision, user)->code_words);
    FOR_EACH (const char *, name, names)
      add_expansions(revision, paths, name, words);
  }
  return words;
}

static GPtrArray *files_with_changed_code(const Subject *subject) {
  GPtrArray *files = strings_new();
  FOR_EACH (const ChangedSymbol *, change, subject->analysis->changed)
    if (!g_hash_table_contains(subject->wrapped, change->name))
      g_ptr_array_add(files, path_tidy(change->file));
  strings_sort_unique(files);
  return files;
}

/* The words that the new side's code uses, directly or through macros. Any use of a constant checks
 * its value. A macro with parameters may be right for the library's arguments and wrong for others,
 * so its use counts only in a file whose compiled code changed. */
typedef struct {
  GHashTable *anywhere;
  GHashTable *in_sources;
  GHashTable *in_changed_code;
  GHashTable *in_same_code; /* in sources that were edited, and compile to the same as before */
} Uses;

static void uses_clear(Uses *uses) {
  g_clear_pointer(&uses->anywhere, g_hash_table_unref);
  g_clear_pointer(&uses->in_sources, g_hash_table_unref);
  g_clear_pointer(&uses->in_changed_code, g_hash_table_unref);
  g_clear_pointer(&uses->in_same_code, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Uses, uses_clear)

static void find_uses(const Subject *subject, Uses *uses) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  for (guint i = paths->len; i-- > 0;)
    if (g_path_is_absolute(paths->pdata[i]))
      g_ptr_array_remove_index(paths, i);
  g_autoptr(GPtrArray) changed = files_with_changed_code(subject);
  uses->anywhere = expanded_words(subject->revisions[NEW], paths, paths);
  g_autoptr(GPtrArray) sources = strings_new();
  FOR_EACH (const char *, path, paths)
    if (!is_header(path))
      strings_add(sources, path);
  uses->in_sources = expanded_words(subject->revisions[NEW], sources, paths);
  uses->in_changed_code = expanded_words(subject->revisions[NEW], changed, paths);
  g_autoptr(GPtrArray) same = strings_new();
  FOR_EACH (const char *, path, sources)
    if (strings_contain(subject->changed_files, path) && !strings_contain(changed, path))
      strings_add(same, path);
  uses->in_same_code = expanded_words(subject->revisions[NEW], same, paths);
}

/* Whether its users were edited so that they compile as before, which hides its new value. An
 * example: two constants swap their values, and the code swaps their uses. */
static bool is_cancelled_out(const Uses *uses, const char *name) {
  return g_hash_table_contains(uses->in_same_code, name) &&
         !g_hash_table_contains(uses->in_changed_code, name);
}

static bool is_shown(const Subject *subject, Uses *uses, const char *name, const Macro *before,
                     const Macro *macro) {
  if (!uses->anywhere)
    find_uses(subject, uses);
  return g_hash_table_contains(macro->has_parameters || macro_hidden_difference(before, macro)
                                   ? uses->in_changed_code
                                   : uses->anywhere,
                               name) &&
         !is_cancelled_out(uses, name);
}

/* Looks in `path`, then in the other changed headers, since the patch may have moved the macro. */
static const Macro *find_new_definition(const Subject *subject, const char **path,
                                        const char *name) {
  Revision *revision = subject->revisions[NEW];
  const Macro *macro = g_hash_table_lookup(revision_outline(revision, *path)->macros, name);
  FOR_EACH (const char *, other, subject->changed_files) {
    if (!macro && is_header(other)) {
      macro = g_hash_table_lookup(revision_outline(revision, other)->macros, name);
      *path = macro ? other : *path;
    }
  }
  return macro;
}

/* A macro of a public header, and what became of it. */
typedef struct {
  const char *name;
  const char *paths[SIDE_COUNT];
  const Macro *before;
  const Macro *after; /* NULL if it was removed */
} Change;

static bool is_public_header(const char *path) {
  return is_header(path) && !is_auxiliary(path);
}

static GArray *find_unshown_changes(const Subject *subject, Uses *uses) {
  GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
  FOR_EACH (const char *, path, subject->changed_files) {
    if (!is_public_header(path))
      continue;
    GHashTable *macros = revision_outline(subject->revisions[OLD], path)->macros;
    g_autoptr(GPtrArray) names = string_set_sorted(macros);
    FOR_EACH (const char *, name, names) {
      Change change = {.paths = {path, path}};
      g_hash_table_lookup_extended(macros, name, (void **)&change.name, (void **)&change.before);
      change.after = find_new_definition(subject, &change.paths[NEW], name);
      if (!change.after || !(g_string_equal(change.before->definition, change.after->definition) ||
                             is_shown(subject, uses, name, change.before, change.after)))
        g_array_append_val(changes, change);
    }
  }
  return changes;
}

static void add_macro(const Subject *subject, const Change *change, GPtrArray *wrappables) {
  int arity = change->after ? macro_arity(change->after) : -1;
  if (arity < 0 || arity != macro_arity(change->before) ||
      change->after->has_parameters != change->before->has_parameters ||
      strings_contain(subject->analysis->functions, change->name))
    return;
  Wrappable item = {
      g_strdup(change->name),
      {g_strdup(change->paths[OLD]), g_strdup(change->paths[NEW])},
      {change->before->line, change->after->line},
      macro_parameters_guess(subject->revisions[OLD], change->paths[OLD], change->before, arity),
      change->after->has_parameters,
      macro_is_statement(change->before) || macro_is_statement(change->after),
      false};
  g_ptr_array_add(wrappables, g_memdup2(&item, sizeof item));
}

static GHashTable *enum_pieces_by_name(Revision *revision, const char *path, GPtrArray *pieces) {
  GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
  pieces_add(pieces, path, revision_outline(revision, path)->tokens);
  FOR_EACH (Piece *, piece, pieces)
    if (g_hash_table_contains(piece->words, "enum"))
      FOR_EACH (char *, name, piece->names)
        g_hash_table_insert(by_name, name, piece);
  return by_name;
}

static unsigned line_of_word(Revision *revision, const Piece *piece, const char *word) {
  unsigned count = 0;
  const Token *tokens =
      outline_tokens_on(revision_outline(revision, piece->path), piece->first_line,
                        piece->last_line + 1 - piece->first_line, &count);
  for (unsigned i = 0; i < count; i++)
    if (token_is(&tokens[i], word))
      return tokens[i].line;
  return piece->first_line;
}

/* Whether sources use the enum as a type, by its tag or a typedef. Its values are then compared by
 * name, so a new number is no difference. */
static bool is_used_as_type(Revision *revision, const Piece *piece, const Uses *uses) {
  unsigned count = 0;
  const Token *tokens =
      outline_tokens_on(revision_outline(revision, piece->path), piece->first_line,
                        piece->last_line + 1 - piece->first_line, &count);
  for (unsigned i = 1; i < count; i++) {
    g_autofree char *word = token_text(&tokens[i]);
    if ((token_is(&tokens[i - 1], "enum") || token_is(&tokens[i - 1], "}")) &&
        strings_contain(piece->names, word) && g_hash_table_contains(uses->in_sources, word))
      return true;
  }
  return false;
}

/* Adding an enumerator renumbers those after it, so all of a changed enum are considered. */
static void add_enumerators(const Subject *subject, const char *path, Uses *uses,
                            GPtrArray *wrappables) {
  Revision *const *revisions = subject->revisions;
  g_autoptr(GPtrArray) old_pieces = pieces_new();
  g_autoptr(GPtrArray) new_pieces = pieces_new();
  g_autoptr(GHashTable) before = enum_pieces_by_name(revisions[OLD], path, old_pieces);
  g_autoptr(GHashTable) after = enum_pieces_by_name(revisions[NEW], path, new_pieces);
  g_autoptr(GPtrArray) names = string_set_sorted(before);
  FOR_EACH (const char *, name, names) {
    const Piece *old_piece = g_hash_table_lookup(before, name);
    const Piece *new_piece = g_hash_table_lookup(after, name);
    if (!new_piece || g_str_equal(old_piece->digest, new_piece->digest))
      continue;
    if (!uses->anywhere)
      find_uses(subject, uses);
    if ((g_hash_table_contains(uses->in_sources, name) ||
         is_used_as_type(revisions[NEW], new_piece, uses)) &&
        !is_cancelled_out(uses, name))
      continue;
    Wrappable item = {g_strdup(name),
                      {g_strdup(path), g_strdup(path)},
                      {line_of_word(revisions[OLD], old_piece, name),
                       line_of_word(revisions[NEW], new_piece, name)},
                      g_ptr_array_new(),
                      false,
                      false,
                      true};
    g_ptr_array_add(wrappables, g_memdup2(&item, sizeof item));
  }
}

static bool asks_about_everything(const Subject *subject) {
  return !subject->has_chosen_targets && !subject->options->files;
}

bool wrap_unseen_macros(Subject *subject, GError **error) {
  if (!asks_about_everything(subject) || subject->options->harness)
    return true;
  g_auto(Uses) uses = {0};
  g_autoptr(GArray) changes = find_unshown_changes(subject, &uses);
  g_autoptr(GPtrArray) wrappables = wrappables_new();
  for (guint i = 0; i < changes->len; i++)
    add_macro(subject, &g_array_index(changes, Change, i), wrappables);
  FOR_EACH (const char *, path, subject->changed_files)
    if (is_public_header(path))
      add_enumerators(subject, path, &uses, wrappables);
  return wrappers_add(subject, wrappables, error);
}

/* What is needed to tell whether a removed macro was for callers, or only the library's helper. */
typedef struct {
  PublicHeaders *headers[SIDE_COUNT];
  GHashTable *used_by_library;
  GHashTable *used_by_callers; /* its tests and examples */
} Audience;

static void audience_clear(Audience *audience) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_clear_pointer(&audience->headers[side], public_headers_free);
  g_clear_pointer(&audience->used_by_library, g_hash_table_unref);
  g_clear_pointer(&audience->used_by_callers, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Audience, audience_clear)

static void find_audience(const Subject *subject, Audience *audience) {
  Revision *revision = subject->revisions[OLD];
  g_autoptr(GPtrArray) sources = strings_new();
  g_autoptr(GPtrArray) callers = strings_new();
  g_autoptr(GPtrArray) library = strings_new();
  g_autoptr(GPtrArray) none = strings_new();
  FOR_EACH (const char *, path, revision->files) {
    if (is_source(path))
      strings_add(is_auxiliary(path) ? callers : sources, path);
    if (!is_auxiliary(path) && (is_source(path) || is_header(path)))
      strings_add(library, path);
  }
  for (Side side = OLD; side < SIDE_COUNT; side++)
    audience->headers[side] = public_headers_find(subject->revisions[side]);
  audience->used_by_library = expanded_words(revision, sources, library);
  audience->used_by_callers = expanded_words(revision, callers, none);
}

/* Whether removing the macro breaks callers. If its header is only guessed to be public, a macro
 * that the library uses and no test or example does counts as an internal helper. */
static bool is_lost_to_callers(const Subject *subject, Audience *audience, const Change *change) {
  if (!asks_about_everything(subject) || *change->name == '_')
    return false;
  if (!audience->used_by_library)
    find_audience(subject, audience);
  return strings_contain(audience->headers[OLD]->paths, change->paths[OLD]) &&
         !public_header_naming(audience->headers[NEW], subject->revisions[NEW], change->name) &&
         (!audience->headers[OLD]->is_guess ||
          g_hash_table_contains(audience->used_by_callers, change->name) ||
          !g_hash_table_contains(audience->used_by_library, change->name));
}

static void judge_removal(Subject *subject, Audience *audience, const Change *change) {
  if (change->before->definition->len == 0) /* an include guard is no loss */
    return;
  g_autofree char *text =
      g_strdup_printf("the macro %s was removed from %s", change->name, change->paths[OLD]);
  if (is_lost_to_callers(subject, audience, change))
    gap_add(subject->gaps, CAUSE_CANNOT_CALL, change->name,
            "%s, so a caller that uses it no longer builds", text);
  else
    note_add(subject->notes, NOTE_REMOVED, "%s", text);
}

static void judge_macro(Subject *subject, const Change *change) {
  const char *name = change->name;
  g_autofree char *text = g_strdup_printf("the macro %s (%s:%u) changed", name, change->paths[NEW],
                                          change->after->line);
  const char *hidden = macro_hidden_difference(change->before, change->after);
  if (!asks_about_everything(subject))
    note_add(subject->notes, NOTE_UNREACHED, "%s, but no compiled code shows how", text);
  else if (!g_hash_table_contains(subject->wrapped, name))
    gap_add(subject->gaps, CAUSE_CANNOT_CALL, name,
            "%s, but no compiled code shows how; use it in a function to have it checked", text);
  else if (hidden)
    gap_add(subject->gaps, CAUSE_CANNOT_CALL, name, "%s, and only its value was compared: %s", text,
            hidden);
}

void find_unseen_macros(Subject *subject) {
  g_auto(Uses) uses = {0};
  g_autoptr(GArray) changes = find_unshown_changes(subject, &uses);
  g_auto(Audience) audience = {0};
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index(changes, Change, i);
    if (change->after)
      judge_macro(subject, change);
    else
      judge_removal(subject, &audience, change);
  }
}
