/* The driver holds what the compilers saw change against what the tests were seen to run. */
#include "run.h"

#include <string.h>

static json_t *valid_string(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

/* Jumps and the ends of lifetimes stand on braces, which are no code. */
static json_t *changed_lines_in(const struct run *run, const struct symbol *function,
                                LLVMBasicBlockRef block) {
  json_t *lines = json_array();
  unsigned previous = 0;
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    unsigned line = LLVMGetDebugLocLine(at);
    bool is_filler = (LLVMIsABranchInst(at) && !LLVMIsConditional(at)) ||
                     g_str_has_prefix(ir_callee_name(at), "llvm.lifetime.");
    if (is_filler || line == previous || !run_is_changed_line(run, function->path, line))
      continue;
    json_array_append_new(lines, json_integer(line));
    previous = line;
  }
  return lines;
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

static void add_probe(struct twin *twin, const struct symbol *function, LLVMBasicBlockRef block,
                      json_t *lines, json_t *probes) {
  struct ir *ir = &twin->ir;
  char *numbers = json_dumps(lines, JSON_COMPACT);
  g_autofree char *text = g_strdup_printf("%s:%u:%s:%s", function->path ? function->path : "",
                                          function->line, function->name, numbers);
  free(numbers);
  g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_function, name) = ir_string(ir, key);
  IR_FIELD(record, struct tc_function, flags) = ir_number(ir, TC_FUNCTION_PROBE);
  ir_position_before(ir, bridge_first_insertion_point(block));
  IR_HOOK(ir, "__twincall_enter", ir->pointer,
          ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_function)),
                         "twincall.probe", false));
  json_array_append_new(probes, json_pack("{ss sO}", "key", key, "lines", lines));
}

/* The first stands at the entry, whatever its lines. */
static json_t *add_probes(struct twin *twin, const struct symbol *function) {
  json_t *probes = json_array();
  FOR_EACH_BLOCK (block, function->value) {
    json_t *lines = changed_lines_in(twin->run, function, block);
    if (json_array_size(probes) == 0 || json_array_size(lines) > 0)
      add_probe(twin, function, block, lines, probes);
    json_decref(lines);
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

/* No call shows these. Tests come with constructors that register them. */
static void account_for_file_effects(struct run *run, const struct unit *unit) {
  g_autofree char *path = run_path_in_tree(run, unit->path);
  if (run->has_other_file_effects && path && !has_test_code(unit) &&
      (!run->doubt || run_is_changed_file(run, path)))
    run_add_event(run, json_pack("{ss so}", "event", "effects", "file", valid_string(path)));
}

void account_for_changes(struct twin *twin) {
  struct run *run = twin->run;
  account_for_file_effects(run, twin->new_unit);
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    bool may_have_changed = symbol->is_changed || base_definer(twin->base, symbol->name, false);
    if (symbol->is_function && symbol->is_address_taken && may_have_changed && !symbol->is_test)
      run_add_event(run,
                    json_pack("{ss so}", "event", "taken", "symbol", valid_string(symbol->name)));
    const char *state = state_of(run, symbol);
    if (!state)
      continue;
    bool has_probes = symbol->is_function && strcmp(state, "same") != 0 &&
                      !ir_has_attribute(symbol->value, LLVMAttributeFunctionIndex, "naked");
    const char *file = symbol->path ? symbol->path : symbol->file;
    run_add_event(
        run, json_pack("{ss ss ss so so so si sb so so}", "event", "symbol", "state", state, "kind",
                       kind_of(symbol), "name", valid_string(symbol->source_name), "symbol",
                       valid_string(symbol->name), "file",
                       valid_string(file ? file : symbol->unit->path), "line", symbol->line,
                       "local", symbol->is_local, "constants", changed_constants_of(run, symbol),
                       "probes", has_probes ? add_probes(twin, symbol) : json_array()));
  }
}
