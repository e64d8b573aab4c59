/* A void pointer, or one to a public head of a private struct, says little about its target. The
 * function usually says more at once: `struct reader *reader = context;`. */
#include "type_table.h"

struct locals {
  GHashTable *variables; /* address to its debug variable */
  LLVMValueRef parameter;
  unsigned number;
};

static void note_local(LLVMMetadataRef variable, LLVMValueRef address, void *context) {
  struct locals *locals = context;
  g_hash_table_insert(locals->variables, address, variable);
  if (locals->number && bridge_describe(variable).value == locals->number)
    locals->parameter = address;
}

static LLVMMetadataRef type_of_local(const struct locals *locals, LLVMValueRef address) {
  LLVMMetadataRef variable = g_hash_table_lookup(locals->variables, address);
  return variable ? bridge_describe(variable).type : NULL;
}

static LLVMValueRef loaded_from(LLVMValueRef value) {
  return LLVMIsALoadInst(value) ? LLVMGetOperand(value, 0) : NULL;
}

/* With several returns, the result passes through a slot of the compiler's. */
static void add_sources_of_result(const struct locals *locals, const GPtrArray *instructions,
                                  GPtrArray *types) {
  LLVMValueRef slot = NULL;
  FOR_EACH (LLVMValueRef, at, instructions)
    if (LLVMIsAReturnInst(at) && LLVMGetNumOperands(at) == 1)
      slot = loaded_from(LLVMGetOperand(at, 0));
  if (slot && type_of_local(locals, slot)) {
    g_ptr_array_add(types, type_of_local(locals, slot));
    return;
  }
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (!LLVMIsAStoreInst(at) || LLVMGetOperand(at, 1) != slot || LLVMIsNull(LLVMGetOperand(at, 0)))
      continue;
    LLVMMetadataRef type = type_of_local(locals, loaded_from(LLVMGetOperand(at, 0)));
    if (!type) {
      g_ptr_array_set_size(types, 0);
      return;
    }
    g_ptr_array_add(types, type);
  }
}

LLVMMetadataRef type_behind_cast(LLVMValueRef function, unsigned number) {
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  g_autoptr(GPtrArray) types = g_ptr_array_new();
  struct locals locals = {.variables = variables, .number = number};
  bridge_each_local(function, note_local, &locals);
  if (number == 0)
    add_sources_of_result(&locals, instructions, types);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (locals.parameter && LLVMIsAStoreInst(at) &&
        loaded_from(LLVMGetOperand(at, 0)) == locals.parameter &&
        type_of_local(&locals, LLVMGetOperand(at, 1)))
      g_ptr_array_add(types, type_of_local(&locals, LLVMGetOperand(at, 1)));
  FOR_EACH (LLVMMetadataRef, type, types)
    if (type != types->pdata[0])
      return NULL;
  return types->len ? types->pdata[0] : NULL;
}
