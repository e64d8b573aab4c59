#include "subject.h"

#include "compile/jobs.h"
#include "compile/link.h"
#include "compile/unseen.h"
#include "report/remarks.h"
#include "revisions/diff.h"
#include "revisions/open.h"
#include "sources/kinds.h"
#include "sources/select.h"
#include "sources/unit.h"
#include "support/strings.h"
#include "support/terminal.h"

static bool open_revisions(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) absent = strings_new();
  if (!revisions_open(subject->options, subject->workspace, subject->revisions, absent, error))
    return false;
  FOR_EACH (const char *, path, absent)
    gap_add(subject->gaps, path,
            "the submodule %s changed but is not checked out; run: git submodule update --init",
            path);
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

/* Whatever the compiler read is code, under any name. */
static bool diff_what_was_compiled(Subject *subject, GError **error) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GHashTable) read_before = units_dependencies(subject->units[OLD]);
  string_set_merge(read, read_before);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  FOR_EACH (const char *, path, paths) {
    if (g_path_is_absolute(path))
      continue;

    if (revisions_differ(subject->revisions, path) &&
        !diff_file(subject->revisions, path, subject->hunks, subject->diff, error))
      return false;
  }
  return true;
}

static bool prepare(Subject *subject, GError **error) {
  if (!open_revisions(subject, error))
    return false;
  find_changed_files(subject);
  if (!select_units(subject, error) || !compile_selected_units(subject, error) ||
      !diff_what_was_compiled(subject, error) || !link_worker(subject, error))
    return false;
  subject->has_chosen_targets |= json_is_false(json_object_get(subject->analysis, "automatic"));
  return find_unseen_changes(subject, error);
}

Subject *subject_build(const Options *options, const Workspace *workspace, GError **error) {
  g_autoptr(Subject) subject = g_new(Subject, 1);
  *subject = (Subject){.options = options,
                       .workspace = workspace,
                       .start_time = g_get_real_time(),
                       .changed_files = strings_new(),
                       .units = {units_new(), units_new()},
                       .link_flags = strings_new(),
                       .hunks = hunks_new(),
                       .diff = json_array(),
                       .has_chosen_targets = options->functions != NULL,
                       .gaps = json_array(),
                       .notes = json_array()};
  return prepare(subject, error) ? g_steal_pointer(&subject) : NULL;
}

void subject_free(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_clear_pointer(&subject->revisions[side], revision_free);
    g_ptr_array_unref(subject->units[side]);
  }
  g_ptr_array_unref(subject->changed_files);
  g_ptr_array_unref(subject->link_flags);
  g_ptr_array_unref(subject->hunks);
  json_decref(subject->diff);
  json_decref(subject->analysis);
  g_free(subject->worker);
  json_decref(subject->gaps);
  json_decref(subject->notes);
  g_free(subject);
}
