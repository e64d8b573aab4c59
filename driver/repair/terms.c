#include "repair/terms.h"

#include "sources/unit.h"
#include "support/error.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/pieces.h"

/* The key of each table is the sentence to print if that term is broken. */
struct Terms {
  GHashTable *fixed;   /* values are digests that must stay the same */
  GHashTable *limited; /* values are counts that must not grow */
};

static guint count_in(GHashTable *table, const char *breach) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(table, breach));
}

/* Takes over `breach`. */
static void count(GHashTable *table, char *breach) {
  g_hash_table_insert(table, breach, GUINT_TO_POINTER(count_in(table, breach) + 1));
}

static void fix(GHashTable *table, const char *what, const char *name, const char *digest) {
  g_autofree char *given = g_strdup_printf("it changes or removes %s %s", what, name);
  char *breach = text_make_valid(given);
  g_hash_table_insert(table, breach,
                      g_strconcat(text_or_empty(g_hash_table_lookup(table, breach)), digest, NULL));
}

static bool has_mark(Revision *revision, const Piece *piece, const char *macro,
                     const char *annotation) {
  unsigned length = 0;
  const Token *tokens =
      outline_tokens_on(revision_outline(revision, piece->path), piece->first_line,
                        piece->last_line + 1 - piece->first_line, &length);
  for (unsigned i = 0; i < length; i++)
    if (token_is(&tokens[i], annotation))
      return true;
  return g_hash_table_contains(piece->words, macro);
}

static void add_invariants(const Terms *terms, const Subject *subject) {
  Revision *revision = subject->revisions[NEW];
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  FOR_EACH (const char *, path, paths) {
    g_autoptr(GPtrArray) pieces = pieces_new();
    if (!g_path_is_absolute(path))
      pieces_add(pieces, path, revision_outline(revision, path)->tokens);
    FOR_EACH (const Piece *, piece, pieces)
      if (piece->names->len > 0 &&
          has_mark(revision, piece, "TWINCALL_INVARIANT", "\"twincall.invariant\""))
        fix(terms->fixed, "the invariant", piece->names->pdata[0], piece->digest);
  }
}

static void add_files(const Terms *terms, const Subject *subject) {
  FOR_EACH (const Unit *, unit, subject->harness[NEW])
    FOR_EACH (const char *, path, unit->dependencies)
      if (g_str_equal(path, unit->path) || (!g_path_is_absolute(path) && is_auxiliary(path)))
        fix(terms->fixed, "the harness,", path, revision_digest(subject->revisions[NEW], path));
  FOR_EACH (const FixInput *, input, subject->fixes)
    fix(terms->fixed, "the input", input->file, input->input);
  Revision *old = subject->revisions[OLD];
  FOR_EACH (const char *, path, old->files)
    if (!old->commit && (is_source(path) || is_header(path) || is_fragment(path)))
      fix(terms->fixed, "the old side's", path, revision_digest(old, path));
}

Terms *terms_of(const Subject *subject) {
  Terms terms = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  add_invariants(&terms, subject);
  add_files(&terms, subject);
  FOR_EACH (const Waiver *, waiver, subject->waivers)
    if (waiver->kind != WAIVER_ACCEPTANCE)
      count(terms.limited, g_strdup_printf("it adds to %s: %s", waiver->file, waiver->text));
  FOR_EACH (const Acceptance *, acceptance, subject->acceptances)
    FOR_EACH (const AcceptedTarget *, target, acceptance->targets)
      count(terms.limited, g_strdup_printf("it accepts %s in %s (code %s)", acceptance->id,
                                           target->name, target->code));
  if (subject->has_chosen_targets)
    count(terms.limited, g_strdup("it adds TWINCALL_DIFF, so that other functions are no targets"));
  return g_memdup2(&terms, sizeof terms);
}

void terms_free(Terms *terms) {
  g_hash_table_unref(terms->fixed);
  g_hash_table_unref(terms->limited);
  g_free(terms);
}

/* Adds a breach for each target of a finding that the edit removed, or whose TWINCALL_DIFF it
 * removed. */
static void find_lost_targets(const GPtrArray *findings, const Subject *subject,
                              GPtrArray *breaches) {
  const Analysis *analysis = subject->analysis;
  g_autoptr(GPtrArray) sightings = findings_split(findings);
  FOR_EACH (const Finding *, sighting, sightings) {
    const char *name = sighting->seen.target;
    bool is_unmarked = subject->has_chosen_targets && strings_contain(analysis->functions, name) &&
                       !analysis_target(analysis, name);
    if (is_unmarked || strings_contain(analysis->removed, name))
      strings_add_printf(breaches, "it removes the target %s", name);
  }
}

bool terms_are_kept(const Terms *terms, const GPtrArray *findings, const Subject *subject,
                    GError **error) {
  g_autoptr(Terms) now = terms_of(subject);
  g_autoptr(GPtrArray) breaches = strings_new();
  g_autoptr(GPtrArray) fixed = string_set_sorted(terms->fixed);
  FOR_EACH (const char *, breach, fixed)
    if (g_strcmp0(g_hash_table_lookup(terms->fixed, breach),
                  g_hash_table_lookup(now->fixed, breach)) != 0)
      strings_add(breaches, breach);
  g_autoptr(GPtrArray) limited = string_set_sorted(now->limited);
  FOR_EACH (const char *, breach, limited)
    if (count_in(now->limited, breach) > count_in(terms->limited, breach))
      strings_add(breaches, breach);
  find_lost_targets(findings, subject, breaches);
  strings_sort_unique(breaches);
  g_autofree char *list = strings_join(breaches, "\n  ");
  return breaches->len == 0 || FAIL(error, "the edit weakens the check:\n  %s", list);
}
