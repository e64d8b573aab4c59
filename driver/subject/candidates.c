#include "subject/candidates.h"

#include "sources/includes.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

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

static void add_guess(const char *path, const GPtrArray *flags, GPtrArray *candidates) {
  units_add(candidates, path, flags)->is_guessed = true;
}

static bool add_listed(const Subject *subject, const GPtrArray *user_flags,
                       GPtrArray *const candidates[], GError **error) {
  for (char **given = subject->options->files; *given; given++) {
    g_autofree char *path = locate_listed(subject->revisions, *given);
    if (!path)
      return FAIL(error, "neither revision has the file %s", *given);
    if (!is_source(path) && !is_header(path))
      return FAIL(error, "%s is no C or C++ file", *given);
    for (Side side = OLD; side < SIDE_COUNT; side++)
      if (revision_has(subject->revisions[side], path) && !units_find(candidates[side], path))
        add_guess(path, user_flags, candidates[side]);
  }
  return true;
}

/* A source that the build leaves out, such as an optional part, gets the flags of its neighbours.
 */
static bool add_from_tree(const Subject *subject, const GPtrArray *user_flags,
                          GPtrArray *const candidates[], GError **error) {
  bool has_code = false;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(GPtrArray) built = g_ptr_array_new();
    g_ptr_array_extend(built, candidates[side], NULL, NULL);
    g_autoptr(GHashTable) paths = units_paths(built);
    FOR_EACH (const char *, path, subject->revisions[side]->files) {
      has_code |= is_source(path) || is_header(path);
      if (!is_source(path) || g_hash_table_contains(paths, path) ||
          !revision_has(subject->revisions[side], path))
        continue;
      const Unit *nearest = units_nearest(built, path);
      bool is_like = nearest && unit_is_cxx(nearest) == is_cxx(path);
      add_guess(path, is_like ? nearest->flags : user_flags, candidates[side]);
    }
  }
  return has_code || subject->sources->origin != FROM_TREE ||
         FAIL(error, "found no C or C++ file in %s", subject->revisions[NEW]->origin);
}

/* A worker can hold a file only once, so one entry is taken for a file that the build compiles
 * several times. Its other entries may become further configurations. */
static void add_from_entries(const Subject *subject, GPtrArray *const candidates[]) {
  const Sources *sources = subject->sources;
  const Unit *model = NULL;
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    g_autoptr(GHashTable) seen = string_set_new();
    g_autoptr(GHashTable) repeated = string_set_new();
    FOR_EACH (const Unit *, entry, sources->entries[side])
      if (!g_hash_table_add(seen, g_strdup(entry->path)))
        string_set_add(repeated, entry->path);
    FOR_EACH (const Unit *, entry, sources->entries[side]) {
      if (!g_hash_table_remove(seen, entry->path))
        continue;
      bool is_repeated = g_hash_table_contains(repeated, entry->path);
      model = !model && is_repeated && !is_auxiliary(entry->path) ? entry : model;
      units_add_copy(candidates[side],
                     is_repeated ? sources_entry_like(sources, side, entry->path, model) : entry);
    }
  }
}

/* Lets the compiler read the files outside the tree that sources include, such as "../x.h", when
 * the sides were given as paths. Only the old side's includes count, so that a patch cannot make a
 * file readable by including it. */
static void trust_neighbours(const Subject *subject, const GPtrArray *candidates) {
  Revision *const *revisions = subject->revisions;
  Revision *trusted = revisions[options_are_single(subject->options) ? NEW : OLD];
  FOR_EACH (const Unit *, unit, candidates) {
    if (trusted->commit || (g_path_is_absolute(unit->path) && !unit->is_guessed))
      continue;
    g_autoptr(GHashTable) reached = includes_reached(trusted, unit);
    g_autoptr(GPtrArray) paths = string_set_sorted(reached);
    FOR_EACH (const char *, path, paths) {
      for (Side side = OLD; side < SIDE_COUNT && (g_path_is_absolute(path) || strstr(path, "../"));
           side++) {
        g_autofree char *full = path_resolve(path, revisions[side]->origin);
        confinement_allow_reading(subject->compilers, full);
      }
    }
  }
}

static void keep_asked_for(const Subject *subject, GPtrArray *const candidates[]) {
  g_ptr_array_set_size(candidates[OLD], 0);
  for (guint i = candidates[NEW]->len; i-- > 0;) {
    const Unit *unit = candidates[NEW]->pdata[i];
    if (!strings_contain(subject->changed_files, unit->path) && !is_auxiliary(unit->path) &&
        revision_lists(subject->revisions[NEW], unit->path))
      g_ptr_array_remove_index(candidates[NEW], i);
  }
}

bool find_candidates(Subject *subject, const GPtrArray *user_flags,
                     GPtrArray *const candidates[SIDE_COUNT], GError **error) {
  const Options *options = subject->options;
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (Unit *, entry, subject->sources->entries[side])
      strings_extend(entry->flags, user_flags);
  add_from_entries(subject, candidates);
  if (options->files && !add_listed(subject, user_flags, candidates, error))
    return false;
  if (options->files)
    subject_trust_units(subject, candidates[NEW]);
  else if (!options->database_folder && !options->build_command &&
           !add_from_tree(subject, user_flags, candidates, error))
    return false;
  if (options_are_single(options))
    keep_asked_for(subject, candidates);
  trust_neighbours(subject, candidates[options_are_single(options) ? NEW : OLD]);
  return true;
}
