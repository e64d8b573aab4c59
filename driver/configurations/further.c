#include "configurations/further.h"

#include "configurations/assertions.h"
#include "configurations/entries.h"
#include "configurations/solve.h"
#include "model/remarks.h"
#include "support/strings.h"

typedef struct {
  Subject *subject;
  ConfigurationBuilder *build;
  GArray *suspects;
} Planner;

static bool is_known(const Subject *subject, const Configuration *configuration) {
  FOR_EACH (const Subject *, other, subject->further)
    if (g_str_equal(other->configuration->name, configuration->name) &&
        other->configuration->model == configuration->model &&
        other->configuration->forced->len == configuration->forced->len)
      return true;
  return false;
}

static bool add(const Planner *planner, Configuration *given, GError **error) {
  Subject *subject = planner->subject;
  g_autoptr(Configuration) configuration = given;
  if (is_known(subject, configuration))
    return true;
  if (!planner->build || subject->further->len == subject->options->max_configurations) {
    gap_add(subject->gaps, CAUSE_UNREACHED, configuration->name,
            planner->build ? "the patch needs too many configurations, and %s was left out; give "
                             "it after --, in another check"
                           : "some changed lines are compiled only with %s; give that to the build",
            configuration->name);
    return true;
  }
  const Subject *built = planner->build(subject, g_steal_pointer(&configuration), error);
  return built && suspects_clear(built, planner->suspects, error);
}

static bool add_for_entries_and_assertions(const Planner *planner, GError **error) {
  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)configuration_free);
  if (!entries_find_configurations(planner->subject, found, error) ||
      !assertions_find_configuration(planner->subject, found, error))
    return false;
  while (found->len > 0)
    if (!add(planner, g_ptr_array_steal_index(found, 0), error))
      return false;
  return true;
}

/* Each suspect is solved once. If its configuration does not compile, that has a gap of its own. */
bool further_configurations_add(Subject *subject, ConfigurationBuilder *build, GError **error) {
  g_autoptr(GArray) suspects = suspects_find(subject);
  Planner planner = {subject, build, suspects};
  if (!suspects_clear(subject, suspects, error) ||
      (build && !add_for_entries_and_assertions(&planner, error)))
    return false;
  while (suspects->len > 0) {
    Suspect suspect = g_array_index(suspects, Suspect, 0);
    g_array_remove_index(suspects, 0);
    Configuration *found = NULL;
    if (!solve_suspect(subject, &suspect, &found, error) || (found && !add(&planner, found, error)))
      return false;
  }
  return true;
}
