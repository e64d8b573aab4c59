#include "subject/interface.h"

#include "revisions/diff.h"
#include "sources/unit.h"
#include "subject/public_headers.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/pieces.h"

#include <stddef.h>

typedef struct {
  const Subject *subject;
  Revision *const *revisions;
  PublicHeaders *headers[SIDE_COUNT];
  GHashTable *read; /* by the compiler, on the new side */
  GPtrArray *exports;
} Survey;

#define PART(field) offsetof(Outline, field)

static bool has(Revision *revision, const char *path, size_t part, const char *name) {
  return g_hash_table_contains(
      G_STRUCT_MEMBER(GHashTable *, revision_outline(revision, path), part), name);
}

static const char *find_new_file(const Survey *survey, bool (*is_kind)(const char *), size_t part,
                                 const char *name) {
  FOR_EACH (const char *, path, survey->revisions[NEW]->files)
    if (is_kind(path) && !is_auxiliary(path) && has(survey->revisions[NEW], path, part, name))
      return path;
  return NULL;
}

/* `twincall run` gets no list of exports from the plugin. So this finds lost ones from the text,
 * and only clear cases: no new header mentions the name, and no new source exports it. */
static void add_exports_by_text(const Survey *survey) {
  FOR_EACH (const char *, path, survey->subject->changed_files) {
    const Outline *outline = revision_outline(survey->revisions[OLD], path);
    g_autoptr(GPtrArray) names = string_set_sorted(outline->exports);
    FOR_EACH (const char *, name, names) {
      const bool is_defined = find_new_file(survey, is_source, PART(definitions), name);
      if (!is_source(path) || find_new_file(survey, is_header, PART(words), name) ||
          find_new_file(survey, is_source, PART(exports), name))
        continue;
      Export *export = items_add_new(survey->exports, &export_type);
      export->fate = is_defined ? FATE_STATIC : FATE_GONE;
      text_set(&export->name, name);
      text_set(&export->file, path);
    }
  }
}

/* Enumerators have no symbol, so the plugin does not list them. */
static void add_lost_enumerators(const Survey *survey, const char *header) {
  g_autoptr(GPtrArray) pieces = pieces_new();
  const Outline *outline = revision_outline(survey->revisions[OLD], header);
  pieces_add(pieces, header, outline->tokens);
  FOR_EACH (const Piece *, piece, pieces) {
    if (!g_hash_table_contains(piece->words, "enum") || piece->is_static)
      continue;
    FOR_EACH (const char *, name, piece->names) {
      if (ITEMS_FIND(Export, survey->exports, name, name) ||
          find_new_file(survey, is_template, PART(words), name) ||
          find_new_file(survey, is_code, PART(words), name))
        continue;
      Export *export = items_add_new(survey->exports, &export_type);
      export->fate = FATE_GONE;
      text_set(&export->name, name);
      text_set(&export->file, header);
      text_set(&export->old_type, "enum");
    }
  }
}

static Survey survey_open(const Subject *subject) {
  Survey survey = {subject, subject->revisions, .exports = items_new()};
  for (Side side = OLD; side < SIDE_COUNT; side++)
    survey.headers[side] = public_headers_find(subject->revisions[side]);
  survey.read = units_dependencies(subject->units[NEW]);
  if (subject->options->syntax->use == FOR_RUN)
    add_exports_by_text(&survey);
  else
    items_extend(survey.exports, subject->analysis->exports);
  FOR_EACH (const char *, header, survey.headers[OLD]->paths)
    if (strings_contain(subject->changed_files, header))
      add_lost_enumerators(&survey, header);
  return survey;
}

static void survey_close(Survey *survey) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    public_headers_free(survey->headers[side]);
  g_hash_table_unref(survey->read);
  g_ptr_array_unref(survey->exports);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_close)

static bool asks_about_interface(const Subject *subject) {
  return subject->analysis && !subject->has_chosen_targets && !options_are_single(subject->options);
}

/* A static function of a header is a helper if that header's own code needs it. */
static bool is_helper_in_header(const Survey *survey, const Export *export) {
  g_autofree char *file = path_tidy(export->file);
  if (!is_header(file) || has(survey->revisions[OLD], file, PART(exports), export->name))
    return false;
  g_autoptr(GPtrArray) pieces = pieces_new();
  pieces_add(pieces, file, revision_outline(survey->revisions[OLD], file)->tokens);
  FOR_EACH (const Piece *, piece, pieces)
    if (g_hash_table_contains(piece->words, export->name) &&
        !strings_contain(piece->names, export->name))
      return true;
  return false;
}

static const char *old_header_of(const Survey *survey, const Export *export) {
  return public_header_naming(survey->headers[OLD], survey->revisions[OLD], export->name);
}

static bool was_public(const Survey *survey, const Export *export) {
  return (old_header_of(survey, export) || survey->headers[OLD]->has_no_headers) &&
         !g_str_equal(export->name, "main") && !is_helper_in_header(survey, export);
}

/* A file of the new side that was not compiled, and to which the definition may have moved. */
static const char *find_other_home(const Survey *survey, const char *name) {
  FOR_EACH (const char *, path, survey->revisions[NEW]->files)
    if (!g_hash_table_contains(survey->read, path) && !is_auxiliary(path) &&
        (is_code(path) ? has(survey->revisions[NEW], path, PART(definitions), name)
                       : (is_other_language(path) || is_template(path)) &&
                             has(survey->revisions[NEW], path, PART(words), name)))
      return path;
  return NULL;
}

/* Whether the old header declared it by name, and no new header or template mentions it. A name
 * that a macro builds with ## is in neither side's text, and so does not count. */
static bool is_undeclared(const Survey *survey, const Export *export) {
  const char *header = old_header_of(survey, export);
  return header && has(survey->revisions[OLD], header, PART(declarations), export->name) &&
         !find_new_file(survey, is_header, PART(words), export->name) &&
         !find_new_file(survey, is_template, PART(words), export->name);
}

static const char *loss_of(const Survey *survey, const Export *export) {
  const char *name = export->name;
  const char *header = old_header_of(survey, export);
  const bool is_whole = export->fate == FATE_KEPT || export->fate == FATE_RETYPED;
  if (is_whole && (!header || has(survey->revisions[NEW], header, PART(words), name)))
    return NULL;
  if (!was_public(survey, export) || find_new_file(survey, is_header, PART(macros), name))
    return NULL;
  if (is_whole)
    return is_undeclared(survey, export) ? "declared in no header" : NULL;
  if (export->fate == FATE_OTHER_PARAMETERS)
    return export->new_type;
  if (export->fate == FATE_HIDDEN)
    return "hidden from the linker";
  return find_other_home(survey, name) ? NULL : export->fate == FATE_STATIC ? "static" : "gone";
}

static void break_free(void *data) {
  Break *item = data;
  item_free(item->export);
  g_free(item->header);
  g_free(item);
}

GPtrArray *interface_breaks(const Subject *subject) {
  GPtrArray *breaks = g_ptr_array_new_with_free_func(break_free);
  if (!asks_about_interface(subject))
    return breaks;
  g_auto(Survey) survey = survey_open(subject);
  FOR_EACH (const Export *, export, survey.exports) {
    const char *loss = loss_of(&survey, export);
    if (!loss)
      continue;
    const Break item = {item_copy(export), g_strdup(old_header_of(&survey, export)),
                        g_intern_string(loss)};
    g_ptr_array_add(breaks, g_memdup2(&item, sizeof item));
  }
  return breaks;
}

/* A public function that cannot be called since its types changed is a gap, even if its lines ran
 * through other functions: that says nothing about callers that pass the old types. */
static void judge_export(Subject *subject, const Survey *survey, const Export *export) {
  const char *name = export->name;
  const Target *target = analysis_target(subject->analysis, name);
  const bool is_missing = export->fate == FATE_GONE || export->fate == FATE_STATIC;
  if (export->fate == FATE_RETYPED && target && text_is_given(target->obstacle) &&
      strings_contain(target->reaches, name) && was_public(survey, export))
    gap_add(subject->gaps, CAUSE_CANNOT_CALL, name, "%s cannot be checked: %s", name,
            target->obstacle);
  else if (is_missing && was_public(survey, export) && find_other_home(survey, name))
    gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, name,
            "%s is public, and now defined at most in %s, which was not compiled", name,
            find_other_home(survey, name));
}

static bool is_used_by_code(const Survey *survey, const Piece *type) {
  g_autoptr(GPtrArray) paths = string_set_sorted(survey->read);
  FOR_EACH (const char *, path, paths) {
    if (g_path_is_absolute(path))
      continue;
    g_autoptr(GPtrArray) pieces = pieces_new();
    FOR_EACH (const char *, name, type->names) {
      if (!has(survey->revisions[NEW], path, PART(words), name))
        continue;
      if (!g_str_equal(path, type->path))
        return true;
      if (pieces->len == 0)
        pieces_add(pieces, path, revision_outline(survey->revisions[NEW], path)->tokens);
      FOR_EACH (const Piece *, user, pieces)
        if (user->first_line != type->first_line && g_hash_table_contains(user->words, name))
          return true;
    }
  }
  return false;
}

static bool is_record(const Piece *piece) {
  return piece->names->len > 0 && !piece->is_static &&
         !g_hash_table_contains(piece->words, "define") &&
         (g_hash_table_contains(piece->words, "struct") ||
          g_hash_table_contains(piece->words, "union") ||
          (g_hash_table_contains(piece->words, "typedef") &&
           !g_hash_table_contains(piece->words, "enum")));
}

static void find_unused_types(Subject *subject, const Survey *survey, const char *header) {
  g_autoptr(GPtrArray) before = pieces_new();
  g_autoptr(GPtrArray) now = pieces_new();
  pieces_add(before, header, revision_outline(survey->revisions[OLD], header)->tokens);
  pieces_add(now, header, revision_outline(survey->revisions[NEW], header)->tokens);
  FOR_EACH (const Piece *, type, now) {
    if (!is_record(type) || ITEMS_FIND(Piece, before, digest, type->digest))
      continue;
    const char *name = type->names->pdata[0];
    if (strings_contain(subject->analysis->functions, name) ||
        analysis_change(subject->analysis, name))
      continue;
    FOR_EACH (const Piece *, old, before)
      if (strings_contain(old->names, name) && !is_used_by_code(survey, type))
        gap_add(subject->gaps, CAUSE_CANNOT_CALL, name,
                "the type %s (%s:%u) changed, but no compiled code uses it; review that by hand",
                name, header, type->first_line);
  }
}

/* A changed prototype is a gap if the file that defines the function does not include the header,
 * since the compiler then never checks that the two agree. */
static void find_unread_prototypes(Subject *subject, const Survey *survey, const char *header) {
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    unsigned count = 0;
    const Token *tokens = outline_tokens_on(revision_outline(survey->revisions[NEW], header),
                                            hunk->first_line[NEW], hunk->lines[NEW]->len, &count);
    for (unsigned i = 0; g_str_equal(hunk->path, header) && i < count; i++) {
      g_autofree char *name = token_text(&tokens[i]);
      const Export *export = ITEMS_FIND(Export, survey->exports, name, name);
      g_autofree char *file = export ? path_tidy(export->file) : NULL;
      const Unit *unit = file ? units_find(subject->units[NEW], file) : NULL;
      if (unit && unit->dependencies && !strings_contain(unit->dependencies, header) &&
          export->fate == FATE_KEPT &&
          has(survey->revisions[OLD], header, PART(declarations), name))
        gap_add(subject->gaps, CAUSE_CANNOT_CALL, name,
                "the declaration of %s in %s changed, and nothing holds it against the definition; "
                "include that header in %s",
                name, header, file);
    }
  }
}

void interface_find_gaps(Subject *subject) {
  if (!asks_about_interface(subject))
    return;
  g_auto(Survey) survey = survey_open(subject);
  FOR_EACH (const Export *, export, survey.exports)
    judge_export(subject, &survey, export);
  FOR_EACH (const char *, header, survey.headers[NEW]->paths) {
    if (subject->options->files || !strings_contain(subject->changed_files, header))
      continue;
    find_unused_types(subject, &survey, header);
    find_unread_prototypes(subject, &survey, header);
  }
}
