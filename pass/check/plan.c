/* Instruments both revisions in the host module, and emits the plan by which the worker runs
 * them. */
#include "caller.h"
#include "executables.h"
#include "guide.h"
#include "sharing.h"

#include "lines/lines.h"

#include <string.h>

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

static LLVMValueRef callable_row(struct check *check, const struct entry *entry, const char *name,
                                 bool is_called_by_worker) {
  struct twin *twin = &check->twin;
  struct ir *ir = &twin->ir;
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_callable, name) = ir_string(ir, name);
  IR_FIELD(record, struct tc_callable, file) =
      ir_string(ir, entry->symbol->file ? entry->symbol->file : entry->symbol->unit->path);
  IR_FIELD(record, struct tc_callable, line) = ir_number(ir, entry->symbol->line);
  IR_FIELD(record, struct tc_callable, flags) = ir_number(ir, entry->flags);
  IR_FIELD(record, struct tc_callable, weight) = ir_number(ir, entry->weight);
  IR_FIELD(record, struct tc_callable, result_kind) = ir_number(ir, entry->result_kind);
  IR_FIELD(record, struct tc_callable, needs) = ir_number(ir, entry->needs);
  IR_FIELD(record, struct tc_callable, makes) = ir_number(ir, entry->makes);
  for (int side = 0; side < TC_SIDES; side++) {
    LLVMValueRef function = revision_of(check, entry->symbol, side)->value;
    struct frame frame = lay_out_frame(ir, function);
    LLVMValueRef *words = &IR_FIELD(record, struct tc_callable, side) +
                          side * sizeof(struct tc_callable_side) / sizeof(uint64_t);
    words[0] = is_called_by_worker ? add_thunk(ir, function, &frame) : NULL;
    words[1] = type_reference(twin, entry->signature[side]);
    words[2] = ir_number(ir, result_size(ir, function));
    words[3] = ir_number(ir, result_in_memory(ir, function) > 0);
    g_free(frame.offsets);
  }
  return ir_record_value(ir, &record, sizeof(struct tc_callable));
}

LLVMValueRef emit_constructors(struct ir *ir, const GPtrArray *constructors) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, constructors)
    g_ptr_array_add(rows, symbol->value);
  g_ptr_array_add(rows, LLVMConstNull(ir->pointer));
  return ir_add_rows(ir, rows, "twincall.constructors", true);
}

static void emit_invariants(struct check *check, struct ir_record *plan) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, invariant, check->invariants) {
    struct ir_record record = {0};
    IR_FIELD(record, struct tc_invariant, name) = ir_string(ir, invariant->source_name);
    for (int side = 0; side < TC_SIDES; side++) {
      const struct symbol *function = side == TC_NEW ? invariant : invariant->counterpart;
      (&IR_FIELD(record, struct tc_invariant, check))[side] = function ? function->value : NULL;
      (&IR_FIELD(record, struct tc_invariant, signature))[side] =
          function ? type_reference(&check->twin, describe_function(check, function)) : NULL;
    }
    g_ptr_array_add(rows, ir_record_value(ir, &record, sizeof(struct tc_invariant)));
  }
  IR_FIELD(*plan, struct tc_plan, invariants) = ir_add_rows(ir, rows, "twincall.invariants", true);
  IR_FIELD(*plan, struct tc_plan, invariant_count) = ir_number(ir, rows->len);
}

/* Prefers the struct in the file `path`, since two files may define different structs of one
 * name. */
static const struct tc_type *old_struct_named(const struct check *check, const char *name,
                                              const char *path) {
  const struct tc_type *found = NULL;
  FOR_EACH (const struct unit *, unit, check->twin.units)
    if (unit->side == TC_OLD && g_hash_table_contains(unit->structs, name) &&
        (!found || strcmp(unit->path, path) == 0))
      found = type_table_get(check->twin.types,
                             GPOINTER_TO_UINT(g_hash_table_lookup(unit->structs, name)));
  return found;
}

static uint64_t relaid_types(const struct check *check, const struct unit *unit) {
  uint64_t flags = 0;
  GHashTableIter structs;
  const char *name;
  void *id;
  g_hash_table_iter_init(&structs, unit->structs);
  while (g_hash_table_iter_next(&structs, (void **)&name, &id)) {
    const struct tc_type *old = old_struct_named(check, name, unit->path);
    const struct tc_type *now = type_table_get(check->twin.types, GPOINTER_TO_UINT(id));
    if (!old || tc_type_fit(old, now, TC_SHALLOW) != TC_FITS || tc_has_other_meaning(old, now))
      flags |= now->flags & TC_IS_PRIVATE ? TC_HAS_RELAID_TYPES : old ? TC_HAS_RELAID_INTERFACE : 0;
  }
  return flags;
}

static uint64_t plan_flags(const struct check *check) {
  uint64_t flags = check->is_single ? TC_IS_SINGLE : 0;
  flags |= change_weighs_answers(check) ? TC_WEIGHS_ANSWERS : 0;
  FOR_EACH (const struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (symbol->is_wanted && symbol->is_changed && !symbol->is_function)
      flags |= TC_STARTS_DIFFERENT;
    flags |= symbol->is_retyped ? TC_HAS_RELAID_INTERFACE : 0;
  }
  FOR_EACH (const struct unit *, unit, check->twin.units)
    flags |= unit->side == TC_NEW ? relaid_types(check, unit) : 0;
  return flags;
}

static LLVMValueRef emit_probe_flags(struct twin *twin) {
  g_autofree uint8_t *flags = g_new0(uint8_t, twin->stretches->len + 1);
  FOR_EACH (const struct stretch *, stretch, twin->stretches)
    flags[stretch_index] =
        (stretch->is_changed && stretch->function->is_wanted ? TC_PROBE_IS_CHANGED : 0) |
        (stretch->function->unit->side == TC_OLD ? TC_PROBE_IS_OLD : 0);
  return ir_bytes(&twin->ir, flags, twin->stretches->len + 1);
}

static void emit_starts(struct check *check, struct ir_record *plan) {
  for (int side = 0; side < TC_SIDES; side++) {
    const struct symbol *harness = check->harness[side];
    const struct symbol *set_up = harness ? unit_definition(harness->unit, HARNESS_SET_UP) : NULL;
    (&IR_FIELD(*plan, struct tc_plan, constructors))[side] =
        emit_constructors(&check->twin.ir, check->constructors[side]);
    (&IR_FIELD(*plan, struct tc_plan, harness))[side] = harness ? harness->value : NULL;
    (&IR_FIELD(*plan, struct tc_plan, harness_set_up))[side] = set_up ? set_up->value : NULL;
  }
}

/* Emits the rows in the order that worker/executables.h gives. Each function that a test calls is
 * flagged as a target, so that a difference in it is a finding. */
static void emit_callables(struct check *check, struct ir_record *plan) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct entry *, entry, check->entries)
    if (is_called(entry) && !check->executables->are_alone)
      g_ptr_array_add(
          rows, callable_row(check, entry, entry->symbol->source_name, !check->harness[TC_NEW]));
  if (!check->executables->are_alone)
    add_setter_rows(check, rows);
  IR_FIELD(*plan, struct tc_plan, callable_count) = ir_number(ir, rows->len);
  FOR_EACH (const struct executable *, executable, check->executables->items)
    g_ptr_array_add(rows, callable_row(check, &executable->entry, executable->name, false));
  FOR_EACH (const struct entry *, entry, check->executables->watched) {
    struct entry watched = *entry;
    watched.flags |= TC_IS_TARGET;
    watched.weight = entry->flags & TC_IS_TARGET && !entry->is_helper;
    g_ptr_array_add(rows, callable_row(check, &watched, entry->symbol->source_name, false));
  }
  IR_FIELD(*plan, struct tc_plan, callables) = ir_add_rows(ir, rows, "twincall.callables", true);
}

void emit_worker(struct check *check) {
  struct twin *twin = &check->twin;
  struct ir *ir = &twin->ir;
  struct ir_record plan = {0};
  uint64_t count;
  g_autoptr(GArray) constants = collect_constants(check);
  IR_FIELD(plan, struct tc_plan, flags) = ir_number(ir, plan_flags(check));
  IR_FIELD(plan, struct tc_plan, constants) =
      ir_bytes(ir, constants->data ? constants->data : "", constants->len * sizeof(uint64_t));
  IR_FIELD(plan, struct tc_plan, constant_count) = ir_number(ir, constants->len);
  IR_FIELD(plan, struct tc_plan, course) = add_course(check);
  IR_FIELD(plan, struct tc_plan, probes) = add_probes(check, &count);
  IR_FIELD(plan, struct tc_plan, probe_flags) = emit_probe_flags(twin);
  IR_FIELD(plan, struct tc_plan, probe_count) = ir_number(ir, count);
  IR_FIELD(plan, struct tc_plan, guide) =
      add_guide(check, IR_FIELD(plan, struct tc_plan, probes), count);
  IR_FIELD(plan, struct tc_plan, changes) = add_trails(check, &count);
  IR_FIELD(plan, struct tc_plan, change_count) = ir_number(ir, count);

  struct supplies supplies = prepare_supplies(check);
  watch_sharing(check);
  watch_new_stack_arrays(check);
  let_statics_move(check);
  emit_executables(check);
  prepare_clones(twin);

  if (check->harness[TC_NEW])
    instrument_harness(check);
  FOR_EACH (const struct executable *, executable, check->executables->items)
    if (executable->kind != TC_TOOL)
      instrument_test(check, executable);
  bind_apart(twin);
  emit_callables(check, &plan);
  emit_invariants(check, &plan);
  emit_starts(check, &plan);
  emit_supplies(check, supplies);
  LLVMValueRef record =
      ir_add_private(ir, ir_record_value(ir, &plan, sizeof(struct tc_plan)), PLAN_SYMBOL, true);
  LLVMSetLinkage(record, LLVMExternalLinkage);
  emit_tables(twin);
  remove_leftovers(twin);
  tune_worker(check);
}
