#include "subject.h"

#include "configurations/overlay.h"
#include "installation.h"
#include "report/remarks.h"
#include "revisions/defaults.h"
#include "revisions/diff.h"
#include "revisions/open.h"
#include "sources/changes.h"
#include "sources/kinds.h"
#include "sources/select.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/acceptances.h"

static bool open_revisions(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) absent = strings_new();
  if (!revisions_open(subject->options, subject->workspace, subject->revisions, absent, error))
    return false;
  FOR_EACH (const char *, path, absent)
    gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, path,
            "the submodule %s changed but is not checked out; run: git submodule update --init",
            path);
  if (!options_are_single(subject->options))
    progress_step("comparing %s with %s", subject->revisions[NEW]->label,
                  subject->revisions[OLD]->label);
  return true;
}

/* A folder stands for its library: not for its tests and programs. */
static bool find_files_to_fuzz(Subject *subject, GError **error) {
  Revision *revision = subject->revisions[NEW];
  for (char **given = subject->options->words; *given; given++) {
    g_autofree char *asked = path_resolve(*given, NULL);
    guint before = subject->changed_files->len;
    FOR_EACH (const char *, path, revision->files) {
      g_autofree char *full = revision_path(revision, path);
      if (g_str_equal(asked, full) ||
          (path_below(asked, full) && (is_source(path) || is_header(path)) && !is_auxiliary(path) &&
           !options_exclude(subject->options, path) &&
           !is_program(revision_outline(revision, path))))
        strings_add(subject->changed_files, path);
    }
    if (subject->changed_files->len == before)
      return FAIL(error, "found no C or C++ file in %s, apart from tests and programs", *given);
  }
  strings_sort_unique(subject->changed_files);
  return true;
}

static bool read_fixes(Subject *subject, GError **error) {
  for (char **path = subject->options->fixes; path && *path; path++) {
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(*path, &bytes, &size, error))
      return false;
    g_autofree char *input = hex_encode(bytes, size);
    json_array_append_new(subject->fixes,
                          json_pack("{so ss}", "file", json_text(*path), "input", input));
  }
  return true;
}

static bool confine_children(Subject *subject, GError **error) {
  const Workspace *workspace = subject->workspace;
  subject->compiler_folder = workspace_scratch_path(workspace, "compiled");
  if (!folder_make(subject->compiler_folder, error))
    return false;
  subject->compilers = installation_confinement(subject->options->variables);
  subject->workers = installation_confinement(subject->options->variables);
  for (const char *const *folder = WORDS(workspace->scratch, workspace->cache); *folder; folder++) {
    confinement_allow_reading(subject->compilers, *folder);
    confinement_allow_reading(subject->workers, *folder);
  }
  confinement_allow_writing(subject->compilers, subject->compiler_folder);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    confinement_allow_tree(subject->compilers, subject->revisions[side]->origin);
    confinement_allow_tree(subject->workers, subject->revisions[side]->origin);
  }
  return true;
}

static bool look_around(Subject *subject, GError **error) {
  if (!open_revisions(subject, error) || !read_fixes(subject, error) ||
      !confine_children(subject, error))
    return false;
  subject->acceptances = acceptances_in_force(subject->workspace->project, subject->revisions,
                                              subject->waivers, error);
  if (!subject->acceptances)
    return false;
  if (options_are_single(subject->options))
    return find_files_to_fuzz(subject, error);
  defaults_find_waivers(subject->revisions, subject->waivers);
  return changes_find(subject, error);
}

/* Gives a subject, whose shared part is set, an empty part of its own. */
static void begin_own_part(Subject *subject, Configuration *configuration) {
  subject->configuration = configuration;
  subject->further = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    subject->overlays[side] = strings_new();
    subject->units[side] = units_new();
    subject->included[side] = units_new();
    subject->spares[side] = units_new();
    subject->harness[side] = units_new();
    subject->indexes[side] = NULL;
  }
  subject->hunks = hunks_new();
  subject->diff = json_array();
  subject->wrapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  subject->analysis = NULL;
  subject->worker = NULL;
  subject->gaps = json_array();
  subject->notes = json_array();
  subject->waivers = json_array();
  subject->fixes = json_array();
}

static void make_indexes(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    subject->indexes[side] =
        index_new(subject->revisions[side], subject->units[side], subject->harness[side]);
}

Subject *subject_open(const Options *options, const Workspace *workspace, GError **error) {
  g_autoptr(Subject) subject = g_new(Subject, 1);
  *subject = (Subject){.options = options,
                       .workspace = workspace,
                       .start_time = g_get_real_time(),
                       .differing_files = strings_new(),
                       .changed_files = strings_new(),
                       .sources = sources_new(),
                       .link_flags = strings_new(),
                       .harness_hunks = hunks_new(),
                       .has_chosen_targets = options->functions != NULL};
  begin_own_part(subject, NULL);
  if (!look_around(subject, error))
    return NULL;
  make_indexes(subject);
  return g_steal_pointer(&subject);
}

/* The functions that check macros are in the cache, and each subject makes its own. */
static void add_units_again(Subject *subject, Side side, const GPtrArray *from, GPtrArray *units) {
  const Configuration *configuration = subject->configuration;
  FOR_EACH (const Unit *, unit, from) {
    const Unit *entry = configuration->model ? sources_entry_like(subject->sources, side,
                                                                  unit->path, configuration->model)
                                             : NULL;
    if (!path_below(subject->workspace->cache, unit->path))
      strings_extend(units_add_copy(units, entry ? entry : unit)->flags, configuration->flags);
  }
}

Subject *subject_add_further(Subject *first, Configuration *configuration, GError **error) {
  Subject *subject = g_memdup2(first, sizeof *first);
  begin_own_part(subject, configuration);
  make_indexes(subject);
  g_ptr_array_add(first->further, subject);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    add_units_again(subject, side, first->units[side], subject->units[side]);
    add_units_again(subject, side, first->harness[side], subject->harness[side]);
    if (!overlay_forced_macros(subject, side, first->units[side], configuration->forced,
                               subject->overlays[side], error))
      return NULL;
  }
  return subject;
}

static void free_shared_part(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_clear_pointer(&subject->revisions[side], revision_free);
  g_ptr_array_unref(subject->differing_files);
  g_ptr_array_unref(subject->changed_files);
  sources_free(subject->sources);
  g_ptr_array_unref(subject->link_flags);
  g_ptr_array_unref(subject->harness_hunks);
  json_decref(subject->acceptances);
  g_clear_pointer(&subject->compilers, confinement_free);
  g_clear_pointer(&subject->workers, confinement_free);
  g_free(subject->compiler_folder);
}

void subject_free(Subject *subject) {
  g_ptr_array_unref(subject->further);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_clear_pointer(&subject->indexes[side], index_free);
    g_ptr_array_unref(subject->overlays[side]);
    g_ptr_array_unref(subject->units[side]);
    g_ptr_array_unref(subject->included[side]);
    g_ptr_array_unref(subject->spares[side]);
    g_ptr_array_unref(subject->harness[side]);
  }
  g_ptr_array_unref(subject->hunks);
  json_decref(subject->diff);
  g_hash_table_unref(subject->wrapped);
  json_decref(subject->analysis);
  g_free(subject->worker);
  json_decref(subject->gaps);
  json_decref(subject->notes);
  json_decref(subject->waivers);
  json_decref(subject->fixes);
  if (subject->configuration)
    configuration_free(subject->configuration);
  else
    free_shared_part(subject);
  g_free(subject);
}

const Subject *subject_in_configuration(const Subject *first, const char *name) {
  FOR_EACH (const Subject *, subject, first->further) {
    g_autofree char *valid = g_utf8_make_valid(subject->configuration->name, -1);
    if (g_str_equal(valid, name))
      return subject;
  }
  return first;
}

void subject_trust_flags(const Subject *subject, const GPtrArray *flags) {
  const char *previous = "";
  FOR_EACH (const char *, word, flags) {
    if (g_path_is_absolute(word) && !g_str_equal(previous, "-D")) {
      confinement_allow_reading(subject->compilers, word);
      confinement_allow_reading(subject->workers, word);
    }
    previous = word;
  }
}

void subject_trust_units(const Subject *subject, const GPtrArray *units) {
  FOR_EACH (const Unit *, unit, units) {
    g_autofree char *folder = g_path_get_dirname(unit->path);
    subject_trust_flags(subject, unit->flags);
    if (g_path_is_absolute(folder))
      confinement_allow_reading(subject->compilers, folder);
  }
}

char *subject_compiler_output(const Subject *subject, const char *name) {
  g_autofree char *unused = workspace_scratch_path(subject->workspace, name);
  return g_build_filename(subject->compiler_folder, path_name(unused), NULL);
}
