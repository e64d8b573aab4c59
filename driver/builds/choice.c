#include "builds/choice.h"

#include "builds/attempt.h"
#include "model/remarks.h"
#include "sources/unit.h"
#include "subject/changes.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

static void choice_free(Choice *choice) {
  g_free(choice->site.folder);
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_clear_pointer(&choice->records[side], record_free);
  g_free(choice);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Choice, choice_free)

static bool is_within(const char *folder, const char *path) {
  return g_str_equal(folder, ".") || path_below(folder, path);
}

/* Whether the build compiled any of the project's sources other than tests and examples. */
static bool works(const Record *record) {
  for (guint i = 0; record && i < record->units->len; i++) {
    const Unit *unit = record->units->pdata[i];
    if (!g_path_is_absolute(unit->path) && !is_auxiliary(unit->path))
      return true;
  }
  return false;
}

/* A build that fails on one side only is a gap: the patch made the difference, and that side's code
 * is unknown. If it fails on both, that is a note. */
static void remark_on_failure(Subject *subject, const Choice *choice) {
  g_autofree char *label = site_label(&choice->site);
  const char *before = choice->records[OLD] ? choice->records[OLD]->failure : NULL;
  const char *after = choice->records[NEW] ? choice->records[NEW]->failure : NULL;
  if (choice->records[OLD] && !before != !after)
    gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, label,
            "the build with %s fails on the %s side: %s", label, side_name(after ? NEW : OLD),
            after ? after : before);
  else if (after && !ITEMS_FIND(Note, subject->notes, name, label))
    note_about(subject->notes, NOTE_BUILD, label, "the build with %s failed: %s", label, after);
  subject->sources->has_failed_build |= before || after;
}

static Choice *try_site(Subject *subject, const Site *site, GError **error) {
  g_autoptr(Choice) choice = g_new(Choice, 1);
  *choice = (Choice){.site = {site->system, g_strdup(site->folder)}};
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    if (!site_is_in(site, subject->revisions[side]))
      continue;
    choice->records[side] =
        attempt_site(site, subject->revisions[side], subject->options, subject->workspace, error);
    if (!choice->records[side])
      return NULL;
  }
  remark_on_failure(subject, choice);
  if (!works(choice->records[OLD]))
    g_clear_pointer(&choice->records[OLD], record_free);
  return g_steal_pointer(&choice);
}

/* Whether this build misses the edit to `path`. An unread script is not missed if it sets no flags
 * and another changed script is read, as when a version changes in CMakeLists.txt and configure.ac.
 * Nor is an unread template, if one that is read has the same edit. */
static bool is_overlooked(const Subject *subject, const Record *record, const char *path,
                          bool reads_a_script) {
  if (g_hash_table_contains(record->inputs, path))
    return g_strcmp0(g_hash_table_lookup(record->links, path), "") == 0;
  if (is_build_script(path))
    return !reads_a_script || changes_may_set_flags(subject, path);
  return is_template(path) && !changes_are_repeated_in(subject, path, record->inputs);
}

/* What of the patch this build does not show: changed scripts and templates that it does not read,
 * changed files that it removes, and all of the old side if that has no such build. */
static unsigned count_blind_spots(const Subject *subject, const Choice *choice) {
  const Record *record = choice->records[NEW];
  unsigned count = !choice->records[OLD] && !options_are_single(subject->options);
  bool reads_a_script = false;
  FOR_EACH (const char *, path, subject->differing_files)
    reads_a_script |= is_build_script(path) && g_hash_table_contains(record->inputs, path);
  FOR_EACH (const char *, path, subject->differing_files)
    count += is_within(choice->site.folder, path) && !is_auxiliary(path) &&
             revision_lists(subject->revisions[NEW], path) &&
             revision_lists(subject->revisions[OLD], path) &&
             is_overlooked(subject, record, path, reads_a_script);
  return count;
}

static Choice *find_around(const GPtrArray *choices, const char *folder) {
  FOR_EACH (Choice *, choice, choices)
    if (is_within(choice->site.folder, folder))
      return choice;
  return NULL;
}

/* Once a build works, another is tried only in the same folder, and only if the first misses some
 * of the patch. */
static bool is_worth_trying(const Subject *subject, const Choice *chosen, const Site *site) {
  return !chosen || (g_str_equal(chosen->site.folder, site->folder) &&
                     !site->system->is_last_resort && count_blind_spots(subject, chosen) > 0);
}

static void note_unconfined(Subject *subject, const Site *site) {
  g_autofree char *label = site_label(site);
  g_autofree char *line = site_command_line(site);
  g_autofree char *quoted = shell_word(line);
  subject->sources->has_failed_build = true;
  note_add(subject->notes, NOTE_BUILD,
           "the build with %s was not run, since this kernel cannot confine it. If you trust the "
           "patch, add: --build %s",
           label, quoted);
}

GPtrArray *choices_make(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func((GDestroyNotify)choice_free);
  g_autoptr(GPtrArray) sites = sites_find(
      subject->revisions[NEW],
      options_are_single(subject->options) ? subject->changed_files : subject->differing_files);
  if (sites->len > 0 && confinement_obstacle()) {
    note_unconfined(subject, sites->pdata[0]);
    return g_steal_pointer(&choices);
  }
  FOR_EACH (const Site *, site, sites) {
    Choice *chosen = find_around(choices, site->folder);
    g_autoptr(GPtrArray) objects = site_objects(site, subject->revisions[NEW]);
    if (!is_worth_trying(subject, chosen, site) ||
        (site->system->names_objects && objects->len == 0))
      continue;
    g_autoptr(Choice) choice = try_site(subject, site, error);
    if (!choice)
      return NULL;
    if (!works(choice->records[NEW]) ||
        (chosen && count_blind_spots(subject, choice) >= count_blind_spots(subject, chosen)))
      continue;
    g_ptr_array_remove(choices, chosen);
    g_ptr_array_add(choices, g_steal_pointer(&choice));
  }
  if (choices->len == 0 && sites->len > 0 && !subject->sources->has_failed_build)
    note_add(subject->notes, NOTE_BUILD,
             "the project's build compiled none of its sources, so their flags were guessed; "
             "--build can name a target that does");
  return g_steal_pointer(&choices);
}
