/* Names memory by its variable or field, which stays the same when a layout changes. */
#include "flow.h"
#include "sharing.h"

enum { DEEPEST_PLACE = 8 };

static const char *joined(const char *first, const char *second, const char *third) {
  g_autofree char *name = g_strconcat(first, second, third, NULL);
  return g_intern_string(name);
}

static const char *name_of_member(const char *owner, const struct tc_type *type, uint64_t offset) {
  const struct tc_member *found = NULL;
  for (uint32_t i = 0; type && type->kind == TC_STRUCT && i < type->member_count; i++)
    if ((uint64_t)tc_members_of(type)[i].position <= 8 * offset)
      found = &tc_members_of(type)[i];
  return found ? joined(owner, ".", tc_name_at(&found->name)) : NULL;
}

/* A field of a struct has one name, whether the struct is a variable or lies behind a pointer. */
static const char *name_in_variable(const struct unit *unit, LLVMValueRef variable,
                                    uint64_t offset) {
  const struct symbol *symbol = g_hash_table_lookup(unit->by_value, variable);
  symbol = symbol && symbol->definition ? symbol->definition : symbol;
  if (!symbol || symbol->is_constant || !symbol->source_name)
    return NULL;
  const struct tc_type *type = symbol->type ? type_table_get(unit->types, symbol->type) : NULL;
  if (!type || type->kind != TC_STRUCT)
    return g_intern_string(symbol->source_name);
  return name_of_member(*tc_name_at(&type->name) ? tc_name_at(&type->name) : symbol->source_name,
                        type, offset);
}

static const char *name_of_field(const struct unit *unit, LLVMModuleRef module, LLVMValueRef step) {
  const type_id id = GPOINTER_TO_UINT(g_hash_table_lookup(unit->structs, struct_of_field(step)));
  if (!id || !LLVMIsAConstantInt(LLVMGetOperand(step, 2)))
    return NULL;
  return name_of_member(struct_of_field(step), type_table_get(unit->types, id),
                        LLVMOffsetOfElement(LLVMGetModuleDataLayout(module),
                                            LLVMGetGEPSourceElementType(step),
                                            LLVMConstIntGetZExtValue(LLVMGetOperand(step, 2))));
}

static const char *name_within(const struct unit *unit, LLVMModuleRef module, LLVMValueRef pointer,
                               int depth) {
  int64_t offset = 0;
  pointer = value_behind(pointer);
  if (depth == DEEPEST_PLACE)
    return NULL;
  if (LLVMIsAConstant(pointer)) {
    LLVMValueRef variable = LLVMIsAGlobalVariable(bridge_strip_offset(pointer, module, &offset));
    return variable ? name_in_variable(unit, variable, offset) : NULL;
  }
  if (LLVMIsAGetElementPtrInst(pointer)) {
    const char *field = struct_of_field(pointer) ? name_of_field(unit, module, pointer) : NULL;
    return field ? field : name_within(unit, module, LLVMGetOperand(pointer, 0), depth + 1);
  }
  const char *holder = LLVMIsALoadInst(pointer)
                           ? name_within(unit, module, LLVMGetOperand(pointer, 0), depth + 1)
                           : NULL;
  return holder ? joined(holder, "[]", "") : NULL;
}

const char *name_of_place(const struct unit *unit, LLVMModuleRef module, LLVMValueRef pointer) {
  return LLVMIsAAllocaInst(origin_of(pointer)) ? NULL : name_within(unit, module, pointer, 0);
}
