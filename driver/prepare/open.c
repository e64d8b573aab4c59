#include "prepare/open.h"

#include "model/remarks.h"
#include "revisions/defaults.h"
#include "revisions/open.h"
#include "subject/changes.h"
#include "subject/select.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "syntax/kinds.h"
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
    FixInput *fix = items_add_new(subject->fixes, &fix_input_type);
    text_set(&fix->file, *path);
    text_set(&fix->input, input);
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

Subject *subject_open(const Options *options, const Workspace *workspace, GError **error) {
  g_autoptr(Subject) subject = subject_new(options, workspace);
  if (!look_around(subject, error))
    return NULL;
  subject_make_indexes(subject);
  return g_steal_pointer(&subject);
}
