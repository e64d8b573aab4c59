#include "repair/terms.h"

#include "sources/unit.h"
#include "support/error.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/pieces.h"
#include "triage/explain.h"

/* Terms are two tables, from a sentence that names a breach to something that must stay. */
typedef struct {
  json_t *fixed;   /* a value */
  json_t *limited; /* a count that must not grow */
} Terms;

static void count(json_t *table, char *breach) {
  g_autofree char *given = breach;
  g_autofree char *key = g_utf8_make_valid(given, -1);
  json_object_set_new(table, key, json_integer(json_get_number(table, key) + 1));
}

static void fix(json_t *table, const char *what, const char *name, const char *digest) {
  g_autofree char *given = g_strdup_printf("it changes or removes %s %s", what, name);
  g_autofree char *key = g_utf8_make_valid(given, -1);
  json_object_set_new(table, key, json_text_printf("%s%s", json_get_text(table, key), digest));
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
  JSON_FOR_EACH (input, subject->fixes)
    fix(terms->fixed, "the input", json_get_text(input, "file"), json_get_text(input, "input"));
  Revision *old = subject->revisions[OLD];
  FOR_EACH (const char *, path, old->files)
    if (!old->commit && (is_source(path) || is_header(path) || is_fragment(path)))
      fix(terms->fixed, "the old side's", path, revision_digest(old, path));
}

json_t *terms_of(const Subject *subject) {
  Terms terms = {json_object(), json_object()};
  add_invariants(&terms, subject);
  add_files(&terms, subject);
  JSON_FOR_EACH (waiver, subject->waivers)
    if (!g_str_equal(json_get_text(waiver, "kind"), "acceptance"))
      count(terms.limited, g_strdup_printf("it adds to %s: %s", json_get_text(waiver, "file"),
                                           json_get_text(waiver, "text")));
  JSON_FOR_EACH (acceptance, subject->acceptances)
    JSON_FOR_EACH (target, json_object_get(acceptance, "targets"))
      count(terms.limited,
            g_strdup_printf("it accepts %s in %s (code %s)", json_get_text(acceptance, "id"),
                            json_get_text(target, "name"), json_get_text(target, "code")));
  if (subject->has_chosen_targets)
    count(terms.limited, g_strdup("it adds TWINCALL_DIFF, so that other functions are no targets"));
  return json_pack("{so so}", "fixed", terms.fixed, "limited", terms.limited);
}

/* A function that still reaches a change is a target, unless its mark was taken away. */
static void find_lost_targets(const json_t *findings, const Subject *subject, GPtrArray *breaches) {
  const json_t *analysis = subject->analysis;
  g_autoptr(json_t) sightings = findings_sightings(findings);
  JSON_FOR_EACH (sighting, sightings) {
    const char *name = json_get_text(sighting, "target");
    bool is_unmarked = subject->has_chosen_targets &&
                       json_has_text(json_object_get(analysis, "functions"), name) &&
                       !json_find(json_object_get(analysis, "targets"), "name", name);
    if (is_unmarked || json_has_text(json_object_get(analysis, "removed"), name))
      strings_add_printf(breaches, "it removes the target %s", name);
  }
}

bool terms_are_kept(const json_t *terms, const json_t *findings, const Subject *subject,
                    GError **error) {
  g_autoptr(json_t) now = terms_of(subject);
  g_autoptr(GPtrArray) breaches = strings_new();
  const char *breach = NULL;
  json_t *value = NULL;
  json_object_foreach(json_object_get(terms, "fixed"), breach, value) {
    if (!json_equal(value, json_object_get(json_object_get(now, "fixed"), breach)))
      strings_add(breaches, breach);
  }
  json_object_foreach(json_object_get(now, "limited"), breach, value) {
    if (json_integer_value(value) > json_get_number(json_object_get(terms, "limited"), breach))
      strings_add(breaches, breach);
  }
  find_lost_targets(findings, subject, breaches);
  strings_sort_unique(breaches);
  g_autofree char *list = strings_join(breaches, "\n  ");
  return breaches->len == 0 || FAIL(error, "the edit weakens the check:\n  %s", list);
}
