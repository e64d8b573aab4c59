/* Finds the public constants that a parameter such as `const struct cipher *` is meant to get. */
#include "caller.h"

static const char *name_of_struct(const struct check *check, const struct symbol *variable) {
  const struct tc_type *type = type_table_get(check->twin.types, variable->type);
  return is_kind(type, TC_STRUCT) ? tc_name_at(&type->name) : "";
}

bool offer_descriptors(struct check *check, struct entry *entry, const struct tc_type *parameter) {
  if (!(points_to(parameter, TC_STRUCT) || points_to(parameter, TC_OPAQUE)) ||
      !(parameter->flags & TC_TARGET_IS_CONST))
    return false;
  const char *wanted = tc_name_at(&tc_target_of(parameter)->name);
  bool has_any = false;
  FOR_EACH (struct symbol *, variable, check->definitions[TC_NEW]) {
    if (variable->is_function || variable->is_private || !variable->is_constant || !*wanted ||
        variable->is_thread_local || !revision_of(check, variable, TC_OLD) ||
        !tc_is_same_name(name_of_struct(check, variable), wanted))
      continue;
    has_any = true;
    add_reach(entry->reach, variable);
    if (!g_ptr_array_find(check->descriptors, variable, NULL))
      g_ptr_array_add(check->descriptors, variable);
  }
  return has_any;
}

LLVMValueRef emit_descriptors(struct check *check, uint64_t *count) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, variable, check->descriptors) {
    if (!variable->is_wanted || !revision_of(check, variable, TC_OLD))
      continue;
    struct ir_record record = {0};
    IR_FIELD(record, struct tc_descriptor, name) = ir_string(ir, variable->source_name);
    IR_FIELD(record, struct tc_descriptor, type_name) =
        ir_string(ir, name_of_struct(check, variable));
    for (int side = 0; side < TC_SIDES; side++)
      (&IR_FIELD(record, struct tc_descriptor, address))[side] =
          revision_of(check, variable, side)->value;
    g_ptr_array_add(rows, ir_record_value(ir, &record, sizeof(struct tc_descriptor)));
  }
  *count = rows->len;
  return ir_add_rows(ir, rows, "twincall.descriptors", true);
}
