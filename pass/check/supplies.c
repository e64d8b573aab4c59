/* Emits the record of worker/supplies.h. */
#include "caller.h"

struct supplies prepare_supplies(struct check *check) {
  struct supplies supplies = {.readings = announce_readings(check)};
  supplies.functions = route_supplied_functions(check);
  return supplies;
}

void emit_supplies(struct check *check, struct supplies supplies) {
  struct twin *twin = &check->twin;
  struct ir *ir = &twin->ir;
  struct ir_record record = {0};
  g_autoptr(GArray) readings = supplies.readings;
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  for (guint i = 0; i < readings->len; i++)
    g_ptr_array_add(rows, type_reference(twin, g_array_index(readings, type_id, i)));
  IR_FIELD(record, struct tc_supplies, readings) = ir_add_rows(ir, rows, "twincall.readings", true);
  uint64_t count;
  IR_FIELD(record, struct tc_supplies, descriptors) = emit_descriptors(check, &count);
  IR_FIELD(record, struct tc_supplies, descriptor_count) = ir_number(ir, count);
  IR_FIELD(record, struct tc_supplies, functions) = type_reference(twin, supplies.functions);
  LLVMSetLinkage(ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_supplies)),
                                "__twincall_supplies", true),
                 LLVMExternalLinkage);
}
