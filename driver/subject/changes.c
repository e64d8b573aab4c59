#include "subject/changes.h"

#include "model/remarks.h"
#include "revisions/tree.h"
#include "subject/select.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

static bool give_old_side_new_text(Subject *subject, const char *path, GError **error) {
  Revision *old = subject->revisions[OLD];
  g_autofree char *original = revision_path(subject->revisions[NEW], path);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  /* If the patch deletes the file, the old side keeps its own, since it may still use it. */
  if (!file_is_plain(original))
    return true;
  if (!g_file_get_contents(original, &bytes, &size, error) ||
      !tree_make_private(old, subject->workspace, error) ||
      !tree_put_file(old, path, bytes, size, error))
    return false;
  if (!revision_lists(old, path)) {
    strings_add(old->files, path);
    strings_sort_unique(old->files);
  }
  revision_move(old, old->root);
  return true;
}

static bool leave_out_excluded(Subject *subject, GError **error) {
  GPtrArray *paths = subject->differing_files;
  for (guint i = 0; i < paths->len;) {
    if (!options_exclude(subject->options, paths->pdata[i])) {
      i++;
      continue;
    }
    g_autofree char *path = g_ptr_array_steal_index(paths, i);
    note_add(subject->notes, NOTE_EXCLUDED, "%s changed, but is excluded", path);
    if (!give_old_side_new_text(subject, path, error))
      return false;
  }
  return true;
}

static bool is_declared_by_library(Revision *revision, const Outline *outline) {
  g_autoptr(GPtrArray) names = string_set_sorted(outline->exports);
  FOR_EACH (const char *, path, revision->files)
    if (is_header(path) && !is_auxiliary(path))
      FOR_EACH (const char *, name, names)
        if (g_hash_table_contains(revision_outline(revision, path)->declarations, name))
          return true;
  return false;
}

/* A name alone can mislead: hit_test.c and samples/resample.c may be parts of the library. */
static bool is_test(const Subject *subject, const char *path) {
  if (!is_auxiliary(path) || subject->options->syntax->use == FOR_RUN)
    return is_auxiliary(path);
  Side side = revision_lists(subject->revisions[NEW], path) ? NEW : OLD;
  const Outline *outline = revision_outline(subject->revisions[side], path);
  if (subject->options->files || defines_named_target(subject, NEW, path) || outline->has_mark)
    return false;
  g_autofree char *folder = g_strndup(path, (gsize)(path_name(path) - path));
  return is_program(outline) ||
         (is_auxiliary(folder) && (strcasestr(folder, "test") ||
                                   !is_declared_by_library(subject->revisions[side], outline)));
}

bool changes_find(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) differing = revisions_list_differing(subject->revisions);
  strings_extend(subject->differing_files, differing);
  if (!leave_out_excluded(subject, error))
    return false;
  g_autoptr(GPtrArray) tests = strings_new();
  FOR_EACH (const char *, path, subject->differing_files)
    if ((is_source(path) || is_header(path) || is_other_language(path) || is_template(path)) &&
        revisions_differ(subject->revisions, path))
      strings_add(is_test(subject, path) ? tests : subject->changed_files, path);
  /* Tests are recognised by a guess from their paths, so the user is told which were skipped. */
  g_autofree char *list = strings_join(tests, ", ");
  if (tests->len > 0)
    note_add(subject->notes, NOTE_SKIPPED, "changes to tests and examples are not compared: %s",
             list);
  return true;
}

/* config.h.in and config.h.cmake both make config.h. */
static bool is_template_of(const char *template, const char *generated) {
  return is_template(template) && g_str_has_prefix(path_name(template), path_name(generated));
}

void changes_add_generated(Subject *subject) {
  FOR_EACH (const char *, path, subject->revisions[NEW]->generated)
    FOR_EACH (const char *, template, subject->differing_files)
      if (is_header(path) && is_template_of(template, path) && !is_auxiliary(path) &&
          revisions_differ(subject->revisions, path))
        strings_add(subject->changed_files, path);
  strings_sort_unique(subject->changed_files);
}

/* The lines that only one side has, each after "-" or "+". */
static GPtrArray *edited_lines(const Subject *subject, const char *path) {
  GPtrArray *edited = strings_new();
  g_auto(GStrv) before = g_strsplit(revision_text(subject->revisions[OLD], path), "\n", -1);
  g_auto(GStrv) after = g_strsplit(revision_text(subject->revisions[NEW], path), "\n", -1);
  char **const lines[] = {[OLD] = before, [NEW] = after};
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines[!side]; *line; line++)
      g_hash_table_insert(
          others, g_strstrip(*line),
          GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(others, g_strstrip(*line))) + 1));
    for (char **line = lines[side]; *line; line++) {
      int left = GPOINTER_TO_INT(g_hash_table_lookup(others, g_strstrip(*line)));
      if (left == 0)
        strings_add_printf(edited, "%c%s", side == OLD ? '-' : '+', *line);
      else
        g_hash_table_insert(others, *line, GINT_TO_POINTER(left - 1));
    }
  }
  return edited;
}

bool changes_are_repeated_in(const Subject *subject, const char *template, GHashTable *checked) {
  g_autoptr(GPtrArray) edit = edited_lines(subject, template);
  g_autofree char *digest = strings_digest(edit);
  FOR_EACH (const char *, other, subject->differing_files) {
    if (!g_hash_table_contains(checked, other) ||
        strncmp(path_name(other), path_name(template), strcspn(path_name(template), ".") + 1) != 0)
      continue;
    g_autoptr(GPtrArray) others = edited_lines(subject, other);
    g_autofree char *others_digest = strings_digest(others);
    if (edit->len > 0 && g_str_equal(digest, others_digest))
      return true;
  }
  return false;
}

bool changes_may_set_flags(const Subject *subject, const char *script) {
  g_autoptr(GPtrArray) edit = edited_lines(subject, script);
  FOR_EACH (const char *, line, edit)
    if (line[1] != '#' && g_regex_match_simple("(?<=[-+\\s\"'=(])-([DUI]|[fm][a-z][a-z]|std=)|AC_"
                                               "DEFINE|_DEFINITIONS|_definitions|c_std|C_STANDARD",
                                               line, G_REGEX_RAW, 0))
      return true;
  return false;
}

/* Whether the tokens of `part` occur in `whole`, in order. Directives are skipped, since a build
 * may drop or rewrite #include lines as it joins files. */
static bool holds_code_of(const Outline *whole, const Outline *part) {
  const Token *token = (const Token *)whole->tokens->data;
  const Token *end = token + whole->tokens->len;
  bool has_code = false;
  for (guint i = 0; i < part->tokens->len; i++) {
    const Token *wanted = &g_array_index(part->tokens, Token, i);
    if (wanted->is_in_directive)
      continue;
    while (token < end && !tokens_equal(token, wanted))
      token++;
    if (token++ == end)
      return false;
    has_code = true;
  }
  return has_code;
}

bool changes_are_copied(const Subject *subject, const char *path) {
  Revision *const *revisions = subject->revisions;
  if (!g_hash_table_contains(subject->sources->inputs, path))
    return false;
  FOR_EACH (const char *, generated, revisions[NEW]->generated)
    if (is_code(generated) && revisions_differ(revisions, generated) &&
        (g_str_equal(revision_digest(revisions[NEW], generated),
                     revision_digest(revisions[NEW], path)) ||
         holds_code_of(revision_outline(revisions[NEW], generated),
                       revision_outline(revisions[NEW], path))))
      return true;
  return false;
}
