/* The stages that build a worker, in order. */
#include "check.h"

#include "worker/plan.h"

static void want_reach(struct symbol *root) {
  g_autoptr(GHashTable) reach = reach_of(root);
  GHashTableIter members;
  void *symbol;
  g_hash_table_iter_init(&members, reach);
  while (g_hash_table_iter_next(&members, &symbol, NULL))
    ((struct symbol *)symbol)->is_wanted = true;
}

static bool touches_wanted_state(struct symbol *constructor) {
  g_autoptr(GHashTable) reach = reach_of(constructor);
  GHashTableIter members;
  void *member;
  g_hash_table_iter_init(&members, reach);
  while (g_hash_table_iter_next(&members, &member, NULL)) {
    const struct symbol *symbol = member;
    if (symbol->is_wanted && !symbol->is_function && !symbol->is_constant)
      return true;
  }
  return false;
}

/* Only what the entries reach is compiled. Returns whether any target is among them. */
static bool select_code(struct check *check) {
  bool has_target = false;
  FOR_EACH (struct entry *, entry, check->entries) {
    if (is_called(entry)) {
      has_target |= entry->flags & TC_IS_TARGET;
      want_reach(entry->symbol);
      want_reach(entry->symbol->counterpart);
    }
  }
  for (int side = 0; side < TC_SIDES; side++) {
    FOR_EACH (struct symbol *, symbol, check->definitions[side]) {
      if (symbol->marks & MARK_CONSTRUCTOR && touches_wanted_state(symbol)) {
        g_ptr_array_add(check->constructors[side], symbol);
        want_reach(symbol);
      }
    }
  }
  /* A variable that one side no longer uses is still there to be compared. */
  FOR_EACH (struct symbol *, new, check->definitions[TC_NEW]) {
    if (new->counterpart && !new->is_function &&new->is_wanted != new->counterpart->is_wanted) {
      want_reach(new);
      want_reach(new->counterpart);
    }
  }
  FOR_EACH (struct symbol *, new, check->definitions[TC_NEW])
    if (new->counterpart && !new->is_function &&new->is_wanted != new->counterpart->is_wanted)
      new->counterpart = new->counterpart->counterpart = NULL;
  return has_target;
}

static void bind_apart(struct twin *twin) {
  FOR_EACH (struct unit *, unit, twin->units) {
    FOR_EACH (struct symbol *, symbol, unit->symbols) {
      symbol->plain = symbol->value;
      if (!symbol->value || symbol->is_wanted)
        continue;
      bridge_remove_dead_users(symbol->value);
      bool is_defined = symbol->definition && symbol->definition->is_wanted;
      if (LLVMGetFirstUse(symbol->value))
        bridge_replace_uses(symbol->value, is_defined ? symbol->definition->value
                                                      : outside_declaration(twin, symbol));
    }
  }
}

static LLVMValueRef callable_row(struct twin *twin, const struct entry *entry) {
  struct ir *ir = &twin->ir;
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_callable, name) = ir_string(ir, entry->symbol->source_name);
  IR_FIELD(record, struct tc_callable, file) =
      ir_string(ir, entry->symbol->file ? entry->symbol->file : entry->symbol->unit->path);
  IR_FIELD(record, struct tc_callable, line) = ir_number(ir, entry->symbol->line);
  IR_FIELD(record, struct tc_callable, flags) = ir_number(ir, entry->flags);
  for (int side = 0; side < TC_SIDES; side++) {
    LLVMValueRef function = (side == TC_NEW ? entry->symbol : entry->symbol->counterpart)->value;
    struct frame frame = lay_out_frame(ir, function);
    LLVMValueRef *words = &IR_FIELD(record, struct tc_callable, side) +
                          side * sizeof(struct tc_callable_side) / sizeof(uint64_t);
    words[0] = add_thunk(ir, function, &frame);
    words[1] = type_reference(twin, entry->signature[side]);
    words[2] = ir_number(ir, result_size(ir, function));
    words[3] = ir_number(ir, result_in_memory(ir, function) > 0);
    g_free(frame.offsets);
  }
  return ir_record_value(ir, &record, sizeof(struct tc_callable));
}

static LLVMValueRef emit_constructors(struct ir *ir, const GPtrArray *constructors) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, constructors)
    g_ptr_array_add(rows, symbol->value);
  g_ptr_array_add(rows, LLVMConstNull(ir->pointer));
  return ir_add_rows(ir, rows, "twincall.constructors", true);
}

static void emit_worker(struct check *check) {
  struct twin *twin = &check->twin;
  struct ir *ir = &twin->ir;
  struct ir_record plan = {0};
  uint64_t probe_count;
  g_autoptr(GArray) constants = collect_constants(check);
  IR_FIELD(plan, struct tc_plan, constants) =
      ir_bytes(ir, constants->data ? constants->data : "", constants->len * sizeof(uint64_t));
  IR_FIELD(plan, struct tc_plan, constant_count) = ir_number(ir, constants->len);
  IR_FIELD(plan, struct tc_plan, probes) = add_probes(check, &probe_count);
  IR_FIELD(plan, struct tc_plan, probe_count) = ir_number(ir, probe_count);

  prepare_clones(twin);
  bind_apart(twin);
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct entry *, entry, check->entries)
    if (is_called(entry))
      g_ptr_array_add(rows, callable_row(twin, entry));
  IR_FIELD(plan, struct tc_plan, callables) = ir_add_rows(ir, rows, "twincall.callables", true);
  IR_FIELD(plan, struct tc_plan, callable_count) = ir_number(ir, rows->len);
  for (int side = 0; side < TC_SIDES; side++)
    (&IR_FIELD(plan, struct tc_plan, constructors))[side] =
        emit_constructors(ir, check->constructors[side]);
  LLVMValueRef record =
      ir_add_private(ir, ir_record_value(ir, &plan, sizeof(struct tc_plan)), PLAN_SYMBOL, true);
  LLVMSetLinkage(record, LLVMExternalLinkage);
  emit_tables(twin);
  remove_leftovers(twin);
}

static void free_entry(void *data) {
  struct entry *entry = data;
  g_hash_table_unref(entry->reach);
  g_free(entry->obstacle);
  g_free(entry);
}

static void run_stages(struct check *check) {
  LLVMModuleRef host = check->twin.ir.module;
  if (!load_programs(check))
    return;
  choose_entries(check);
  describe_changes(check);
  bool has_worker =
      json_array_size(json_object_get(check->analysis, "unknown")) == 0 && select_code(check);
  json_object_set_new(check->analysis, "has_worker", json_boolean(has_worker));
  if (has_worker && link_units(&check->twin))
    emit_worker(check);
  const char *path = json_string_value(json_object_get(check->plan, "analysis"));
  if (!path || json_dump_file(check->analysis, path, JSON_COMPACT) != 0)
    ir_diagnose(host, NULL, LLVMDSError, "cannot write the analysis to %s",
                path ? path : "nowhere");
}

void build_worker(LLVMModuleRef host, const char *plan_path) {
  json_error_t error;
  json_t *plan = json_load_file(plan_path, 0, &error);
  if (!plan) {
    ir_diagnose(host, NULL, LLVMDSError, "cannot read the plan %s: %s", plan_path, error.text);
    return;
  }
  struct check check = {.twin = twin_open(host, NULL),
                        .plan = plan,
                        .analysis = json_pack("{s:[], s:[]}", "probes", "dictionary"),
                        .definitions = {g_ptr_array_new(), g_ptr_array_new()},
                        .entries = g_ptr_array_new_with_free_func(free_entry),
                        .constructors = {g_ptr_array_new(), g_ptr_array_new()}};
  run_stages(&check);
  for (int side = 0; side < TC_SIDES; side++) {
    g_ptr_array_unref(check.definitions[side]);
    g_ptr_array_unref(check.constructors[side]);
  }
  g_ptr_array_unref(check.entries);
  json_decref(check.analysis);
  json_decref(plan);
  twin_close(&check.twin);
}

/* Before the barriers go in, so that their branches and comparisons do not steer the search. */
void add_fuzzing_coverage(LLVMModuleRef host) {
  FOR_EACH_FUNCTION (function, host)
    if (!LLVMIsDeclaration(function) && !*ir_string_attribute(function, CLONE_ATTRIBUTE))
      ir_add_attribute(function, "nosanitize_coverage");
  bridge_add_sanitizer_coverage(host);
  FOR_EACH_FUNCTION (function, host)
    if (!LLVMIsDeclaration(function))
      ir_add_attribute(function, "nosanitize_coverage");
}
