#include "subject/harness.h"

#include "model/remarks.h"
#include "revisions/diff.h"
#include "revisions/mirror.h"
#include "sources/includes.h"
#include "subject/candidates.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char entry_point[] = "LLVMFuzzerTestOneInput";

static bool verify_input(const char *path, GError **error) {
  struct stat status;
  if (access(path, R_OK) != 0 || stat(path, &status) != 0)
    return FAIL(error, "cannot read --fixes %s: %s", path, g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return FAIL(error, "--fixes %s is not a file", path);
  return status.st_size <= MOST_HARNESS_INPUT_BYTES ||
         FAIL(error, "--fixes %s is larger than the limit of 1 MiB for an input", path);
}

bool harness_verify(const Options *options, GError **error) {
  if (!options->harness)
    return true;
  /* With --head, the file may exist in that commit alone, and not on disk. */
  if (!options->head && access(options->harness, R_OK) != 0)
    return FAIL(error, "cannot read --harness %s: %s", options->harness, g_strerror(errno));
  if (!is_source(options->harness))
    return FAIL(error, "--harness %s is no C or C++ source", options->harness);
  for (char **path = options->fixes; path && *path; path++)
    if (!verify_input(*path, error))
      return false;
  return true;
}

/* Its path in both trees, or an absolute one if it lies in neither. */
static char *locate(const Subject *subject) {
  g_autofree char *absolute = path_resolve(subject->options->harness, NULL);
  const char *in_old = path_below(subject->revisions[OLD]->origin, absolute);
  const char *in_new = path_below(subject->revisions[NEW]->origin, absolute);
  const char *below = in_old && (!in_new || in_old > in_new) ? in_old : in_new;
  return g_strdup(below ? below : absolute);
}

char *harness_name(const Subject *subject) {
  if (!subject->options->harness)
    return NULL;
  g_autofree char *path = locate(subject);
  const char *below = path_below(subject->workspace->project, path);
  return g_utf8_make_valid(below ? below : path, -1);
}

static bool replace_file(const Subject *subject, Side side, const char *path, const char *original,
                         GError **error) {
  Revision *revision = subject->revisions[side];
  g_autofree char *mirror = mirror_make(revision->root, subject->workspace, error);
  if (!mirror || !mirror_put(mirror, path, original, error))
    return false;
  bool is_editable = revision->is_editable;
  revision_move(revision, mirror);
  revision->is_editable = is_editable;
  revision->is_private = false;
  strings_add(revision->files, path);
  strings_sort_unique(revision->files);
  return true;
}

/* Adds the harness to the new revision if that lacks it, as when it is not committed or lies only
 * in the old folder. */
static bool provide_for_new_side(const Subject *subject, const char *path, GError **error) {
  g_autofree char *given = path_resolve(subject->options->harness, NULL);
  if (revision_has(subject->revisions[NEW], path))
    return true;
  if (!g_file_test(given, G_FILE_TEST_IS_REGULAR))
    return FAIL(error, "cannot read --harness %s: there is no such file",
                subject->options->harness);
  return replace_file(subject, NEW, path, given, error);
}

static bool is_part_of_harness(const Unit *unit, const char *path) {
  return !g_path_is_absolute(path) && (g_str_equal(path, unit->path) || is_auxiliary(path));
}

/* The old side gets the new text of the harness, and of the test code that it includes. */
static bool provide_for_old_side(Subject *subject, const Unit *unit, GError **error) {
  Revision *const *revisions = subject->revisions;
  g_autoptr(GHashTable) reached = includes_reached(revisions[NEW], unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  FOR_EACH (const char *, path, paths) {
    if (!is_part_of_harness(unit, path) || !revisions_differ(revisions, path))
      continue;
    if (revision_has(revisions[OLD], path) && revisions[OLD]->commit)
      note_add(subject->notes, NOTE_SKIPPED, "%s changed; its new text drives both sides", path);
    g_autofree char *original = revision_path(revisions[NEW], path);
    g_autoptr(GPtrArray) diff = items_new();
    if (!diff_file(revisions, path, subject->harness_hunks, diff, error) ||
        !replace_file(subject, OLD, path, original, error))
      return false;
    strings_remove(subject->changed_files, path);
  }
  return true;
}

static Unit *add_unit(Subject *subject, Side side, const char *path, const GPtrArray *user_flags,
                      const GPtrArray *candidates) {
  const Unit *model = units_find(candidates, path);
  if (!model)
    model = units_nearest(candidates, path);
  return units_add(subject->harness[side], path, model ? model->flags : user_flags);
}

/* Removes all harnesses from the candidates: a worker can have only one LLVMFuzzerTestOneInput. */
static void drop_harnesses(Subject *subject, Side side, const char *path, GPtrArray *candidates) {
  for (guint i = candidates->len; i-- > 0;) {
    const Unit *unit = candidates->pdata[i];
    const Outline *outline = revision_outline(subject->revisions[side], unit->path);
    if (g_str_equal(unit->path, path) ||
        (g_hash_table_contains(outline->exports, entry_point) &&
         (is_auxiliary(unit->path) || g_hash_table_size(outline->exports) == 1))) {
      strings_remove(subject->changed_files, unit->path);
      g_ptr_array_remove_index(candidates, i);
    }
  }
}

static bool mentions_entry_point(Revision *revision, const Unit *unit) {
  g_autoptr(GHashTable) reached = includes_reached(revision, unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  FOR_EACH (const char *, path, paths)
    if (g_hash_table_contains(revision_outline(revision, path)->words, entry_point))
      return true;
  return false;
}

/* A harness outside both trees is the user's and not the patch's, so the compiler may read whatever
 * it includes. */
static void trust_what_it_includes(const Subject *subject, const Unit *unit) {
  g_autofree char *given = path_resolve(subject->options->harness, NULL);
  g_autoptr(GHashTable) reached = includes_reached(subject->revisions[NEW], unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  if (g_path_is_absolute(unit->path))
    subject_trust_flags(subject, paths);
  if (is_source(given))
    confinement_allow_reading(subject->compilers, given);
}

bool harness_select(Subject *subject, const GPtrArray *user_flags,
                    GPtrArray *const candidates[SIDE_COUNT], GError **error) {
  if (!subject->options->harness)
    return true;
  g_autofree char *path = locate(subject);
  if (!provide_for_new_side(subject, path, error))
    return false;
  Unit *unit = add_unit(subject, NEW, path, user_flags, candidates[NEW]);
  includes_guess_folders(subject->revisions[NEW], unit);
  trust_what_it_includes(subject, unit);
  if (!mentions_entry_point(subject->revisions[NEW], unit))
    return FAIL(error, "--harness %s does not define %s", subject->options->harness, entry_point);
  if (!options_are_single(subject->options)) {
    if (!provide_for_old_side(subject, unit, error))
      return false;
    includes_guess_folders(subject->revisions[OLD],
                           add_unit(subject, OLD, path, user_flags, candidates[OLD]));
  }
  for (Side side = OLD; side < SIDE_COUNT; side++)
    drop_harnesses(subject, side, path, candidates[side]);
  return true;
}

bool harness_check_compiled(const Subject *subject, GError **error) {
  bool is_single = options_are_single(subject->options);
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    FOR_EACH (const Unit *, unit, subject->harness[side]) {
      if (unit->errors && is_single)
        return FAIL(error, "the harness %s does not compile:\n%s", subject->options->harness,
                    unit->errors);
      if (unit->errors)
        return FAIL(error, "the harness %s does not compile against the %s side, %s:\n%s",
                    subject->options->harness, side_name(side), subject->revisions[side]->label,
                    unit->errors);
    }
  }
  return true;
}
