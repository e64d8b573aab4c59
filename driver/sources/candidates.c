#include "sources/candidates.h"

#include "sources/compile_commands.h"
#include "sources/kinds.h"
#include "sources/unit.h"
#include "sources/watch.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

bool sources_come_from_build(const Options *options) {
  return options->database_folder || options->build_command;
}

static bool either_has(Revision *const revisions[], const char *path) {
  return path && (revision_has(revisions[OLD], path) || revision_has(revisions[NEW], path));
}

/* A file is named from the current folder, or else from the root of each side. */
static char *locate_listed(Revision *const revisions[], const char *given) {
  g_autofree char *absolute = path_resolve(given, NULL);
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    const char *below = path_below(revisions[side]->origin, absolute);
    if (either_has(revisions, below))
      return g_strdup(below);
  }
  if (either_has(revisions, given))
    return path_tidy(given);
  return either_has(revisions, absolute) ? g_steal_pointer(&absolute) : NULL;
}

static bool add_listed(const Subject *subject, GPtrArray *const candidates[], GError **error) {
  for (char **given = subject->options->files; *given; given++) {
    g_autofree char *path = locate_listed(subject->revisions, *given);
    if (!path)
      return FAIL(error, "neither revision has the file %s", *given);
    if (!is_source(path) && !is_header(path))
      return FAIL(error, "%s is no C or C++ file", *given);
    for (Side side = OLD; side < SIDE_COUNT; side++)
      if (revision_has(subject->revisions[side], path))
        units_add(candidates[side], path, NULL);
  }
  return true;
}

static bool add_from_tree(const Subject *subject, GPtrArray *const candidates[], GError **error) {
  bool has_code = false;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (const char *, path, subject->revisions[side]->files) {
      has_code |= is_source(path) || is_header(path);
      if (is_source(path) && revision_has(subject->revisions[side], path))
        units_add(candidates[side], path, NULL);
    }
  }
  return has_code || FAIL(error, "found no C or C++ file in %s", subject->revisions[NEW]->origin);
}

static bool add_from_origin(Subject *subject, GPtrArray *const candidates[], GError **error) {
  const Options *options = subject->options;
  if (options->files)
    return add_listed(subject, candidates, error);
  if (options->database_folder)
    return compile_commands_read(options->database_folder, subject->revisions, candidates, error);
  if (!options->build_command)
    return add_from_tree(subject, candidates, error);
  for (Side side = options_are_single(options) ? NEW : OLD; side < SIDE_COUNT; side++)
    if (!watch_build(options->build_command, subject->revisions[side], subject->workspace,
                     candidates[side], error))
      return false;
  return true;
}

/* One program can hold a file only once. Lines that just the other builds of it compile are caught
 * later, as lines that the compiler never saw. */
static void drop_repeats(GPtrArray *units) {
  g_autoptr(GHashTable) seen = string_set_new();
  for (guint i = 0; i < units->len;) {
    const Unit *unit = units->pdata[i];
    if (g_hash_table_add(seen, g_strdup(unit->path)))
      i++;
    else
      g_ptr_array_remove_index(units, i);
  }
}

static void keep_asked_for(const Subject *subject, GPtrArray *const candidates[]) {
  g_ptr_array_set_size(candidates[OLD], 0);
  for (guint i = candidates[NEW]->len; i-- > 0;) {
    const Unit *unit = candidates[NEW]->pdata[i];
    if (!strings_contain(subject->changed_files, unit->path) && !is_auxiliary(unit->path))
      g_ptr_array_remove_index(candidates[NEW], i);
  }
}

bool find_candidates(Subject *subject, const GPtrArray *user_flags,
                     GPtrArray *const candidates[SIDE_COUNT], GError **error) {
  if (!add_from_origin(subject, candidates, error))
    return false;
  if (options_are_single(subject->options))
    keep_asked_for(subject, candidates);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    drop_repeats(candidates[side]);
    FOR_EACH (Unit *, unit, candidates[side])
      strings_extend(unit->flags, user_flags);
  }
  return true;
}
