#include "prepare/prepare.h"

#include "builds/discover.h"
#include "compile/adapters.h"
#include "compile/jobs.h"
#include "compile/link.h"
#include "compile/macros.h"
#include "compile/refused.h"
#include "compile/unseen.h"
#include "configurations/further.h"
#include "configurations/widths.h"
#include "model/remarks.h"
#include "prepare/open.h"
#include "revisions/diff.h"
#include "revisions/open.h"
#include "subject/changes.h"
#include "subject/guests.h"
#include "subject/select.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "triage/waivers.h"

static bool find_sources(Subject *subject, GError **error) {
  const Options *options = subject->options;
  if (confinement_obstacle())
    note_add(subject->notes, NOTE_UNCONFINED,
             "the kernel did not confine this check, since %s. Only the models of libc kept the "
             "code under test from the machine",
             confinement_obstacle());
  if (!builds_discover(subject, error))
    return false;
  if (subject->sources->origin == FROM_TREE)
    return revisions_borrow_ignored_headers(subject->revisions, error);
  if (!options_are_single(options))
    changes_add_generated(subject);
  g_autoptr(GPtrArray) refused = drop_refused_flags(subject, subject->sources->entries, error);
  if (refused)
    note_refused_flags(subject, refused);
  return refused != NULL;
}

/* Diffs every changed file of the tree that the compiler read, whatever its suffix. */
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

/* Adds wrappers for macros and adapters for C++, and links again. Only the first link's analysis
 * tells which are needed. */
static bool add_wrappers(Subject *subject, GError **error) {
  if (!wrap_unseen_macros(subject, error) || !adapters_add(subject, error))
    return false;
  if (g_hash_table_size(subject->wrapped) == 0)
    return true;
  g_clear_pointer(&subject->analysis, item_free);
  g_clear_pointer(&subject->worker, g_free);
  return compile_added_units(subject, error) && link_worker(subject, error);
}

/* Guests (subject/guests.h) are optional: if they fail to compile or link, the worker is linked
 * without them. */
static bool link_with_guests(Subject *subject, GError **error) {
  if (!guests_select(subject, error))
    return false;
  if (subject->guests->len == 0)
    return link_worker(subject, error);
  g_autoptr(GError) failure = NULL;
  if (compile_added_units(subject, &failure)) {
    guests_drop_broken(subject);
    if (link_worker(subject, &failure))
      return true;
  }
  if (interrupt_count() > 0)
    return FAIL(error, "interrupted");
  note_add(subject->notes, NOTE_SKIPPED, "the project's tests and harnesses were not run: %s",
           failure->message);
  g_ptr_array_set_size(subject->guests, 0);
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_ptr_array_set_size(subject->guest_units[side], 0);
  g_clear_pointer(&subject->analysis, item_free);
  return link_worker(subject, error);
}

static bool join_sides(Subject *subject, GError **error) {
  if (!diff_what_was_compiled(subject, error) || !link_with_guests(subject, error))
    return false;
  subject->has_chosen_targets |= subject->analysis->automatic == NO;
  waivers_find_marks(subject);
  return add_wrappers(subject, error) && widths_find_gaps(subject, error);
}

static Subject *build_further(Subject *first, Configuration *configuration, GError **error) {
  progress_step("also building with %s", configuration->name);
  Subject *subject = subject_add_further(first, configuration, error);
  return subject && compile_added_units(subject, error) && join_sides(subject, error) ? subject
                                                                                      : NULL;
}

static bool build_both(Subject *subject, GError **error) {
  if (!join_sides(subject, error) || !further_configurations_add(subject, build_further, error))
    return false;
  find_unseen_changes(subject);
  return true;
}

static Subject *build(const Options *options, const Workspace *workspace,
                      bool (*finish)(Subject *, GError **), GError **error) {
  g_autoptr(Subject) subject = subject_open(options, workspace, error);
  bool is_built = subject && find_sources(subject, error) && select_units(subject, error) &&
                  compile_selected_units(subject, error) && finish(subject, error);
  return is_built ? g_steal_pointer(&subject) : NULL;
}

Subject *subject_build(const Options *options, const Workspace *workspace, GError **error) {
  return build(options, workspace, options_are_single(options) ? link_worker : build_both, error);
}

Subject *subject_build_first(const Options *options, const Workspace *workspace, GError **error) {
  return build(options, workspace, join_sides, error);
}
