#include "subject/select.h"

#include "sources/flags.h"
#include "sources/includes.h"
#include "subject/candidates.h"
#include "subject/changes.h"
#include "subject/connected.h"
#include "subject/guests.h"
#include "subject/harness.h"
#include "support/strings.h"
#include "syntax/kinds.h"

static const Outline *outline_of(const Subject *subject, Side side, const char *path) {
  return revision_outline(subject->revisions[side], path);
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

/* The files that other sources include, and that are thus compiled as part of those. A library file
 * does not count when a test includes it, nor when a program does and the file exports a name. */
static GHashTable *find_included(const Subject *subject, Side side, const GPtrArray *candidates) {
  GHashTable *included = string_set_new();
  FOR_EACH (const Unit *, unit, candidates) {
    g_autoptr(GHashTable) reached = includes_reached(subject->revisions[side], unit);
    g_autoptr(GPtrArray) paths = string_set_sorted(reached);
    bool is_library =
        !is_auxiliary(unit->path) && !is_program(outline_of(subject, side, unit->path));
    FOR_EACH (const char *, path, paths)
      if (!g_str_equal(path, unit->path) &&
          (is_library || is_auxiliary(path) ||
           (!is_auxiliary(unit->path) &&
            g_hash_table_size(outline_of(subject, side, path)->exports) == 0)))
        string_set_add(included, path);
  }
  return included;
}

typedef struct {
  Subject *subject;
  Side side;
  GHashTable *standalone; /* the paths of the candidates */
  GHashTable *chosen;     /* paths, for both sides */
  GHashTable *reached;    /* by their #include lines */
} Choice;

static void choose(const Choice *choice, const Unit *unit) {
  string_set_add(choice->chosen, unit->path);
  g_autoptr(GHashTable) reached = includes_reached(choice->subject->revisions[choice->side], unit);
  string_set_merge(choice->reached, reached);
}

/* Where a build says which sources make the project, the others are no part of its library. */
static bool is_library(const Subject *subject, Side side, const Unit *unit) {
  return !is_auxiliary(unit->path) && !is_program(outline_of(subject, side, unit->path)) &&
         (!unit->is_guessed || subject->sources->origin == FROM_TREE);
}

static bool is_wanted_for_itself(const Choice *choice, const Unit *unit) {
  const Subject *subject = choice->subject;
  if (options_exclude(subject->options, unit->path))
    return false;
  if (subject->options->files || outline_of(subject, choice->side, unit->path)->has_mark ||
      is_library(subject, choice->side, unit))
    return true;
  if (strings_contain_sorted(subject->changed_files, unit->path))
    return !unit->is_guessed || !changes_are_copied(subject, unit->path);
  if (options_are_single(subject->options))
    return false;
  g_autoptr(GHashTable) reached = includes_reached(subject->revisions[choice->side], unit);
  FOR_EACH (const char *, path, subject->changed_files)
    if (is_source(path) && g_hash_table_contains(reached, path) &&
        !g_hash_table_contains(choice->standalone, path) &&
        g_hash_table_size(outline_of(subject, choice->side, path)->exports) == 0 &&
        (!is_auxiliary(unit->path) || is_auxiliary(path)) &&
        (!unit->is_guessed || subject->sources->origin == FROM_TREE))
      return true;
  return false;
}

static bool has_missing_target(const Choice *choice, const Unit *unit) {
  g_autoptr(GPtrArray) paths = string_set_sorted(choice->reached);
  for (char **name = choice->subject->options->functions; name && *name; name++) {
    bool is_missing = g_hash_table_contains(
        outline_of(choice->subject, choice->side, unit->path)->definitions, *name);
    FOR_EACH (const char *, path, paths)
      is_missing =
          is_missing && !g_hash_table_contains(
                            outline_of(choice->subject, choice->side, path)->definitions, *name);
    if (is_missing)
      return true;
  }
  return false;
}

/* Whether this source includes a changed file that no chosen source does. It is then chosen, since
 * a header of an optional part may not compile by itself. */
static bool brings_in_a_change(const Choice *choice, const Unit *unit) {
  const Subject *subject = choice->subject;
  if (is_auxiliary(unit->path) || is_program(outline_of(subject, choice->side, unit->path)) ||
      options_exclude(subject->options, unit->path))
    return false;
  g_autoptr(GHashTable) reached = includes_reached(subject->revisions[choice->side], unit);
  FOR_EACH (const char *, path, subject->changed_files)
    if (g_hash_table_contains(reached, path) && !g_hash_table_contains(choice->reached, path) &&
        !changes_are_copied(subject, path))
      return true;
  return false;
}

static void choose_on_side(Subject *subject, Side side, const GPtrArray *candidates,
                           GHashTable *chosen) {
  g_autoptr(GHashTable) standalone = units_paths(candidates);
  g_autoptr(GHashTable) reached = string_set_new();
  Choice choice = {subject, side, standalone, chosen, reached};
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  FOR_EACH (const Unit *, unit, subject->harness[side])
    choose(&choice, unit);
  FOR_EACH (Unit *, unit, candidates) {
    if (is_wanted_for_itself(&choice, unit))
      choose(&choice, unit);
    else
      g_ptr_array_add(others, unit);
  }
  FOR_EACH (const Unit *, unit, others)
    if (brings_in_a_change(&choice, unit) ||
        (subject->options->functions && has_missing_target(&choice, unit)))
      choose(&choice, unit);
}

/* Returns those that it took out. */
static GPtrArray *take_out_included(const Subject *subject, Side side, GPtrArray *candidates) {
  g_autoptr(GHashTable) included = find_included(subject, side, candidates);
  GPtrArray *taken = units_new();
  for (guint i = 0; i < candidates->len;) {
    const Unit *unit = candidates->pdata[i];
    if (unit->is_guessed && g_hash_table_contains(included, unit->path))
      g_ptr_array_add(taken, g_ptr_array_steal_index(candidates, i));
    else
      i++;
  }
  return taken;
}

static void set_included_aside(Subject *subject, Side side, GPtrArray *candidates) {
  g_autoptr(GPtrArray) taken = take_out_included(subject, side, candidates);
  FOR_EACH (const Unit *, unit, taken) {
    bool matters =
        (is_library(subject, side, unit) && !options_exclude(subject->options, unit->path)) ||
        strings_contain_sorted(subject->changed_files, unit->path);
    units_add_copy(matters ? subject->included[side] : subject->spares[side], unit);
  }
}

/* A single-header library holds its code back until such a macro is defined. */
static void ask_for_implementation(const Outline *outline, GPtrArray *flags) {
  g_autoptr(GPtrArray) words = string_set_sorted(outline->words);
  FOR_EACH (const char *, word, words)
    if (g_str_has_suffix(word, "_IMPLEMENTATION") && !g_hash_table_contains(outline->macros, word))
      strings_add_printf(flags, "-D%s=", word);
}

static void add_unit(Subject *subject, Side side, const Unit *candidate) {
  Unit *unit = units_add_copy(subject->units[side], candidate);
  if (is_header(unit->path))
    ask_for_implementation(outline_of(subject, side, unit->path), unit->flags);
  if (unit->is_guessed)
    includes_guess_folders(subject->revisions[side], unit);
}

/* The library goes first, so that its definitions win over a test's stand-ins. */
static void add_chosen(Subject *subject, Side side, const GPtrArray *candidates, GHashTable *chosen,
                       bool auxiliary) {
  FOR_EACH (const Unit *, unit, candidates) {
    if (is_auxiliary(unit->path) != auxiliary)
      continue;
    if (g_hash_table_contains(chosen, unit->path))
      add_unit(subject, side, unit);
    else
      units_add_copy(subject->spares[side], unit);
  }
}

/* Only for a large library, and a patch to sources alone: connected.h cannot tell from the text who
 * reads a changed header, or what a build makes of other files. */
static bool may_leave_out_unconnected(const Subject *subject, GHashTable *chosen) {
  enum { MOST_TO_TAKE_WHOLE = 32 };
  const Options *options = subject->options;
  FOR_EACH (const char *, path, subject->differing_files)
    if (!is_source(path) && !is_auxiliary(path) && !is_prose(path))
      return false;
  FOR_EACH (const char *, path, subject->revisions[NEW]->generated)
    if (is_code(path) && revisions_differ(subject->revisions, path))
      return false;
  return g_hash_table_size(chosen) > MOST_TO_TAKE_WHOLE && !options->files &&
         guests_are_welcome(subject) && options->syntax->use != FOR_RUN;
}

static void leave_out_unconnected(const Subject *subject, GPtrArray *const candidates[SIDE_COUNT],
                                  GHashTable *chosen) {
  g_autoptr(GHashTable) connected = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    FOR_EACH (Unit *, unit, candidates[side])
      if (g_hash_table_contains(chosen, unit->path))
        g_ptr_array_add(sources, unit);
    connected_find(subject, side, sources, connected);
  }
  g_hash_table_remove_all(chosen);
  string_set_merge(chosen, connected);
}

bool select_units(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) user_flags = strings_new();
  g_autoptr(GPtrArray) old_candidates = units_new();
  g_autoptr(GPtrArray) new_candidates = units_new();
  GPtrArray *const candidates[] = {[OLD] = old_candidates, [NEW] = new_candidates};
  flags_from_user(subject->options->cflags, subject->revisions, user_flags, subject->link_flags);
  subject_trust_flags(subject, user_flags);
  subject_trust_flags(subject, subject->link_flags);
  if (!find_candidates(subject, user_flags, candidates, error) ||
      !harness_select(subject, user_flags, candidates, error))
    return false;
  g_autoptr(GHashTable) chosen = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    set_included_aside(subject, side, candidates[side]);
    choose_on_side(subject, side, candidates[side], chosen);
  }
  if (may_leave_out_unconnected(subject, chosen))
    leave_out_unconnected(subject, candidates, chosen);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    add_chosen(subject, side, candidates[side], chosen, false);
    add_chosen(subject, side, candidates[side], chosen, true);
  }
  return true;
}

static bool header_matters(const Subject *subject, Side side, const char *path) {
  if (options_are_single(subject->options))
    return strings_contain(subject->changed_files, path) &&
           g_hash_table_size(outline_of(subject, side, path)->definitions) > 0;
  if (strings_contain(subject->changed_files, path))
    return true;
  if (is_auxiliary(path) || options_exclude(subject->options, path))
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

/* Whether a .h file is really C++. One that tests __cplusplus is meant for both, and counts as
 * C. */
static bool is_written_in_cxx(const Outline *outline) {
  const Token *tokens = (const Token *)outline->tokens->data;
  bool is_cxx = false;
  for (guint i = 0; i + 2 < outline->tokens->len; i++)
    is_cxx |= (token_is(&tokens[i], "namespace") && token_is(&tokens[i + 2], "{")) ||
              (token_is(&tokens[i], "public") && token_is(&tokens[i + 1], ":")) ||
              (token_is(&tokens[i], "std") && token_is(&tokens[i + 1], ":") &&
               token_is(&tokens[i + 2], ":"));
  return is_cxx && !g_hash_table_contains(outline->words, "__cplusplus");
}

static GPtrArray *flags_for_header(const Subject *subject, Side side, const char *path) {
  GPtrArray *flags = strings_new();
  const Unit *nearest = units_nearest(subject->units[side], path);
  g_autoptr(GPtrArray) link_flags = strings_new();
  const bool is_disguised =
      !is_cxx(path) && is_written_in_cxx(revision_outline(subject->revisions[side], path));
  if (is_disguised)
    strings_add_all(flags, WORDS("-x", "c++"));
  if (nearest && subject->sources->origin != FROM_TREE &&
      unit_is_cxx(nearest) == (is_disguised || is_cxx(path)))
    strings_extend(flags, nearest->flags);
  else
    flags_from_user(subject->options->cflags, subject->revisions, flags, link_flags);
  return flags;
}

/* The files that the units name in an #include, whether or not an #if lets them be read. */
static GHashTable *find_named_files(const Subject *subject, Side side) {
  GHashTable *named = units_dependencies(subject->units[side]);
  FOR_EACH (const Unit *, unit, subject->units[side]) {
    g_autoptr(GHashTable) reached = includes_reached(subject->revisions[side], unit);
    if (unit->bitcode && !options_are_single(subject->options))
      string_set_merge(named, reached);
  }
  return named;
}

void select_lone_headers(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT && !subject->options->files; side++) {
    g_autoptr(GHashTable) named = find_named_files(subject, side);
    g_autoptr(GPtrArray) paths = strings_new();
    strings_extend(paths, subject->revisions[side]->files);
    FOR_EACH (const char *, path, subject->revisions[side]->generated)
      if (strings_contain_sorted(subject->changed_files, path))
        strings_add(paths, path);
    g_autoptr(GPtrArray) headers = units_new();
    FOR_EACH (const char *, path, paths) {
      if (is_header(path) && !g_hash_table_contains(named, path) &&
          header_matters(subject, side, path) && !changes_are_copied(subject, path)) {
        g_autoptr(GPtrArray) flags = flags_for_header(subject, side, path);
        units_add(headers, path, flags)->is_guessed = true;
      }
    }
    g_ptr_array_unref(take_out_included(subject, side, headers));
    FOR_EACH (const Unit *, header, headers)
      add_unit(subject, side, header);
  }
}
