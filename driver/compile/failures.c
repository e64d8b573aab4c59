#include "compile/failures.h"

#include "report/remarks.h"
#include "sources/candidates.h"
#include "sources/includes.h"
#include "sources/kinds.h"
#include "sources/select.h"
#include "support/error.h"
#include "support/strings.h"

#include <string.h>

static bool fail_with_errors(const Subject *subject, Side side, const Unit *unit, GError **error) {
  if (options_are_single(subject->options))
    return FAIL(
        error,
        "%s does not compile:\n%s\nIf it needs flags, give them after --, or use -p or --build.",
        unit->path, unit->errors);
  const Unit *other = units_find(subject->units[!side], unit->path);
  bool may_lack_flags = other && other->errors && !sources_come_from_build(subject->options);
  return FAIL(error, "the %s side, %s, does not compile: %s\n%s%s", side_name(side),
              subject->revisions[side]->label, unit->path, unit->errors,
              may_lack_flags ? "\nNeither does the other side. If it needs flags, give them after "
                               "--, or use -p or --build."
                             : "");
}

static bool is_indispensable(const Subject *subject, Side side, const Unit *unit) {
  if (subject->options->files)
    return true;
  if (is_auxiliary(unit->path) || options_are_single(subject->options))
    return defines_named_target(subject, side, unit->path);
  const Unit *other = units_find(subject->units[!side], unit->path);
  bool is_deleted = !revision_has(subject->revisions[NEW], unit->path);
  return (other && other->bitcode) || defines_named_target(subject, side, unit->path) ||
         (is_source(unit->path) && !is_deleted &&
          strings_contain(subject->changed_files, unit->path));
}

bool refuse_needed_failures(const Subject *subject, GError **error) {
  for (Side side = SIDE_COUNT; side-- > OLD;)
    FOR_EACH (const Unit *, unit, subject->units[side])
      if (unit->errors && is_indispensable(subject, side, unit))
        return fail_with_errors(subject, side, unit, error);
  return true;
}

static char *first_error(const char *errors) {
  g_auto(GStrv) lines = g_strsplit(errors, "\n", -1);
  for (char **line = lines; *line; line++)
    if (strstr(*line, "error: "))
      return g_strdup(*line);
  return g_strdup(errors);
}

static bool reads_a_change(const Subject *subject, Side side, const Unit *unit) {
  g_autoptr(GHashTable) reached = includes_reached(subject->revisions[side], unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  FOR_EACH (const char *, path, paths)
    if (revisions_differ(subject->revisions, path))
      return true;
  return false;
}

static void remark_on(Subject *subject, Side side, const Unit *unit) {
  g_autofree char *why = first_error(unit->errors);
  bool is_irrelevant = subject->options->functions && is_auxiliary(unit->path);
  if (options_are_single(subject->options))
    gap_add(subject->gaps, unit->path, "%s does not compile: %s", unit->path, why);
  else if (!is_irrelevant && reads_a_change(subject, side, unit))
    gap_add(subject->gaps, unit->path,
            "%s holds or includes a change, but does not compile on the %s side: %s", unit->path,
            side_name(side), why);
  else
    note_add(subject->notes, "skipped", "%s was left out, since it does not compile: %s",
             unit->path, why);
}

static bool has_bitcode(const GPtrArray *units) {
  FOR_EACH (const Unit *, unit, units)
    if (unit->bitcode)
      return true;
  return false;
}

bool leave_out_failures(Subject *subject, GError **error) {
  if (subject->units[NEW]->len > 0 && !has_bitcode(subject->units[NEW]))
    return fail_with_errors(subject, NEW, subject->units[NEW]->pdata[0], error);
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    for (guint i = 0; i < subject->units[side]->len;) {
      const Unit *unit = subject->units[side]->pdata[i];
      if (unit->bitcode) {
        i++;
        continue;
      }
      remark_on(subject, side, unit);
      g_ptr_array_remove(subject->units[!side], units_find(subject->units[!side], unit->path));
      g_ptr_array_remove_index(subject->units[side], i);
    }
  }
  return true;
}
