#include "compile/strays.h"

#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

typedef struct {
  const char *name; /* as the #include spells it */
  const char *read;
  char *own; /* the side's header, or the template of it */
  bool is_template;
} Stray;

static bool is_spelt(const char *path, const char *name) {
  size_t before = strlen(path) - strlen(name);
  return g_str_has_suffix(path, name) && (before == 0 || path[before - 1] == '/');
}

/* Whether a compiled source defines something that the header declares. If none does, the header
 * may be an unused bundled copy of another library, and the system's is the right one. */
static bool belongs_to_compiled_code(const Subject *subject, Side side, const char *header) {
  Revision *revision = subject->revisions[side];
  g_autoptr(GPtrArray) declared =
      string_set_sorted(revision_outline(revision, header)->declarations);
  FOR_EACH (const Unit *, unit, subject->units[side])
    FOR_EACH (const char *, name, declared)
      if (g_hash_table_contains(revision_outline(revision, unit->path)->exports, name))
        return true;
  return false;
}

/* The file that the unit read for `#include name`, unless that is the side's own. A generated file
 * is not its own if one build serves both sides: it may be a copy from before the patch. */
static const char *find_foreign(const Subject *subject, Side side, const Unit *unit,
                                const char *name) {
  const char *foreign = NULL;
  FOR_EACH (const char *, path, unit->dependencies) {
    if (!is_spelt(path, name))
      continue;
    if (revision_lists(subject->revisions[side], path) ||
        (!g_path_is_absolute(path) && sources_are_built_apart(subject->sources)))
      return NULL;
    foreign = foreign ? foreign : path;
  }
  return foreign;
}

static char *find_own(const Subject *subject, Side side, const char *name, const char *read) {
  FOR_EACH (const char *, path, revision_namesakes(subject->revisions[side], name))
    if (is_spelt(path, name) && !g_str_equal(path, read) && !is_auxiliary(path) &&
        (strings_contain(subject->changed_files, path) ||
         (g_path_is_absolute(read) && belongs_to_compiled_code(subject, side, path))))
      return g_strdup(path);
  return NULL;
}

static char *find_template(Revision *revision, const char *name) {
  for (const char *const *suffix =
           WORDS(".in", ".cmake", ".cmakein", ".cmake.in", ".meson", ".prebuilt");
       *suffix; suffix++) {
    g_autofree char *template = g_strconcat(name, *suffix, NULL);
    const GPtrArray *found = revision_namesakes(revision, template);
    if (found->len > 0)
      return g_strdup(found->pdata[0]);
  }
  return NULL;
}

static bool look_at_include(const Subject *subject, Side side, const Unit *unit, const char *name,
                            Stray *stray) {
  Revision *revision = subject->revisions[side];
  g_autofree char *template = find_template(revision, name);
  if (is_standard_header(name) || (!template && revision_namesakes(revision, name)->len == 0))
    return false;
  const char *read = find_foreign(subject, side, unit, name);
  *stray = (Stray){name, read, read ? find_own(subject, side, name, read) : NULL, false};
  if (read && !stray->own && g_path_is_absolute(read))
    *stray = (Stray){name, read, g_steal_pointer(&template), true};
  return stray->own != NULL;
}

static bool find_stray(const Subject *subject, Side side, const Unit *unit, Stray *stray) {
  FOR_EACH (const char *, path, unit->dependencies)
    if (!g_path_is_absolute(path) || g_str_equal(path, unit->path))
      FOR_EACH (const char *, include, revision_outline(subject->revisions[side], path)->includes)
        if (look_at_include(subject, side, unit, include + 1, stray))
          return true;
  return false;
}

/* Puts `-I folder` first; false if it has that flag already. Any -isystem or -idirafter for the
 * folder is removed, since clang would then ignore the -I. */
static bool put_first(GPtrArray *flags, const char *folder) {
  for (guint i = flags->len; i-- > 1;) {
    if (!g_str_equal(flags->pdata[i], folder))
      continue;
    if (g_str_equal(flags->pdata[i - 1], "-I"))
      return false;
    if (g_strv_contains(WORDS("-idirafter", "-isystem"), flags->pdata[i - 1]))
      g_ptr_array_remove_range(flags, --i, 2);
  }
  g_ptr_array_insert(flags, 0, g_strdup(folder));
  g_ptr_array_insert(flags, 0, g_strdup("-I"));
  return true;
}

static bool redirect(const Subject *subject, Side side, Unit *unit) {
  Stray stray = {0};
  bool is_found = find_stray(subject, side, unit, &stray);
  g_autofree char *own = stray.own;
  if (!is_found || stray.is_template)
    return false;
  size_t length = strlen(own) - strlen(stray.name);
  g_autofree char *folder = length ? g_strndup(own, length - 1) : g_strdup(".");
  if (!put_first(unit->flags, folder))
    return false;
  unit_forget_result(unit);
  return true;
}

bool strays_redirect(const Subject *subject) {
  bool is_any = false;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (Unit *, unit, subject->units[side])
      is_any |= redirect(subject, side, unit);
    FOR_EACH (Unit *, unit, subject->harness[side])
      is_any |= redirect(subject, side, unit);
    FOR_EACH (Unit *, unit, subject->guest_units[side])
      is_any |= redirect(subject, side, unit);
  }
  return is_any;
}

/* As with `#include "/home/me/project/limits.h"`. */
static const char *changed_file_read_by_full_path(const Subject *subject, const Unit *unit) {
  FOR_EACH (const char *, path, unit->dependencies) {
    g_autofree char *real = g_path_is_absolute(path) ? g_canonicalize_filename(path, NULL) : NULL;
    for (Side side = OLD; real && side < SIDE_COUNT; side++) {
      const char *below = path_below(subject->revisions[side]->origin, real);
      if (below && strings_contain_sorted(subject->differing_files, below))
        return path;
    }
  }
  return NULL;
}

static char *complaint_about(const Subject *subject, Side side, const Unit *unit) {
  Stray stray = {0};
  const char *shared = changed_file_read_by_full_path(subject, unit);
  if (shared)
    return g_strdup_printf("error: it includes %s for both sides, but the patch changes that file. "
                           "Include it by its name within the tree",
                           shared);
  if (!find_stray(subject, side, unit, &stray))
    return NULL;
  g_autofree char *own = stray.own;
  return stray.is_template
             ? g_strdup_printf(
                   "error: no build made %s from %s, and the installed %s cannot stand in",
                   stray.name, own, stray.read)
             : g_strdup_printf("error: it reads %s in place of the project's own %s", stray.read,
                               own);
}

static void refuse_among(const Subject *subject, Side side, const GPtrArray *units) {
  FOR_EACH (Unit *, unit, units) {
    char *complaint = unit->bitcode ? complaint_about(subject, side, unit) : NULL;
    if (complaint) {
      unit_forget_result(unit);
      unit->errors = complaint;
    }
  }
}

void strays_refuse(const Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    refuse_among(subject, side, subject->units[side]);
    refuse_among(subject, side, subject->harness[side]);
    refuse_among(subject, side, subject->guest_units[side]);
  }
}
