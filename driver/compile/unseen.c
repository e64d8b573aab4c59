#include "compile/unseen.h"

#include "compile/macros.h"
#include "model/remarks.h"
#include "sources/unit.h"
#include "subject/changes.h"
#include "subject/interface.h"
#include "support/strings.h"
#include "syntax/kinds.h"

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
  return subject->options->build_command ? "the build does not compile it"
                                         : "nothing that is compiled includes it";
}

/* A changed file that was not compiled is a gap. If the user listed files or chose targets, it is
 * only a note, unless a compiled source uses something that the file exports. */
static void judge_skipped_file(Subject *subject, const char *path, GHashTable *read) {
  Revision *revision = subject->revisions[NEW];
  bool is_narrowed = subject->options->files || subject->has_chosen_targets;
  if (is_narrowed && !is_used_by(revision, revision_outline(revision, path), read))
    note_add(subject->notes, NOTE_SKIPPED, "%s changed, but %s", path, why_skipped(subject));
  else
    gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, path, "%s changed, but %s", path,
            why_skipped(subject));
}

static GHashTable *read_in_any_configuration(const Subject *subject) {
  GHashTable *read = units_dependencies(subject->units[NEW]);
  FOR_EACH (const Subject *, other, subject->further) {
    g_autoptr(GHashTable) more = units_dependencies(other->units[NEW]);
    string_set_merge(read, more);
  }
  return read;
}

/* What a build generates from a template that it reads is compared like any other code. */
static bool is_built_from(const Subject *subject, const char *path) {
  return subject->options->syntax->use == FOR_RUN ||
         g_hash_table_contains(subject->sources->inputs, path);
}

static bool is_explained(const Subject *subject, const char *path) {
  if (ITEMS_FIND(Note, subject->notes, name, path) || gaps_find(subject->gaps, path))
    return true;
  FOR_EACH (const Subject *, other, subject->further)
    if (gaps_find(other->gaps, path))
      return true;
  return false;
}

static void find_skipped_files(Subject *subject, GHashTable *read) {
  Revision *revision = subject->revisions[NEW];
  FOR_EACH (const char *, path, subject->changed_files) {
    if (g_hash_table_contains(read, path) || is_explained(subject, path) ||
        !(revision_lists(revision, path) || revision_has(revision, path)))
      continue;
    if (is_other_language(path))
      gap_add(subject->gaps, CAUSE_CANNOT_CALL, path, "%s changed, but is not C or C++", path);
    else if (!is_template(path) && !changes_are_copied(subject, path))
      judge_skipped_file(subject, path, read);
    else if (!is_built_from(subject, path) && !changes_are_repeated_in(subject, path, read) &&
             !changes_are_repeated_in(subject, path, subject->sources->inputs))
      gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, path, "%s changed, but %s", path,
              sources_are_built_apart(subject->sources)
                  ? "the build makes no code from it; give a --build that does"
                  : "only a build of each side can generate code from it");
  }
}

/* Adds a gap or a note for each changed build script that no build read, since its effect on the
 * flags is unknown. */
static void judge_build_scripts(Subject *subject) {
  const Sources *sources = subject->sources;
  FOR_EACH (const char *, path, subject->differing_files) {
    if (!is_build_script(path) || is_auxiliary(path) || is_built_from(subject, path) ||
        !revision_lists(subject->revisions[OLD], path) ||
        !revision_lists(subject->revisions[NEW], path))
      continue;
    if (sources->origin == FROM_FOUND_BUILD && changes_may_set_flags(subject, path))
      gap_add(subject->gaps, CAUSE_UNREACHED, path,
              "%s changes how the code is compiled, but the build with %s does not read it; check "
              "that too, with --build",
              path, sources->name);
    else if (sources_are_built_apart(sources))
      note_add(subject->notes, NOTE_SKIPPED,
               "%s changed, but the build that was used does not read it", path);
    else if (sources->has_failed_build)
      gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, path,
              "%s changed, but no build could be run to show what that does", path);
    else
      note_add(subject->notes, NOTE_SKIPPED,
               "%s changed, but only a build gives each side its own flags", path);
  }
}

static void find_absent_inputs(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (const char *, path, subject->revisions[side]->absent)
      if (!is_auxiliary(path) && g_hash_table_contains(subject->sources->inputs, path))
        gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, path,
                "the build reads %s, which Git LFS keeps and this clone lacks; run: git lfs fetch "
                "--all",
                path);
}

void find_unseen_changes(Subject *subject) {
  g_autoptr(GHashTable) read = read_in_any_configuration(subject);
  judge_build_scripts(subject);
  find_absent_inputs(subject);
  find_skipped_files(subject, read);
  find_unseen_macros(subject);
  interface_find_gaps(subject);
}
