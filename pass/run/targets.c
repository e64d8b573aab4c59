/* Marks the changed functions that can be the outermost one of a call. Which of them is, the
 * runtime finds out: a target that is called inside another runs only on that one's side. */
#include "run.h"

#include <string.h>

/* One file cannot see that a constant of another has changed, so the driver says so. */
void note_changed_constants(const struct twin *twin) {
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols)
    FOR_EACH (struct symbol *, used, symbol->references)
      if (symbol->counterpart && !used->is_defined &&
          run_plan_lists(twin->run, "constants", used->name))
        symbol->is_changed = symbol->counterpart->is_changed = true;
}

/* A test that includes the library's source may set its macros. If the old side was not built with
 * the same ones, the sides differ for that reason. */
static bool may_be_configured_otherwise(const struct twin *twin) {
  const struct run *run = twin->run;
  g_autofree char *path = run_path_in_tree(run, twin->new_unit->path);
  if (!run->tests || !path || !g_regex_match(run->test_paths, path, 0, NULL))
    return false;
  if (run_plan_lists(run, run->has_old_build ? "reconfiguring" : "configuring", path))
    return true;
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols)
    if (!run->has_old_build && symbol->is_function && symbol->is_changed && !symbol->is_test &&
        !has_changed_lines(run, symbol))
      return true;
  return false;
}

static bool is_changed_function(const struct run *run, const struct symbol *symbol) {
  return symbol->is_function && is_part_of_patch(run, symbol) && strcmp(symbol->name, "main") != 0;
}

/* A static that only changed functions call may have changed its contract together with them. */
static GHashTable *find_exposed(const struct twin *twin) {
  GHashTable *exposed = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    if (!symbol->is_local || symbol->is_address_taken || symbol->marks & MARK_CONSTRUCTOR)
      g_hash_table_add(exposed, symbol);
    if (!is_changed_function(twin->run, symbol))
      FOR_EACH (struct symbol *, used, symbol->references)
        g_hash_table_add(exposed, used);
  }
  return exposed;
}

static bool is_named(struct run *run, const struct symbol *symbol) {
  if (!symbol->is_function || !symbol->is_defined ||
      !run_plan_lists(run, "functions", symbol->source_name))
    return false;
  run_add_event(run, json_pack("{ss ss}", "event", "named", "name", symbol->source_name));
  return true;
}

void choose_targets(struct twin *twin) {
  struct run *run = twin->run;
  if (may_be_configured_otherwise(twin))
    run->doubt = "a test that includes its source saw a difference, but may configure it otherwise "
                 "than the old side was built";
  g_autoptr(GHashTable) exposed = find_exposed(twin);
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    bool is_outer = is_changed_function(run, symbol) && g_hash_table_contains(exposed, symbol);
    if ((is_named(run, symbol) || is_outer) && !why_no_shim_fits(&twin->ir, symbol))
      symbol->marks |= MARK_DIFF;
  }
}
