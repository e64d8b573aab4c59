/* The driver holds what the compilers saw change against what the tests were seen to run. */
#include "run.h"

#include "check/promises.h"
#include "lines/lines.h"

#include <string.h>

static json_t *valid_string(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

/* Removed lines count too, by the one that follows them. */
bool has_changed_lines(const struct run *run, const struct symbol *function) {
  if (!run_is_changed_file(run, function->path))
    return false;
  unsigned last = function->line;
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, instruction, instructions)
    last = MAX(last, LLVMGetDebugLocLine(instruction));
  for (unsigned line = function->line; line <= last; line++)
    if (run_is_changed_line(run, function->path, line))
      return true;
  return false;
}

static bool is_added(const struct run *run, const struct symbol *symbol) {
  return !symbol->counterpart || symbol->counterpart->unit == run->tests;
}

/* In a file that may be configured otherwise, only the text says what the patch changed. */
bool is_part_of_patch(const struct run *run, const struct symbol *symbol) {
  return symbol->is_changed && !symbol->is_test && !is_added(run, symbol) &&
         (!run->doubt || (symbol->is_function && has_changed_lines(run, symbol)));
}

/* Each probe costs time, so there is one only where the patch or its effects may be. Leaves in its
 * `lines` only the changed ones. */
static bool is_worth_probing(const struct run *run, const struct stretch *stretch) {
  const struct symbol *function = stretch->function;
  json_t *lines = json_object_get(stretch->probe, "lines");
  for (size_t i = json_array_size(lines); i-- > 0;)
    if (!run_is_changed_line(run, function->path, json_integer_value(json_array_get(lines, i))))
      json_array_remove(lines, i);
  return stretch->is_entry || json_array_size(lines) > 0 ||
         (json_object_get(stretch->probe, "is_changed") &&
          (function->counterpart || run_is_changed_file(run, function->path)));
}

static void add_probe(struct ir *ir, const struct stretch *stretch) {
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_function, name) =
      ir_string(ir, json_string_value(json_object_get(stretch->probe, "key")));
  const bool is_changed = json_object_get(stretch->probe, "is_changed");
  IR_FIELD(record, struct tc_function, flags) =
      ir_number(ir, TC_FUNCTION_PROBE | (is_changed ? TC_FUNCTION_CHANGED : 0));
  position_in_stretch(ir, stretch);
  IR_HOOK(ir, "__twincall_probe", ir->pointer,
          ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_function)),
                         "twincall.probe", false));
}

/* Of one function of the new side, with the first at its entry; or with NULL, of the old side. */
static json_t *add_probes(struct twin *twin, const struct symbol *function) {
  json_t *probes = json_array();
  FOR_EACH (const struct stretch *, stretch, twin->stretches) {
    if ((function ? stretch->function == function : stretch->function->unit->side == TC_OLD) &&
        is_worth_probing(twin->run, stretch)) {
      add_probe(&twin->ir, stretch);
      json_array_append(probes, stretch->probe);
    }
  }
  return probes;
}

static json_t *changed_constants_of(const struct run *run, const struct symbol *symbol) {
  json_t *names = json_array();
  FOR_EACH (struct symbol *, used, symbol->references)
    if (used->is_defined ? used->is_constant && used->is_changed
                         : run_plan_lists(run, "constants", used->name))
      json_array_append_new(names, valid_string(used->name));
  return names;
}

static const char *state_of(const struct run *run, const struct symbol *symbol) {
  if (!symbol->is_defined || symbol->is_test)
    return NULL;
  if (is_part_of_patch(run, symbol))
    return "changed";
  if (is_added(run, symbol))
    return symbol->path && symbol->file ? (run->has_old_build ? "added" : "unpaired") : NULL;
  return run_is_changed_file(run, symbol->path) ? "same" : NULL;
}

static const char *kind_of(const struct symbol *symbol) {
  if (symbol->is_function)
    return "function";
  return symbol->is_constant ? "constant" : "variable";
}

static bool has_broken_promise(const struct run *run, const struct unit *unit) {
  FOR_EACH (struct symbol *, symbol, unit->symbols)
    if (symbol->path && !symbol->is_test && !is_added(run, symbol) && find_broken_promise(symbol))
      return true;
  return false;
}

/* No call shows these. Tests come with constructors that register them. */
static void account_for_file_effects(struct run *run, const struct unit *unit) {
  g_autofree char *path = run_path_in_tree(run, unit->path);
  const bool is_new_with_effects = path && !run->has_old_build && run_is_changed_file(run, path) &&
                                   unit->file_effects != shape_of_text("");
  if ((run->has_other_file_effects || is_new_with_effects || has_broken_promise(run, unit)) &&
      path && !has_test_code(unit) && (!run->doubt || run_is_changed_file(run, path)))
    run_add_event(run, json_pack("{ss so}", "event", "effects", "file", valid_string(path)));
}

static bool can_be_probed(const struct symbol *symbol) {
  return symbol->is_function && symbol->is_wanted && !symbol->is_test &&
         !ir_has_attribute(symbol->value, LLVMAttributeFunctionIndex, "naked");
}

/* An extern function that this file still names has only moved out of it. */
static bool was_removed(const struct twin *twin, const struct symbol *old) {
  return !old->counterpart && run_is_changed_file(twin->run, old->path) &&
         (old->is_local || !unit_find(twin->new_unit, old->name));
}

static GPtrArray *functions_of_patch(const struct twin *twin) {
  GPtrArray *functions = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    const char *state = state_of(twin->run, symbol);
    if (!state || strcmp(state, "same") == 0 || !can_be_probed(symbol))
      continue;
    g_ptr_array_add(functions, symbol);
    if (symbol->counterpart && can_be_probed(symbol->counterpart))
      g_ptr_array_add(functions, symbol->counterpart);
  }
  FOR_EACH (const struct unit *, unit, twin->units)
    FOR_EACH (struct symbol *, symbol, unit->symbols)
      if (unit->side == TC_OLD && unit != twin->run->tests && can_be_probed(symbol) &&
          was_removed(twin, symbol))
        g_ptr_array_add(functions, symbol);
  return functions;
}

void account_for_changes(struct twin *twin) {
  struct run *run = twin->run;
  account_for_file_effects(run, twin->new_unit);
  g_autoptr(GPtrArray) functions = functions_of_patch(twin);
  twin->stretches = find_stretches(twin, functions, true);
  if (functions->len > 0)
    run_add_event(run, json_pack("{ss so}", "event", "old", "probes", add_probes(twin, NULL)));
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    bool may_have_changed = symbol->is_changed || base_definer(twin->base, symbol->name, false);
    if (symbol->is_function && symbol->is_address_taken && may_have_changed && !symbol->is_test)
      run_add_event(run,
                    json_pack("{ss so}", "event", "taken", "symbol", valid_string(symbol->name)));
    const char *state = state_of(run, symbol);
    if (!state)
      continue;
    const char *file = symbol->path ? symbol->path : symbol->file;
    run_add_event(run,
                  json_pack("{ss ss ss so so so si sb so so}", "event", "symbol", "state", state,
                            "kind", kind_of(symbol), "name", valid_string(symbol->source_name),
                            "symbol", valid_string(symbol->name), "file",
                            valid_string(file ? file : symbol->unit->path), "line", symbol->line,
                            "local", symbol->is_local, "constants",
                            changed_constants_of(run, symbol), "probes", add_probes(twin, symbol)));
  }
}
