#include "subject.h"

#include "compile/jobs.h"
#include "compile/link.h"
#include "compile/macros.h"
#include "compile/unseen.h"
#include "report/remarks.h"
#include "revisions/diff.h"
#include "revisions/open.h"
#include "sources/kinds.h"
#include "sources/select.h"
#include "sources/unit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/acceptances.h"
#include "triage/waivers.h"

static bool open_revisions(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) absent = strings_new();
  if (!revisions_open(subject->options, subject->workspace, subject->revisions, absent, error))
    return false;
  FOR_EACH (const char *, path, absent)
    gap_add(subject->gaps, path,
            "the submodule %s changed but is not checked out; run: git submodule update --init",
            path);
  if (!options_are_single(subject->options))
    progress_step("comparing %s with %s", subject->revisions[NEW]->label,
                  subject->revisions[OLD]->label);
  return true;
}

static void add_if_changed(Subject *subject, const char *path) {
  if (!g_path_is_absolute(path) && revisions_differ(subject->revisions, path))
    strings_add(subject->changed_files, path);
}

static void find_changed_files(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (const char *, path, subject->revisions[side]->files)
      if (is_source(path) || is_header(path) || is_other_language(path) || is_template(path))
        add_if_changed(subject, path);
  strings_sort_unique(subject->changed_files);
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

/* Whatever the compiler read is code, under any name. */
static bool diff_what_was_compiled(Subject *subject, GError **error) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GHashTable) read_before = units_dependencies(subject->units[OLD]);
  string_set_merge(read, read_before);
  g_autoptr(GHashTable) read_by_harness = units_dependencies(subject->harness[NEW]);
  string_set_merge(read, read_by_harness);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  FOR_EACH (const char *, path, paths) {
    if (!g_path_is_absolute(path) && revisions_differ(subject->revisions, path) &&
        !diff_file(subject->revisions, path, subject->hunks, subject->diff, error))
      return false;
  }
  return true;
}

static bool build_single(Subject *subject, GError **error) {
  return select_units(subject, error) && compile_selected_units(subject, error) &&
         link_worker(subject, error);
}

/* Only the first analysis tells which macros need them. */
static bool add_macro_wrappers(Subject *subject, GError **error) {
  if (!wrap_unseen_macros(subject, error))
    return false;
  if (g_hash_table_size(subject->wrapped) == 0)
    return true;
  g_clear_pointer(&subject->analysis, json_decref);
  g_clear_pointer(&subject->worker, g_free);
  return compile_selected_units(subject, error) && link_worker(subject, error);
}

static bool build_both(Subject *subject, GError **error) {
  if (!select_units(subject, error) || !compile_selected_units(subject, error) ||
      !diff_what_was_compiled(subject, error) || !link_worker(subject, error))
    return false;
  subject->has_chosen_targets |= json_is_false(json_object_get(subject->analysis, "automatic"));
  waivers_find_marks(subject);
  return add_macro_wrappers(subject, error) && find_unseen_changes(subject, error);
}

static bool look_around(Subject *subject, GError **error) {
  if (!open_revisions(subject, error) || !read_fixes(subject, error))
    return false;
  for (Side side = OLD; side < SIDE_COUNT; side++)
    subject->indexes[side] =
        index_new(subject->revisions[side], subject->units[side], subject->harness[side]);
  subject->acceptances = acceptances_in_force(subject->workspace->project, subject->revisions,
                                              subject->waivers, error);
  if (!subject->acceptances)
    return false;
  if (options_are_single(subject->options))
    return find_files_to_fuzz(subject, error);
  find_changed_files(subject);
  return true;
}

Subject *subject_open(const Options *options, const Workspace *workspace, GError **error) {
  g_autoptr(Subject) subject = g_new(Subject, 1);
  *subject = (Subject){.options = options,
                       .workspace = workspace,
                       .start_time = g_get_real_time(),
                       .changed_files = strings_new(),
                       .units = {units_new(), units_new()},
                       .harness = {units_new(), units_new()},
                       .link_flags = strings_new(),
                       .hunks = hunks_new(),
                       .harness_hunks = hunks_new(),
                       .wrapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .diff = json_array(),
                       .has_chosen_targets = options->functions != NULL,
                       .gaps = json_array(),
                       .notes = json_array(),
                       .waivers = json_array(),
                       .fixes = json_array()};
  return look_around(subject, error) ? g_steal_pointer(&subject) : NULL;
}

Subject *subject_build(const Options *options, const Workspace *workspace, GError **error) {
  g_autoptr(Subject) subject = subject_open(options, workspace, error);
  bool is_built =
      subject && (options_are_single(options) ? build_single : build_both)(subject, error);
  return is_built ? g_steal_pointer(&subject) : NULL;
}

void subject_free(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_clear_pointer(&subject->indexes[side], index_free);
    g_ptr_array_unref(subject->harness[side]);
    g_clear_pointer(&subject->revisions[side], revision_free);
    g_ptr_array_unref(subject->units[side]);
  }
  g_ptr_array_unref(subject->changed_files);
  g_ptr_array_unref(subject->link_flags);
  g_ptr_array_unref(subject->hunks);
  g_hash_table_unref(subject->wrapped);
  g_ptr_array_unref(subject->harness_hunks);
  json_decref(subject->diff);
  json_decref(subject->analysis);
  g_free(subject->worker);
  json_decref(subject->gaps);
  json_decref(subject->notes);
  json_decref(subject->acceptances);
  json_decref(subject->waivers);
  json_decref(subject->fixes);
  g_free(subject);
}
