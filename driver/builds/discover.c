#include "builds/discover.h"

#include "builds/attempt.h"
#include "builds/choice.h"
#include "builds/database.h"
#include "model/remarks.h"
#include "subject/select.h"
#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/strings.h"
#include "syntax/kinds.h"

static bool apply(Subject *subject, Side side, const Record *record, GError **error) {
  Sources *sources = subject->sources;
  string_set_merge(sources->inputs, record->inputs);
  return record_apply(record, subject->revisions[side], subject->revisions[NEW]->origin,
                      subject->workspace, sources->entries[side], error);
}

/* When the new side's build serves both sides, it lacks the sources that the patch deleted. The old
 * side needs them, since their functions may have moved; they get a neighbour's flags. */
static void add_deleted_sources(const Subject *subject) {
  GPtrArray *entries = subject->sources->entries[OLD];
  FOR_EACH (const char *, path, subject->revisions[OLD]->files) {
    const Unit *nearest = is_source(path) && !revision_lists(subject->revisions[NEW], path)
                              ? units_nearest(entries, path)
                              : NULL;
    if (nearest && !units_find(entries, path))
      units_add(entries, path, nearest->flags);
  }
}

/* `records[OLD]` is NULL if the new side's has to serve both. */
static bool apply_both(Subject *subject, Record *const records[], GError **error) {
  if (!apply(subject, NEW, records[NEW], error))
    return false;
  if (options_are_single(subject->options))
    return true;
  if (!apply(subject, OLD, records[OLD] ? records[OLD] : records[NEW], error))
    return false;
  if (!records[OLD])
    add_deleted_sources(subject);
  return true;
}

static bool use_database(Subject *subject, Record *record, bool is_trusted, GError **error) {
  subject->sources->origin = FROM_DATABASE;
  if (!apply_both(subject, (Record *[]){[OLD] = NULL, [NEW] = record}, error))
    return false;
  if (is_trusted)
    subject_trust_units(subject, subject->sources->entries[NEW]);
  return true;
}

static bool refuse_failure(const Revision *revision, const Record *record, GError **error) {
  if (record->failure)
    return FAIL(error,
                "the %s side, %s, does not build in a copy without the files that git ignores: %s",
                side_name(revision->side), revision->label, record->failure);
  return record_has_sources(record) ||
         FAIL(error,
              "the build of the %s side compiled no source of the tree. It must use relative "
              "paths, and find its compiler in PATH, $CC or $CXX",
              side_name(revision->side));
}

static bool use_command(Subject *subject, GError **error) {
  const Options *options = subject->options;
  subject->sources->origin = FROM_COMMAND;
  subject->sources->command_line = g_strdup(options->build_command);
  for (Side side = options_are_single(options) ? NEW : OLD; side < SIDE_COUNT; side++) {
    Revision *revision = subject->revisions[side];
    g_autoptr(Record) record = attempt_command(revision, options, subject->workspace, error);
    if (!record || !refuse_failure(revision, record, error) || !apply(subject, side, record, error))
      return false;
    if (side == OLD || options->build_origin == FROM_COMMAND_LINE)
      subject_trust_units(subject, subject->sources->entries[side]);
  }
  return true;
}

/* A database gives both sides one set of flags and generated files. That is right only if the patch
 * changes nothing that could make those: no script, template or data, and no program. */
static bool one_build_suits_both_sides(const Subject *subject) {
  FOR_EACH (const char *, path, subject->differing_files) {
    bool is_plain_code =
        is_code(path) && !is_program(revision_outline(subject->revisions[NEW], path));
    if (!is_plain_code && !is_auxiliary(path) && !is_prose(path))
      return false;
  }
  return !subject->revisions[NEW]->commit;
}

/* Whether the database lists each source that the patch adds. If not, it is stale or is for another
 * checkout. */
static bool lists_changed_sources(const Subject *subject, const Record *record) {
  g_autoptr(GHashTable) listed = units_paths(record->units);
  FOR_EACH (const char *, path, subject->changed_files)
    if (is_source(path) && !revision_lists(subject->revisions[OLD], path) &&
        !options_are_single(subject->options) && !g_hash_table_contains(listed, path))
      return false;
  return true;
}

/* A database that git tracks is not trusted, since the patch can edit it: the folders that its
 * flags name do not become readable to the compiler. */
static bool use_found_database(Subject *subject, GError **error) {
  const Revision *new = subject->revisions[NEW];
  g_autoptr(GPtrArray) paths = databases_find(new);
  FOR_EACH (const char *, path, paths) {
    const char *below = path_below(new->origin, path);
    bool is_trusted =
        !revision_lists(new, below) || (new->is_working_tree && !git_tracks(new->origin, below));
    g_autoptr(Record) record = database_record(path, subject->revisions, is_trusted, NULL);
    if (record && lists_changed_sources(subject, record)) {
      subject->sources->name = g_strdup(below);
      return use_database(subject, record, is_trusted, error);
    }
  }
  return true;
}

static bool use_found_builds(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) choices = choices_make(subject, error);
  if (!choices)
    return false;
  g_autoptr(GPtrArray) names = strings_new();
  g_autoptr(GPtrArray) lines = strings_new();
  FOR_EACH (const Choice *, choice, choices) {
    if (!apply_both(subject, choice->records, error))
      return false;
    subject->sources->origin = FROM_FOUND_BUILD;
    g_ptr_array_add(names, site_label(&choice->site));
    g_ptr_array_add(lines, site_command_line(&choice->site));
  }
  if (choices->len == 0)
    return true;
  subject->sources->name = strings_join(names, " and ");
  subject->sources->command_line = strings_join(lines, "; ");
  subject_trust_units(subject,
                      subject->sources->entries[options_are_single(subject->options) ? NEW : OLD]);
  return true;
}

bool builds_discover(Subject *subject, GError **error) {
  const Options *options = subject->options;
  const Sources *sources = subject->sources;
  if (options->build_command)
    return use_command(subject, error);
  if (options->database_folder) {
    g_autoptr(Record) record =
        database_record(options->database_folder, subject->revisions, true, error);
    return record && use_database(subject, record, true, error);
  }
  if (options->files || options->no_build)
    return true;
  bool prefers_database = one_build_suits_both_sides(subject);
  return (!prefers_database || use_found_database(subject, error)) &&
         (sources->origin != FROM_TREE || use_found_builds(subject, error)) &&
         (sources->origin != FROM_TREE || prefers_database || use_found_database(subject, error));
}
