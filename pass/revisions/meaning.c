/* Finds the definitions that compile to the same code as before, while their callers read the bits
 * in another way: as a number with another sign, or as another enumerator or field. */
#include "types/type_table.h"

const struct tc_type *struct_named_like(const struct unit *unit, LLVMTypeRef record) {
  const char *label = LLVMIsLiteralStruct(record) ? NULL : LLVMGetStructName(record);
  g_auto(GStrv) parts = g_strsplit(label ? label : "", ".", -1); /* as in struct.queue.12 */
  void *id = parts[0] && parts[1] ? g_hash_table_lookup(unit->structs, parts[1]) : NULL;
  return type_table_get(unit->types, GPOINTER_TO_UINT(id));
}

/* Several bit-fields may share the element. */
static bool is_field_retyped(const struct symbol *user, LLVMTypeRef record, unsigned index) {
  const struct tc_type *now = struct_named_like(user->unit, record);
  const struct tc_type *before = struct_named_like(user->counterpart->unit, record);
  if (!now || !before || now == before || now->flags & TC_IS_PRIVATE || now->size != before->size)
    return false;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(user->unit->module);
  const uint64_t start = 8 * LLVMOffsetOfElement(layout, record, index);
  const uint64_t size = LLVMSizeOfTypeInBits(layout, LLVMStructGetTypeAtIndex(record, index));
  for (uint32_t i = 0; i < now->member_count; i++)
    if ((uint64_t)tc_members_of(now)[i].position - start < size &&
        tc_member_has_other_meaning(before, now, i))
      return true;
  return false;
}

bool uses_retyped_field(const struct symbol *function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    LLVMTypeRef record = LLVMIsAGetElementPtrInst(at) ? LLVMGetGEPSourceElementType(at) : NULL;
    if (record && LLVMGetTypeKind(record) == LLVMStructTypeKind && LLVMGetNumOperands(at) > 2 &&
        LLVMIsAConstantInt(LLVMGetOperand(at, 2)) &&
        is_field_retyped(function, record, LLVMConstIntGetZExtValue(LLVMGetOperand(at, 2))))
      return true;
  }
  return false;
}

static bool ids_differ(const struct type_table *types, type_id old, type_id new) {
  return tc_has_other_meaning(type_table_get(types, old), type_table_get(types, new));
}

static LLVMMetadataRef signature_of(const struct symbol *function) {
  LLVMMetadataRef source = LLVMGetSubprogram(function->value);
  return source ? bridge_describe(source).type : NULL;
}

static bool has_retyped_signature(const struct symbol *function) {
  struct type_table *types = function->unit->types;
  LLVMMetadataRef now = signature_of(function);
  LLVMMetadataRef before = signature_of(function->counterpart);
  const unsigned count =
      now && before ? MIN(bridge_describe(now).element_count, bridge_describe(before).element_count)
                    : 0;
  for (unsigned i = 0; i < count; i++) {
    if (bridge_element(before, i) == bridge_element(now, i))
      continue;
    const type_id old = type_table_add(types, bridge_element(before, i));
    if (ids_differ(types, old, type_table_add(types, bridge_element(now, i))))
      return true;
  }
  return false;
}

/* What only the project's own code uses means whatever that code makes of it. */
static bool is_visible(const struct symbol *symbol) {
  return !symbol->is_local || (symbol->is_function && is_header(symbol->file));
}

bool is_retyped(const struct symbol *new_symbol) {
  const struct symbol *old = new_symbol->counterpart;
  if (!new_symbol->file || !old->file || !is_visible(new_symbol))
    return false;
  return new_symbol->is_function ? has_retyped_signature(new_symbol)
                                 : ids_differ(old->unit->types, old->type, new_symbol->type);
}
