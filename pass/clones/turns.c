/* Counts each entry of a function and each turn of a loop, by which the worker tells how the work
 * of a side grows. It comes before the optimizer, which may fold a loop on one side alone. */
#include "twin.h"

struct counter {
  struct ir *ir;
  LLVMValueRef turns;
  GHashTable *counted;
};

static void build_count(const struct counter *counter) {
  struct ir *ir = counter->ir;
  LLVMValueRef before = LLVMBuildLoad2(ir->builder, ir->i64, counter->turns, "");
  hide_from_sanitizers(ir, before);
  hide_from_sanitizers(ir, LLVMBuildStore(ir->builder,
                                          LLVMBuildAdd(ir->builder, before, ir_number(ir, 1), ""),
                                          counter->turns));
}

static void count_cycle(struct bridge_cycle cycle, void *context) {
  const struct counter *counter = context;
  if (!g_hash_table_add(counter->counted, cycle.header))
    return;
  ir_position_before(counter->ir, bridge_first_insertion_point(cycle.header));
  build_count(counter);
}

void count_turns(struct ir *ir, LLVMValueRef clone) {
  static const char name[] = "__twincall_turns";
  LLVMValueRef turns = LLVMGetNamedGlobal(ir->module, name);
  g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
  struct counter counter = {ir, turns ? turns : LLVMAddGlobal(ir->module, ir->i64, name), counted};
  ir_position_at_entry(ir, clone);
  build_count(&counter);
  bridge_each_cycle(clone, false, count_cycle, &counter);
}
