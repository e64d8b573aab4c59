/* A void pointer, or one to a public head of a private struct, says little about its target. The
 * function usually says more at once: `struct reader *reader = context;`. */
#include "type_builder.h"

enum { DEEPEST_CALL = 3, MOST_STEPS = 3 };

struct locals {
  GHashTable *variables; /* address to its debug variable */
  LLVMValueRef parameter;
  unsigned number;
  int depth; /* of calls */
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

/* As with `typedef void archive;`. A plain void pointer that is handed on is mostly the caller's.
 */
static bool is_named_void_pointer(LLVMMetadataRef type) {
  bool is_named = false;
  unsigned pointers = 0;
  for (; type; type = bridge_describe(type).type) {
    const unsigned tag = bridge_describe(type).tag;
    if (tag != DW_TAG_typedef && tag != DW_TAG_pointer_type && tag != DW_TAG_const_type)
      return false;
    is_named |= tag == DW_TAG_typedef;
    pointers += tag == DW_TAG_pointer_type;
  }
  return is_named && pointers == 1;
}

static LLVMMetadataRef declared_type(LLVMValueRef function, unsigned number) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  LLVMMetadataRef signature = subprogram ? bridge_describe(subprogram).type : NULL;
  return signature && number < bridge_describe(signature).element_count
             ? bridge_element(signature, number)
             : NULL;
}

static LLVMMetadataRef find_type(LLVMValueRef function, unsigned number, int depth);

static LLVMMetadataRef type_in_callee(const struct locals *locals, LLVMValueRef call,
                                      unsigned number) {
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
  return callee && locals->depth < DEEPEST_CALL &&
                 is_named_void_pointer(declared_type(callee, number))
             ? find_type(callee, number, locals->depth + 1)
             : NULL;
}

/* NULL among them stands for a source of which nothing is known. With several returns, the result
 * passes through a slot of the compiler's. */
static void add_sources(const struct locals *locals, LLVMValueRef value, int steps,
                        GPtrArray *types) {
  LLVMValueRef slot = LLVMIsAAllocaInst(loaded_from(value));
  LLVMMetadataRef type = type_of_local(locals, slot);
  if (LLVMIsNull(value))
    return;
  if (!slot || steps == MOST_STEPS || (type && !is_named_void_pointer(type))) {
    g_ptr_array_add(types, LLVMIsACallInst(value) ? type_in_callee(locals, value, 0) : type);
    return;
  }
  FOR_EACH_USE (use, slot)
    if (LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMGetOperand(LLVMGetUser(use), 1) == slot)
      add_sources(locals, LLVMGetOperand(LLVMGetUser(use), 0), steps + 1, types);
}

static void add_destinations(const struct locals *locals, LLVMValueRef at, GPtrArray *types) {
  LLVMMetadataRef type = NULL;
  if (LLVMIsAStoreInst(at) && loaded_from(LLVMGetOperand(at, 0)) == locals->parameter)
    type = type_of_local(locals, LLVMGetOperand(at, 1));
  for (unsigned i = 0; LLVMIsACallInst(at) && !type && i < LLVMGetNumArgOperands(at); i++)
    if (loaded_from(LLVMGetOperand(at, i)) == locals->parameter)
      type = type_in_callee(locals, at, i + 1);
  if (type)
    g_ptr_array_add(types, type);
}

static LLVMMetadataRef find_type(LLVMValueRef function, unsigned number, int depth) {
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  g_autoptr(GPtrArray) types = g_ptr_array_new();
  struct locals locals = {.variables = variables, .number = number, .depth = depth};
  bridge_each_local(function, note_local, &locals);
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (number == 0 && LLVMIsAReturnInst(at) && LLVMGetNumOperands(at) == 1)
      add_sources(&locals, LLVMGetOperand(at, 0), 0, types);
    else if (locals.parameter)
      add_destinations(&locals, at, types);
  }
  FOR_EACH (LLVMMetadataRef, type, types)
    if (type != types->pdata[0])
      return NULL;
  return types->len ? types->pdata[0] : NULL;
}

LLVMMetadataRef type_behind_cast(LLVMValueRef function, unsigned number) {
  return find_type(function, number, 0);
}
