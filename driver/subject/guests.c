#include "subject/guests.h"

#include "model/remarks.h"
#include "revisions/diff.h"
#include "revisions/tree.h"
#include "sources/includes.h"
#include "subject/select.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

/* Compiling takes about a second for each 50 KiB. */
enum { MOST_GUESTS = 16, MOST_OF_ONE_KIND = 10, MOST_BYTES = 1 << 20 };

typedef enum { TOOL, TEST, EXAMPLE, HARNESS, ROLE_COUNT } Role;

/* A program that may become a guest. */
typedef struct {
  const Unit *unit;
  Role role;
  GPtrArray *units;  /* its own source, then the helpers that it links with */
  GHashTable *files; /* those sources, and the files they include that the library does not read */
  size_t bytes;
  unsigned hunks; /* that it may reach */
  bool is_changed;
} Hopeful;

typedef struct {
  Subject *subject;
  Revision *revision;
  GHashTable *library_files;
  GHashTable *library_names;
  GPtrArray *helpers; /* spares that are no programs */
  Index *index;
} Survey;

static void hopeful_free(void *data) {
  Hopeful *hopeful = data;
  g_ptr_array_unref(hopeful->units);
  g_hash_table_unref(hopeful->files);
  g_free(hopeful);
}

bool guests_are_welcome(const Subject *subject) {
  const Options *options = subject->options;
  return !options->harness && !options->functions && !options_are_single(options) &&
         options->syntax->use != FOR_EXPORT;
}

static bool exports(const Survey *survey, const Hopeful *hopeful, const char *name) {
  g_autoptr(GPtrArray) paths = string_set_sorted(hopeful->files);
  FOR_EACH (const char *, path, paths)
    if (g_hash_table_contains(revision_outline(survey->revision, path)->exports, name))
      return true;
  return false;
}

static void add_unit(const Survey *survey, Hopeful *hopeful, const Unit *unit) {
  g_autoptr(GHashTable) reached = includes_reached(survey->revision, unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  g_ptr_array_add(hopeful->units, (Unit *)unit);
  FOR_EACH (const char *, path, paths) {
    const bool is_own = !g_hash_table_contains(survey->library_files, path);
    if (is_source(path) || (is_own && !g_hash_table_contains(hopeful->files, path)))
      hopeful->bytes += revision_size(survey->revision, path);
    if (is_own && !g_path_is_absolute(path))
      string_set_add(hopeful->files, path);
  }
}

static GHashTable *words_of(const Survey *survey, const Hopeful *hopeful) {
  GHashTable *words = string_set_new();
  g_autoptr(GPtrArray) paths = string_set_sorted(hopeful->files);
  FOR_EACH (const char *, path, paths)
    string_set_merge(words, revision_outline(survey->revision, path)->words);
  return words;
}

static bool is_declared(const Survey *survey, const Hopeful *hopeful, const char *name) {
  g_autoptr(GPtrArray) paths = string_set_sorted(hopeful->files);
  FOR_EACH (const char *, path, paths)
    if (g_hash_table_contains(revision_outline(survey->revision, path)->declarations, name))
      return true;
  return false;
}

static bool supplies(const Survey *survey, const Hopeful *hopeful, GHashTable *words,
                     const Unit *helper) {
  g_autoptr(GPtrArray) names =
      string_set_sorted(revision_outline(survey->revision, helper->path)->exports);
  FOR_EACH (const char *, name, names)
    if (g_hash_table_contains(words, name) && !g_hash_table_contains(survey->library_names, name) &&
        is_declared(survey, hopeful, name) && !exports(survey, hopeful, name))
      return true;
  return false;
}

/* As a linker would, it takes the nearest file that defines something that is still missing. */
static void add_helpers(const Survey *survey, Hopeful *hopeful) {
  for (const Unit *best = hopeful->unit; best;) {
    g_autoptr(GHashTable) words = words_of(survey, hopeful);
    best = NULL;
    FOR_EACH (const Unit *, helper, survey->helpers)
      if (!g_hash_table_contains(hopeful->files, helper->path) &&
          (!best || path_shared_depth(helper->path, hopeful->unit->path) >
                        path_shared_depth(best->path, hopeful->unit->path)) &&
          supplies(survey, hopeful, words, helper))
        best = helper;
    if (best)
      add_unit(survey, hopeful, best);
  }
}

static unsigned count_hunks_reached(const Survey *survey, const Hopeful *hopeful) {
  g_autoptr(Reach) reach = reach_new(survey->index);
  g_autoptr(GHashTable) words = words_of(survey, hopeful);
  g_autoptr(GPtrArray) names = string_set_sorted(words);
  FOR_EACH (const char *, name, names)
    if (!g_str_equal(name, "main"))
      reach_add(reach, name, NULL);
  unsigned count = 0;
  FOR_EACH (const Hunk *, hunk, survey->subject->hunks) {
    bool is_reached = false;
    for (unsigned i = 0; !is_reached && i <= hunk->lines[NEW]->len; i++)
      is_reached = reach_has_line(reach, hunk->path, hunk->first_line[NEW] + i);
    count += is_reached;
  }
  return count;
}

/* ROLE_COUNT if it is not to be run: a benchmark, a file without `main`, or a tool that the build
 * leaves out. */
static Role role_of(const Survey *survey, const Hopeful *hopeful) {
  const Unit *unit = hopeful->unit;
  if (exports(survey, hopeful, "LLVMFuzzerTestOneInput"))
    return HARNESS;
  if (!exports(survey, hopeful, "main") || text_matches("bench|perf|speed", unit->path))
    return ROLE_COUNT;
  if (text_matches("test|(^|/)t/", unit->path))
    return TEST;
  if (is_auxiliary(unit->path) || text_matches("example", unit->path))
    return EXAMPLE;
  return !unit->is_guessed || survey->subject->sources->origin == FROM_TREE ? TOOL : ROLE_COUNT;
}

static Hopeful *look_at(const Survey *survey, const Unit *unit) {
  Hopeful *hopeful = g_new(Hopeful, 1);
  *hopeful = (Hopeful){.unit = unit, .units = g_ptr_array_new(), .files = string_set_new()};
  add_unit(survey, hopeful, unit);
  hopeful->role = role_of(survey, hopeful);
  return hopeful;
}

static void rate(const Survey *survey, Hopeful *hopeful) {
  add_helpers(survey, hopeful);
  hopeful->hunks = count_hunks_reached(survey, hopeful);
  FOR_EACH (const char *, path, survey->subject->differing_files)
    hopeful->is_changed |= g_hash_table_contains(hopeful->files, path);
}

/* Sorts the most promising first. A test that the patch edits is likely to be about the change, and
 * a larger test exercises more. */
static int compare_promise(const void *one, const void *other) {
  const Hopeful *a = *(const Hopeful *const *)one;
  const Hopeful *b = *(const Hopeful *const *)other;
  const long long keys[][2] = {{a->is_changed, b->is_changed},
                               {a->hunks, b->hunks},
                               {a->role != EXAMPLE, b->role != EXAMPLE},
                               {!a->unit->is_guessed, !b->unit->is_guessed},
                               {(long long)a->bytes, (long long)b->bytes}};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] > keys[i][1] ? -1 : 1;
  return strcmp(a->unit->path, b->unit->path);
}

/* Whether to drop `one` because it includes another program, or another includes it. The included
 * one stays if the build compiles it by itself; otherwise its includer does. */
static bool is_duplicate(const GPtrArray *hopefuls, const Hopeful *one) {
  FOR_EACH (const Hopeful *, other, hopefuls)
    if (other != one &&
        ((one->unit->is_guessed && g_hash_table_contains(other->files, one->unit->path)) ||
         (!other->unit->is_guessed && g_hash_table_contains(one->files, other->unit->path))))
      return true;
  return false;
}

static GPtrArray *find_hopefuls(const Survey *survey) {
  const Subject *subject = survey->subject;
  GPtrArray *hopefuls = g_ptr_array_new_with_free_func(hopeful_free);
  FOR_EACH (Unit *, spare, subject->spares[NEW]) {
    if (units_find(subject->units[NEW], spare->path) || g_path_is_absolute(spare->path) ||
        !g_utf8_validate(spare->path, -1, NULL) || options_exclude(subject->options, spare->path))
      continue;
    Hopeful *hopeful = look_at(survey, spare);
    if (hopeful->role != ROLE_COUNT) {
      g_ptr_array_add(hopefuls, hopeful);
      continue;
    }
    if (!exports(survey, hopeful, "main"))
      g_ptr_array_add(survey->helpers, spare);
    hopeful_free(hopeful);
  }
  for (guint i = hopefuls->len; i-- > 0;)
    if (is_duplicate(hopefuls, hopefuls->pdata[i]))
      g_ptr_array_remove_index(hopefuls, i);
  FOR_EACH (Hopeful *, hopeful, hopefuls)
    rate(survey, hopeful);
  g_ptr_array_sort(hopefuls, compare_promise);
  return hopefuls;
}

static void add_guest_unit(Subject *subject, const Unit *spare) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    const Unit *own = units_find(subject->spares[side], spare->path);
    if (!units_find(subject->guest_units[side], spare->path))
      units_add_copy(subject->guest_units[side], own ? own : spare);
  }
}

/* Adds the identifiers that are new in this file, such as the names of added test cases. */
static void add_new_names(const Subject *subject, const char *path, GPtrArray *names) {
  GHashTable *before = revision_outline(subject->revisions[OLD], path)->words;
  g_autoptr(GPtrArray) words =
      string_set_sorted(revision_outline(subject->revisions[NEW], path)->words);
  FOR_EACH (const char *, word, words)
    if (!g_hash_table_contains(before, word))
      strings_add(names, word);
}

static void invite(Subject *subject, const Hopeful *hopeful, GHashTable *files) {
  Guest *guest = guests_add(subject->guests, hopeful->role == TOOL);
  FOR_EACH (const Unit *, unit, hopeful->units) {
    strings_add(guest->paths, unit->path);
    add_guest_unit(subject, unit);
  }
  string_set_merge(files, hopeful->files);
  FOR_EACH (const char *, path, subject->differing_files)
    if (g_hash_table_contains(hopeful->files, path))
      add_new_names(subject, path, guest->new_names);
}

/* Takes the best programs that reach a hunk, up to the limits. Without hunks only flags changed,
 * and any program may be affected. */
static void choose(const Survey *survey, GHashTable *files) {
  Subject *subject = survey->subject;
  g_autoptr(GPtrArray) hopefuls = find_hopefuls(survey);
  unsigned counts[ROLE_COUNT] = {0};
  size_t bytes = 0;
  FOR_EACH (const Hopeful *, hopeful, hopefuls) {
    if ((hopeful->hunks == 0 && subject->hunks->len > 0) || bytes + hopeful->bytes > MOST_BYTES ||
        subject->guests->len == MOST_GUESTS || counts[hopeful->role] == MOST_OF_ONE_KIND)
      continue;
    bytes += hopeful->bytes;
    counts[hopeful->role]++;
    invite(subject, hopeful, files);
  }
}

/* Gives the old side the new text of the guests' files, so that both sides run the same test.
 * Generated files, the library's files and changed code stay as each side has them. */
static bool share_new_text(Subject *subject, GHashTable *files, GError **error) {
  Revision *old = subject->revisions[OLD];
  g_autoptr(GHashTable) compiled = units_dependencies(subject->units[OLD]);
  bool has_put = false;
  FOR_EACH (const char *, path, subject->differing_files) {
    if (!g_hash_table_contains(files, path) || g_hash_table_contains(compiled, path) ||
        strings_contain(subject->changed_files, path) ||
        !revisions_differ(subject->revisions, path))
      continue;
    if (!tree_make_private(old, subject->workspace, error) ||
        !tree_put_file(old, path, revision_text(subject->revisions[NEW], path),
                       revision_size(subject->revisions[NEW], path), error))
      return false;
    strings_add(old->files, path);
    has_put = true;
  }
  strings_sort_unique(old->files);
  if (has_put)
    revision_move(old, old->root);
  return true;
}

static bool has_marks(const Survey *survey) {
  g_autoptr(GPtrArray) paths = string_set_sorted(survey->library_files);
  FOR_EACH (const char *, path, paths)
    if (!g_path_is_absolute(path) && revision_outline(survey->revision, path)->has_mark)
      return true;
  return false;
}

static bool has_equal_sides(const Subject *subject) {
  bool are_equal = subject->units[OLD]->len == subject->units[NEW]->len;
  FOR_EACH (const Unit *, unit, subject->units[NEW]) {
    const Unit *old = units_find(subject->units[OLD], unit->path);
    are_equal &= old && g_strcmp0(old->bitcode, unit->bitcode) == 0;
  }
  return are_equal;
}

bool guests_select(Subject *subject, GError **error) {
  if (!guests_are_welcome(subject) || has_equal_sides(subject))
    return true;
  Revision *revision = subject->revisions[NEW];
  g_autoptr(GHashTable) library_files = units_dependencies(subject->units[NEW]);
  g_autoptr(GHashTable) names = string_set_new();
  g_autoptr(GPtrArray) helpers = g_ptr_array_new();
  g_autoptr(GHashTable) files = string_set_new();
  FOR_EACH (const Unit *, unit, subject->units[NEW])
    if (!is_program(revision_outline(revision, unit->path)))
      string_set_merge(names, revision_outline(revision, unit->path)->exports);
  const Survey survey = {
      subject, revision, library_files,
      names,   helpers,  index_new(revision, subject->units[NEW], subject->harness[NEW])};
  if (!has_marks(&survey))
    choose(&survey, files);
  index_free(survey.index);
  if (!share_new_text(subject, files, error))
    return false;
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (Unit *, unit, subject->guest_units[side])
      if (unit->is_guessed)
        includes_guess_folders(subject->revisions[side], unit);
  return true;
}

static const Unit *broken_unit_of(const Subject *subject, const Guest *guest, Side side) {
  FOR_EACH (const char *, path, guest->paths)
    if (!units_find(subject->guest_units[side], path)->bitcode)
      return units_find(subject->guest_units[side], path);
  return NULL;
}

void guests_drop_broken(Subject *subject) {
  for (guint i = 0; i < subject->guests->len;) {
    const Guest *guest = subject->guests->pdata[i];
    const Unit *on_new_side = broken_unit_of(subject, guest, NEW);
    const Unit *broken = on_new_side ? on_new_side : broken_unit_of(subject, guest, OLD);
    if (!broken) {
      i++;
      continue;
    }
    const char *why = strstr(broken->errors, "error: ");
    why = why ? why : broken->errors;
    const char *path = guest->paths->pdata[0];
    note_about(subject->notes, NOTE_SEARCH, broken->is_guessed ? path : NULL,
               "%s was not run, since %s does not compile%s: %.*s", path,
               broken == on_new_side && guest->paths->len == 1 ? "it" : broken->path,
               on_new_side ? "" : " against the old side", (int)strcspn(why, "\n"), why);
    g_ptr_array_remove_index(subject->guests, i);
  }
}
