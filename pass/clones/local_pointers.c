/* Finds the parameters of clones that only ever point at locals of other clones. Stores through
 * them need no barrier, and a parser's or a printer's state is mostly reached that way. */
#include "twin.h"

static bool is_clone(LLVMValueRef function) {
  return *ir_string_attribute(function, CLONE_ATTRIBUTE) != '\0';
}

static bool is_local_object(LLVMValueRef object, void *parameters) {
  return LLVMIsAAllocaInst(object) || (parameters && g_hash_table_contains(parameters, object));
}

bool points_at_local(LLVMValueRef pointer, GHashTable *local_parameters) {
  return bridge_all_underlying_objects(pointer, is_local_object, local_parameters);
}

static bool is_only_called_by_clones(LLVMValueRef function) {
  FOR_EACH_USE (use, function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (!ir_is_callee_use(use) ||
        LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(function) ||
        !is_clone(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))))
      return false;
  }
  return ir_is_local(function);
}

static bool strike_out_others(LLVMValueRef function, GHashTable *parameters) {
  bool has_struck = false;
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    FOR_EACH_USE (use, function)
      if (g_hash_table_contains(parameters, LLVMGetParam(function, i)) &&
          !points_at_local(LLVMGetOperand(LLVMGetUser(use), i), parameters))
        has_struck |= g_hash_table_remove(parameters, LLVMGetParam(function, i));
  return has_struck;
}

/* It starts from all of them, so that recursive functions can keep theirs. */
GHashTable *find_local_parameters(LLVMModuleRef module) {
  GHashTable *parameters = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  FOR_EACH_FUNCTION (function, module) {
    if (!is_clone(function) || !is_only_called_by_clones(function))
      continue;
    g_ptr_array_add(functions, function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
      if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, i))) == LLVMPointerTypeKind)
        g_hash_table_add(parameters, LLVMGetParam(function, i));
  }
  for (bool again = true; again;) {
    again = false;
    FOR_EACH (LLVMValueRef, function, functions)
      again |= strike_out_others(function, parameters);
  }
  return parameters;
}
