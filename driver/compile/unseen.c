#include "compile/unseen.h"

#include "compile/inactive.h"
#include "compile/macros.h"
#include "report/remarks.h"
#include "sources/kinds.h"
#include "sources/unit.h"
#include "support/strings.h"

static bool is_used_by(Revision *revision, const Outline *skipped, GHashTable *read) {
  g_autoptr(GPtrArray) names = string_set_sorted(skipped->exports);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  FOR_EACH (const char *, path, paths)
    FOR_EACH (const char *, name, names)
      if (is_source(path) && !g_str_equal(name, "main") &&
          g_hash_table_contains(revision_outline(revision, path)->words, name))
        return true;
  return false;
}

static const char *why_skipped(const Subject *subject) {
  if (subject->options->files)
    return "is not among the listed files";
  if (subject->options->database_folder)
    return "is not in compile_commands.json";
  return subject->options->build_command ? "the build does not compile it" : "was not compiled";
}

/* Who lists files or chooses targets asks about those alone, and about what they use. */
static void judge_skipped_file(Subject *subject, const char *path, GHashTable *read) {
  Revision *revision = subject->revisions[NEW];
  bool is_narrowed = subject->options->files || subject->has_chosen_targets;
  if (is_narrowed && !is_used_by(revision, revision_outline(revision, path), read))
    note_add(subject->notes, "skipped", "%s changed, but %s", path, why_skipped(subject));
  else
    gap_add(subject->gaps, path, "%s changed, but %s", path, why_skipped(subject));
}

static void find_skipped_files(Subject *subject) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  FOR_EACH (const char *, path, subject->changed_files) {
    if (g_hash_table_contains(read, path) || !revision_has(subject->revisions[NEW], path))
      continue;
    if (is_other_language(path))
      gap_add(subject->gaps, path, "%s changed, but is not C or C++", path);
    else if (!is_template(path))
      judge_skipped_file(subject, path, read);
    else if (!subject->options->build_command)
      gap_add(subject->gaps, path, "%s changed, but only --build can generate code from it", path);
  }
}

static void note_build_scripts(Subject *subject) {
  FOR_EACH (const char *, path, subject->revisions[NEW]->files)
    if (is_build_script(path) && revision_has(subject->revisions[OLD], path) &&
        revisions_differ(subject->revisions, path))
      note_add(subject->notes, "skipped",
               "%s changed, but only --build gives each side its own flags", path);
}

bool find_unseen_changes(Subject *subject, GError **error) {
  if (!subject->options->build_command)
    note_build_scripts(subject);
  find_skipped_files(subject);
  find_unseen_macros(subject);
  return find_inactive_changes(subject, error);
}
