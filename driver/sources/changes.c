#include "sources/changes.h"

#include "report/remarks.h"
#include "revisions/tree.h"
#include "sources/kinds.h"
#include "sources/select.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

static bool give_old_side_new_text(Subject *subject, const char *path, GError **error) {
  Revision *old = subject->revisions[OLD];
  g_autofree char *original = revision_path(subject->revisions[NEW], path);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!file_is_plain(original)) /* what the old side still uses must stay */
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
    note_add(subject->notes, "excluded", "%s changed, but is excluded", path);
    if (!give_old_side_new_text(subject, path, error))
      return false;
  }
  return true;
}

static bool is_asked_about(const Subject *subject, const char *path) {
  return subject->options->syntax->use != FOR_RUN &&
         (subject->options->files || defines_named_target(subject, NEW, path) ||
          revision_outline(subject->revisions[NEW], path)->has_mark);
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
      strings_add(is_auxiliary(path) && !is_asked_about(subject, path) ? tests
                                                                       : subject->changed_files,
                  path);
  /* They are known only by their names, so the user is told which they were. */
  g_autofree char *list = strings_join(tests, ", ");
  if (tests->len > 0)
    note_add(subject->notes, "skipped", "changes to tests and examples are not compared: %s", list);
  return true;
}

void changes_add_generated(Subject *subject) {
  FOR_EACH (const char *, path, subject->revisions[NEW]->generated)
    if ((is_source(path) || is_header(path)) && !is_auxiliary(path) &&
        revisions_differ(subject->revisions, path))
      strings_add(subject->changed_files, path);
  strings_sort_unique(subject->changed_files);
}

/* A build may drop or rewrite #include lines as it joins files. */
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
    if (strings_contain_sorted(subject->changed_files, generated) &&
        (g_str_equal(revision_digest(revisions[NEW], generated),
                     revision_digest(revisions[NEW], path)) ||
         holds_code_of(revision_outline(revisions[NEW], generated),
                       revision_outline(revisions[NEW], path))))
      return true;
  return false;
}
