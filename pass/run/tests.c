/* The library calls back into its tests: comparators, hooks, mocks. If the old side ran the old
 * tests, a change to a test would look like one to the library. So both sides run the new tests,
 * each against its own revision of the rest. */
#include "run.h"

bool has_test_code(const struct unit *unit) {
  FOR_EACH (struct symbol *, symbol, unit->symbols)
    if (symbol->is_test)
      return true;
  return false;
}

static void forbid_calls(struct ir *ir, const struct symbol *callee) {
  g_autofree char *reason = g_strdup_printf(
      "runs a test's code that calls %s, whose signature changed", callee->source_name);
  g_autoptr(GPtrArray) calls = ir_calls_to(callee->value);
  FOR_EACH (LLVMValueRef, call, calls) {
    ir_position_before(ir, call);
    ir_build_caveat(ir, TC_STOPS_CALL, reason);
  }
}

/* An added function gets no counterpart: old code that names it means something else. */
static void adopt(struct twin *twin, struct ir *ir, struct symbol *copy) {
  struct symbol *new = unit_definition(twin->new_unit, copy->name);
  if (new->counterpart) {
    copy->definition = new->counterpart;
    if (copy->is_function && shape_of_type(LLVMGlobalGetValueType(new->counterpart->value)) !=
                                 shape_of_type(LLVMGlobalGetValueType(copy->value)))
      forbid_calls(ir, copy);
    return;
  }
  copy->is_wanted = true;
  copy->definition = copy;
  if (new->is_test || !new->is_function)
    make_counterparts(new, copy);
  if (new->is_test && !copy->is_local)
    g_hash_table_insert(twin->old_externs, copy->name, copy);
}

/* The old side's types are those of the old revision, where it has them. */
static void forget_known_structs(const struct unit *old, const struct unit *copy) {
  GHashTableIter structs;
  void *name;
  g_hash_table_iter_init(&structs, old->structs);
  while (g_hash_table_iter_next(&structs, &name, NULL))
    g_hash_table_remove(copy->structs, name);
}

static void redirect_to_tests(const struct unit *old, const struct unit *copy) {
  FOR_EACH (struct symbol *, symbol, old->symbols) {
    struct symbol *test = unit_definition(copy, symbol->name);
    if (!symbol->is_wanted && test && test->is_test && test->is_function == symbol->is_function &&
        (symbol->is_test || !(symbol->is_local || test->is_local)))
      symbol->definition = test->definition;
  }
}

void share_tests(struct twin *twin, struct unit *copy) {
  struct ir ir = ir_open(copy->module);
  FOR_EACH (struct symbol *, symbol, copy->symbols) {
    if (symbol->is_defined)
      adopt(twin, &ir, symbol);
    else
      symbol->definition = g_hash_table_lookup(twin->old_externs, symbol->name);
  }
  ir_close(&ir);
  FOR_EACH (struct unit *, unit, twin->units) {
    if (unit->side == TC_OLD) {
      forget_known_structs(unit, copy);
      redirect_to_tests(unit, copy);
    }
  }
  g_ptr_array_add(twin->units, copy);
  twin->run->tests = copy;
}
