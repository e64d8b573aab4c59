#include "compile/missing.h"

#include "sources/includes.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

/* Names as the text has them: `push` for `queue::push(int)`. */
typedef struct {
  GHashTable *defined;
  GHashTable *used;
  /* The names that the project declares. Only these are sought in spares, so that a test which
   * defines its own malloc is not pulled in. */
  GHashTable *declared;
} Symbols;

static void symbols_clear(Symbols *symbols) {
  g_hash_table_unref(symbols->defined);
  g_hash_table_unref(symbols->used);
  g_hash_table_unref(symbols->declared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Symbols, symbols_clear)

static bool list_names(const Subject *subject, const GPtrArray *files, const char *which,
                       GHashTable *names, GError **error) {
  g_autofree char *nm = installation_find_compiler("llvm-nm", error);
  if (!nm || files->len == 0)
    return nm != NULL;
  g_autoptr(GPtrArray) argv =
      strings_of(WORDS(nm, "--extern-only", "--demangle", "--format=just-symbols", which));
  strings_extend(argv, files);
  g_autoptr(Process) process = process_run(&(Launch){.argv = argv,
                                                     .folder = subject->workspace->cache,
                                                     .confinement = subject->compilers},
                                           error);
  if (!process)
    return false;
  g_autofree char *errors = process_errors(process);
  g_autoptr(GString) output = process_output(process);
  for (char *line, *rest = output->str; (line = strsep(&rest, "\n"));) {
    line[strcspn(line, "([")] = '\0';
    string_set_add(names, strrchr(line, ':') ? strrchr(line, ':') + 1 : line);
  }
  return process_exit_status(process) == 0 || FAIL(error, "cannot list the symbols: %s", errors);
}

static bool find_symbols(const Subject *subject, Side side, Symbols *symbols, GError **error) {
  g_autoptr(GPtrArray) units = g_ptr_array_new();
  g_ptr_array_extend(units, subject->units[side], NULL, NULL);
  g_ptr_array_extend(units, subject->harness[side], NULL, NULL);
  g_autoptr(GPtrArray) files = strings_new();
  g_autoptr(GHashTable) seen = string_set_new();
  FOR_EACH (const Unit *, unit, units) {
    if (unit->bitcode)
      strings_add(files, unit->bitcode);
    FOR_EACH (const char *, path, unit->dependencies)
      if ((!g_path_is_absolute(path) || g_str_equal(path, unit->path)) &&
          g_hash_table_add(seen, g_strdup(path)))
        string_set_merge(symbols->declared,
                         revision_outline(subject->revisions[side], path)->declarations);
  }
  return list_names(subject, files, "--defined-only", symbols->defined, error) &&
         list_names(subject, files, "--undefined-only", symbols->used, error);
}

/* Adds to `wanted` the spares that define a missing name. Their exports then count as defined, so
 * that no second spare is taken for the same name. */
static void find_wanted(const Subject *subject, Side side, const GPtrArray *spares,
                        bool is_included, const Symbols *symbols, GHashTable *wanted) {
  g_autoptr(GHashTable) compiled = units_paths(subject->units[side]);
  FOR_EACH (const Unit *, spare, spares) {
    GHashTable *exports = revision_outline(subject->revisions[side], spare->path)->exports;
    g_autoptr(GPtrArray) names = string_set_sorted(exports);
    FOR_EACH (const char *, name, names) {
      bool is_used = g_hash_table_contains(symbols->used, name) &&
                     g_hash_table_contains(symbols->declared, name);
      if ((is_included || is_used) && !g_hash_table_contains(symbols->defined, name) &&
          !g_hash_table_contains(compiled, spare->path)) {
        string_set_add(wanted, spare->path);
        string_set_merge(symbols->defined, exports);
      }
    }
  }
}

static void add_wanted(Subject *subject, Side side, const GPtrArray *spares, GHashTable *wanted) {
  FOR_EACH (const Unit *, spare, spares) {
    if (!g_hash_table_contains(wanted, spare->path) ||
        units_find(subject->units[side], spare->path))
      continue;
    Unit *unit = units_add_copy(subject->units[side], spare);
    if (unit->is_guessed)
      includes_guess_folders(subject->revisions[side], unit);
  }
}

bool missing_add_units(Subject *subject, bool *has_added, GError **error) {
  g_autoptr(GHashTable) wanted = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_auto(Symbols) symbols = {string_set_new(), string_set_new(), string_set_new()};
    if (subject->included[side]->len + subject->spares[side]->len > 0 &&
        !find_symbols(subject, side, &symbols, error))
      return false;
    find_wanted(subject, side, subject->included[side], true, &symbols, wanted);
    find_wanted(subject, side, subject->spares[side], false, &symbols, wanted);
  }
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    add_wanted(subject, side, subject->included[side], wanted);
    add_wanted(subject, side, subject->spares[side], wanted);
  }
  *has_added = g_hash_table_size(wanted) > 0;
  return true;
}

static bool is_read_by_another(const GPtrArray *units, const char *path) {
  FOR_EACH (const Unit *, unit, units)
    if (!g_str_equal(unit->path, path) && strings_contain(unit->dependencies, path))
      return true;
  return false;
}

void missing_drop_fragments(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (const Unit *, part, subject->included[side]) {
      const Unit *alone = units_find(subject->units[side], part->path);
      if (!alone || !alone->errors || !is_read_by_another(subject->units[side], part->path))
        continue;
      for (Side each = OLD; each < SIDE_COUNT; each++)
        g_ptr_array_remove(subject->units[each], units_find(subject->units[each], part->path));
    }
  }
}

static const Unit *find_includer(const Subject *subject, Side side, const char *header) {
  FOR_EACH (const Unit *, spare, subject->spares[side]) {
    if (is_auxiliary(spare->path) || options_exclude(subject->options, spare->path))
      continue;
    g_autoptr(GHashTable) reached = includes_reached(subject->revisions[side], spare);
    if (g_hash_table_contains(reached, header))
      return spare;
  }
  return NULL;
}

bool missing_add_includers(Subject *subject) {
  g_autoptr(GHashTable) wanted = string_set_new();
  FOR_EACH (const char *, path, subject->changed_files) {
    for (Side side = OLD; side < SIDE_COUNT && is_header(path); side++) {
      const Unit *alone = units_find(subject->units[side], path);
      const Unit *includer = alone && alone->errors ? find_includer(subject, side, path) : NULL;
      if (!includer)
        continue;
      string_set_add(wanted, includer->path);
      for (Side each = OLD; each < SIDE_COUNT; each++)
        g_ptr_array_remove(subject->units[each], units_find(subject->units[each], path));
    }
  }
  for (Side side = OLD; side < SIDE_COUNT; side++)
    add_wanted(subject, side, subject->spares[side], wanted);
  return g_hash_table_size(wanted) > 0;
}
