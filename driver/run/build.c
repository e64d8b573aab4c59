#include "run/build.h"

#include "builds/run_compiler.h"
#include "compile/refused.h"
#include "pass/run/files.h"
#include "revisions/diff.h"
#include "run/compiled.h"
#include "run/plan.h"
#include "sources/unit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"
#include "syntax/kinds.h"

#include <string.h>

static char *in_scratch(const Subject *subject, const char *name) {
  return g_build_filename(subject->workspace->scratch, name, NULL);
}

static Copy *build_side(const Subject *subject, Side side, GError **error) {
  const char *scratch = subject->workspace->scratch;
  for (const char *const *name = WORDS(RUN_HEADERS, RUN_DROPPED, RUN_EVENTS); *name; name++) {
    g_autofree char *path = in_scratch(subject, *name);
    folder_remove(path);
    if (!g_str_equal(*name, RUN_EVENTS) && !folder_make(path, error))
      return NULL;
  }
  g_autofree char *folder = copy_current_folder(subject->revisions[side]);
  g_autoptr(Copy) copy = copy_new(subject->revisions[side], folder, subject->workspace, error);
  if (!copy)
    return NULL;
  g_autofree char *options = plan_runtime_options(subject);
  strings_add_all(copy->environment, WORDS("TWINCALL_RECORD", "TWINCALL_BASE", "TWINCALL_PLAN"));
  strings_add_printf(copy->environment, "TWINCALL_%s=%s/base", side == OLD ? "RECORD" : "BASE",
                     scratch);
  strings_add_printf(copy->environment, RUN_VARIABLE "=%s", scratch);
  strings_add_printf(copy->environment, "TWINCALL_OPTIONS=%s", options);
  return copy_build(copy, subject->options->build_command, error) ? g_steal_pointer(&copy) : NULL;
}

static bool record_old_side(Subject *subject, GError **error) {
  g_autoptr(Copy) copy = build_side(subject, OLD, error);
  g_autofree char *base = in_scratch(subject, "base");
  if (copy && !g_file_test(base, G_FILE_TEST_IS_DIR))
    return FAIL(error,
                "the build of the old side compiled nothing. It must use relative paths, and "
                "find its compiler in PATH, $CC or $CXX, as with: make CC=cc");
  if (copy)
    compiled_list_units(subject, copy);
  return copy && copy_put_aside(copy, subject->workspace, error);
}

/* Returns whether it added any. */
static bool learn_constants(const Ledger *ledger, GPtrArray *constants) {
  guint known = constants->len;
  FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols)
    if (symbol_is(symbol, SYMBOL_CHANGED, SYMBOL_CONSTANT) && !symbol->is_local)
      strings_add_once(constants, symbol->symbol);
  return constants->len > known;
}

/* A function that reads a changed `extern const` counts as changed. But its file may be compiled
 * before the one that defines the constant, so the side is built again once that is known. */
static Build *build_new_side(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) constants = strings_new();
  g_autofree char *events = in_scratch(subject, RUN_EVENTS);
  for (;;) {
    Copy *copy = plan_write(subject, constants, error) ? build_side(subject, NEW, error) : NULL;
    if (!copy)
      return NULL;
    g_autoptr(Build) build = g_new(Build, 1);
    *build = (Build){copy, ledger_new(events)};
    ledger_catch_up(build->ledger);
    if (!learn_constants(build->ledger, constants))
      return g_steal_pointer(&build);
    progress_step("an extern constant changed, so its users must be built again");
    folder_remove(copy->tree);
    folder_remove(copy->wrappers);
  }
}

static bool diff_files(Subject *subject, const GPtrArray *paths, GError **error) {
  g_ptr_array_set_size(subject->hunks, 0);
  g_ptr_array_set_size(subject->diff, 0);
  FOR_EACH (const char *, path, paths)
    if (!g_path_is_absolute(path) && !is_auxiliary(path) &&
        revisions_differ(subject->revisions, path) &&
        !diff_file(subject->revisions, path, subject->hunks, subject->diff, error))
      return false;
  return true;
}

static bool take_stock(const Build *build, Subject *subject, GError **error) {
  compiled_list_units(subject, build->copy);
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  return diff_files(subject, paths, error);
}

Build *build_both_sides(Subject *subject, GError **error) {
  if (strchr(subject->workspace->scratch, ':')) {
    (void)FAIL(error, "$TMPDIR has a colon in its path, so it cannot go into PATH; choose another");
    return NULL;
  }
  subject->sources->origin = FROM_COMMAND;
  FOR_EACH (const char *, path, subject->differing_files)
    if (is_fragment(path) && !is_auxiliary(path) && revisions_differ(subject->revisions, path))
      strings_add(subject->changed_files, path);
  strings_sort_unique(subject->changed_files);
  if (!diff_files(subject, subject->changed_files, error) || !record_old_side(subject, error))
    return NULL;
  g_autoptr(Build) build = build_new_side(subject, error);
  if (!build)
    return NULL;
  revision_move(subject->revisions[NEW], build->copy->tree);
  return take_stock(build, subject, error) ? g_steal_pointer(&build) : NULL;
}

void build_free(Build *build) {
  copy_free(build->copy);
  ledger_free(build->ledger);
  g_free(build);
}

bool build_review(const Build *build, Subject *subject, GError **error) {
  compiled_note_dropped_flags(subject);
  if (!take_stock(build, subject, error))
    return false;
  for (Side side = OLD; side < SIDE_COUNT; side++)
    subject_trust_units(subject, subject->units[side]);
  g_autoptr(GPtrArray) refused = drop_refused_flags(subject, subject->units, error);
  return refused != NULL;
}
