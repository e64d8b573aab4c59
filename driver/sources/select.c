#include "sources/select.h"

#include "sources/candidates.h"
#include "sources/flags.h"
#include "sources/harness.h"
#include "sources/includes.h"
#include "sources/kinds.h"
#include "support/strings.h"

static const Outline *outline_of(const Subject *subject, Side side, const char *path) {
  return revision_outline(subject->revisions[side], path);
}

static bool is_entry_point(const char *name) {
  return g_str_equal(name, "main") || g_str_equal(name, "LLVMFuzzerTestOneInput");
}

bool is_program(const Outline *outline) {
  return g_hash_table_contains(outline->exports, "main") ||
         g_hash_table_contains(outline->exports, "LLVMFuzzerTestOneInput");
}

bool defines_named_target(const Subject *subject, Side side, const char *path) {
  for (char **name = subject->options->functions; name && *name; name++)
    if (g_hash_table_contains(outline_of(subject, side, path)->definitions, *name))
      return true;
  return false;
}

/* The sources that other sources include are compiled as part of those. A test that includes a
 * file to get at its statics does not count. */
static GHashTable *find_included(const Subject *subject, Side side, const GPtrArray *candidates) {
  GHashTable *included = string_set_new();
  if (sources_come_from_build(subject->options))
    return included;
  FOR_EACH (const Unit *, unit, candidates) {
    g_autoptr(GHashTable) reached = includes_reached(subject->revisions[side], unit);
    g_autoptr(GPtrArray) paths = string_set_sorted(reached);
    FOR_EACH (const char *, path, paths)
      if (!g_str_equal(path, unit->path) && (!is_auxiliary(unit->path) || is_auxiliary(path)))
        string_set_add(included, path);
  }
  return included;
}

typedef struct {
  Subject *subject;
  Side side;
  GHashTable *chosen;   /* paths, for both sides */
  GHashTable *used;     /* names in the chosen sources */
  GHashTable *declared; /* in them and their headers; a test's own malloc is not what they need */
  GHashTable *defined;
} Choice;

static void choose(const Choice *choice, const Unit *unit) {
  string_set_add(choice->chosen, unit->path);
  g_autoptr(GHashTable) reached = includes_reached(choice->subject->revisions[choice->side], unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  FOR_EACH (const char *, path, paths) {
    const Outline *outline = outline_of(choice->subject, choice->side, path);
    if (!is_header(path))
      string_set_merge(choice->used, outline->words);
    string_set_merge(choice->declared, outline->declarations);
    string_set_merge(choice->defined, outline->definitions);
  }
}

static bool is_wanted_for_itself(const Choice *choice, const Unit *unit) {
  const Subject *subject = choice->subject;
  const Outline *outline = outline_of(subject, choice->side, unit->path);
  if (subject->options->files || outline->has_mark ||
      (!is_auxiliary(unit->path) && !is_program(outline)))
    return true;
  if (options_are_single(subject->options))
    return strings_contain(subject->changed_files, unit->path);
  g_autoptr(GHashTable) reached = includes_reached(subject->revisions[choice->side], unit);
  FOR_EACH (const char *, path, subject->changed_files)
    if (is_source(path) && g_hash_table_contains(reached, path) &&
        (!is_auxiliary(unit->path) || is_auxiliary(path) || g_str_equal(path, unit->path)))
      return true;
  return false;
}

static bool is_needed(const Choice *choice, const Unit *unit) {
  const Outline *outline = outline_of(choice->subject, choice->side, unit->path);
  for (char **name = choice->subject->options->functions; name && *name; name++)
    if (g_hash_table_contains(outline->definitions, *name) &&
        !g_hash_table_contains(choice->defined, *name))
      return true;
  g_autoptr(GPtrArray) exports = string_set_sorted(outline->exports);
  FOR_EACH (const char *, name, exports)
    if (!is_entry_point(name) && g_hash_table_contains(choice->used, name) &&
        g_hash_table_contains(choice->declared, name) &&
        !g_hash_table_contains(choice->defined, name))
      return true;
  return false;
}

static void choose_on_side(Subject *subject, Side side, const GPtrArray *candidates,
                           GHashTable *chosen) {
  g_autoptr(GHashTable) used = string_set_new();
  g_autoptr(GHashTable) declared = string_set_new();
  g_autoptr(GHashTable) defined = string_set_new();
  Choice choice = {subject, side, chosen, used, declared, defined};
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  FOR_EACH (const Unit *, unit, subject->harness[side])
    choose(&choice, unit);
  FOR_EACH (Unit *, unit, candidates) {
    if (is_wanted_for_itself(&choice, unit))
      choose(&choice, unit);
    else
      g_ptr_array_add(others, unit);
  }
  for (guint i = 0; i < others->len;) {
    if (is_needed(&choice, others->pdata[i])) {
      choose(&choice, g_ptr_array_remove_index(others, i));
      i = 0; /* it may need one that was passed over */
    } else {
      i++;
    }
  }
}

static void drop_included(const Subject *subject, Side side, GPtrArray *candidates) {
  g_autoptr(GHashTable) included = find_included(subject, side, candidates);
  for (guint i = candidates->len; i-- > 0;) {
    const Unit *unit = candidates->pdata[i];
    if (g_hash_table_contains(included, unit->path))
      g_ptr_array_remove_index(candidates, i);
  }
}

/* A single-header library holds its code back until such a macro is defined. */
static void ask_for_implementation(const Outline *outline, GPtrArray *flags) {
  g_autoptr(GPtrArray) words = string_set_sorted(outline->words);
  FOR_EACH (const char *, word, words)
    if (g_str_has_suffix(word, "_IMPLEMENTATION") && !g_hash_table_contains(outline->macros, word))
      strings_add_printf(flags, "-D%s=", word);
}

static void add_unit(Subject *subject, Side side, const char *path, const GPtrArray *flags) {
  Unit *unit = units_add(subject->units[side], path, flags);
  if (is_header(path))
    ask_for_implementation(outline_of(subject, side, path), unit->flags);
  if (is_header(path) || !sources_come_from_build(subject->options))
    includes_guess_folders(subject->revisions[side], unit);
}

bool select_units(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) user_flags = strings_new();
  g_autoptr(GPtrArray) old_candidates = units_new();
  g_autoptr(GPtrArray) new_candidates = units_new();
  GPtrArray *const candidates[] = {[OLD] = old_candidates, [NEW] = new_candidates};
  flags_from_user(subject->options->cflags, subject->revisions, user_flags, subject->link_flags);
  if (!find_candidates(subject, user_flags, candidates, error) ||
      !harness_select(subject, user_flags, candidates, error))
    return false;
  g_autoptr(GHashTable) chosen = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    drop_included(subject, side, candidates[side]);
    choose_on_side(subject, side, candidates[side], chosen);
  }
  /* The library goes first, so that its definitions win over a test's stand-ins. */
  for (int auxiliary = 0; auxiliary <= 1; auxiliary++)
    for (Side side = OLD; side < SIDE_COUNT; side++)
      FOR_EACH (const Unit *, unit, candidates[side])
        if (g_hash_table_contains(chosen, unit->path) && is_auxiliary(unit->path) == auxiliary)
          add_unit(subject, side, unit->path, unit->flags);
  return true;
}

static bool header_matters(const Subject *subject, Side side, const char *path) {
  if (options_are_single(subject->options))
    return strings_contain(subject->changed_files, path) &&
           g_hash_table_size(outline_of(subject, side, path)->definitions) > 0;
  if (strings_contain(subject->changed_files, path))
    return true;
  if (is_auxiliary(path))
    return false;
  if (defines_named_target(subject, side, path) || outline_of(subject, NEW, path)->has_mark)
    return true;
  /* Its inline functions may use a macro or a function that changed elsewhere. */
  if (g_hash_table_size(outline_of(subject, side, path)->definitions) == 0)
    return false;
  g_autoptr(GPtrArray) alone = units_new();
  g_autoptr(GHashTable) reached =
      includes_reached(subject->revisions[side], units_add(alone, path, NULL));
  FOR_EACH (const char *, changed, subject->changed_files)
    if (g_hash_table_contains(reached, changed))
      return true;
  return false;
}

static GPtrArray *flags_for_header(const Subject *subject, Side side, const char *path) {
  GPtrArray *flags = strings_new();
  const Unit *nearest = units_nearest(subject->units[side], path);
  g_autoptr(GPtrArray) link_flags = strings_new();
  if (nearest && sources_come_from_build(subject->options) && is_cxx(nearest->path) == is_cxx(path))
    strings_extend(flags, nearest->flags);
  else
    flags_from_user(subject->options->cflags, subject->revisions, flags, link_flags);
  return flags;
}

void select_lone_headers(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT && !subject->options->files; side++) {
    g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
    g_autoptr(GPtrArray) headers = units_new();
    FOR_EACH (const char *, path, subject->revisions[side]->files) {
      if (is_header(path) && !g_hash_table_contains(read, path) &&
          header_matters(subject, side, path)) {
        g_autoptr(GPtrArray) flags = flags_for_header(subject, side, path);
        units_add(headers, path, flags);
      }
    }
    drop_included(subject, side, headers);
    FOR_EACH (const Unit *, header, headers)
      add_unit(subject, side, header->path, header->flags);
  }
}
