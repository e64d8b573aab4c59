/* Hashes what a definition does. Names and source lines stay out; literals go in by content, since
 * their numbers shift; named symbols go in by order of first use, for pairing.c to match up. */
#include "unit.h"

#include <string.h>

struct hasher {
  struct symbol *symbol;
  uint64_t hash;
  GHashTable *numbers; /* value to its number, from 1 */
};

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15u + 1;
  return hash ^ hash >> 29;
}

static uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = mix(hash, (unsigned char)bytes[i]);
  return mix(hash, size);
}

uint64_t shape_of_text(const char *text) {
  return mix_bytes(0, text, strlen(text));
}

uint64_t shape_of_type(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  uint64_t hash = mix(0, kind);
  if (kind == LLVMIntegerTypeKind)
    hash = mix(hash, LLVMGetIntTypeWidth(type));
  else if (kind == LLVMArrayTypeKind)
    hash = mix(hash, LLVMGetArrayLength2(type));
  else if (kind == LLVMVectorTypeKind)
    hash = mix(hash, LLVMGetVectorSize(type));
  else if (kind == LLVMStructTypeKind)
    hash = mix(hash, LLVMIsPackedStruct(type));
  else if (kind == LLVMFunctionTypeKind)
    hash = mix(hash, LLVMIsFunctionVarArg(type));

  unsigned count = LLVMGetNumContainedTypes(type);
  if (count == 0)
    return hash;
  g_autofree LLVMTypeRef *parts = g_new(LLVMTypeRef, count);
  LLVMGetSubtypes(type, parts);
  for (unsigned i = 0; i < count; i++)
    hash = mix(hash, shape_of_type(parts[i]));
  return hash;
}

static void add(struct hasher *hasher, uint64_t value) {
  hasher->hash = mix(hasher->hash, value);
}

static void add_text(struct hasher *hasher, const char *bytes, size_t size) {
  hasher->hash = mix_bytes(hasher->hash, bytes, size);
}

/* Returns whether the value is met for the first time. */
static bool add_identity(struct hasher *hasher, LLVMValueRef value) {
  unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(hasher->numbers, value));
  bool first = number == 0;
  if (first) {
    number = g_hash_table_size(hasher->numbers) + 1;
    g_hash_table_insert(hasher->numbers, value, GUINT_TO_POINTER(number));
  }
  add(hasher, number);
  return first;
}

static void add_value(struct hasher *hasher, LLVMValueRef value);

static void add_global(struct hasher *hasher, LLVMValueRef global) {
  struct symbol *symbol = g_hash_table_lookup(hasher->symbol->unit->by_value, global);
  if (!add_identity(hasher, global))
    return;
  if (symbol)
    g_ptr_array_add(hasher->symbol->references, symbol);
  else if (LLVMIsAGlobalVariable(global) && LLVMGetInitializer(global))
    add_value(hasher, LLVMGetInitializer(global));
  else
    add_text(hasher, ir_name(global), strlen(ir_name(global)));
}

static void add_label(struct hasher *hasher, LLVMValueRef label) {
  hasher->symbol->holds_labels |= !hasher->symbol->is_function;
  LLVMBasicBlockRef block = LLVMGetBlockAddressBasicBlock(label);
  unsigned position = 0;
  while ((block = LLVMGetPreviousBasicBlock(block)))
    position++;
  add(hasher, position);
}

static void add_value(struct hasher *hasher, LLVMValueRef value) {
  size_t size;
  add(hasher, LLVMGetValueKind(value));
  if (LLVMIsAGlobalValue(value)) {
    add_global(hasher, value);
  } else if (LLVMIsAInlineAsm(value)) {
    const char *text = LLVMGetInlineAsmAsmString(value, &size);
    add_text(hasher, text, size);
    text = LLVMGetInlineAsmConstraintString(value, &size);
    add_text(hasher, text, size);
  } else if (LLVMIsAArgument(value) || LLVMIsAInstruction(value) || LLVMValueIsBasicBlock(value)) {
    add_identity(hasher, value);
  } else if (LLVMIsABlockAddress(value)) {
    add_label(hasher, value);
  } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
    add(hasher, shape_of_type(LLVMTypeOf(value)));
    add(hasher, bridge_hash_number(value));
  } else if (LLVMIsAConstantDataSequential(value)) {
    const char *bytes = bridge_raw_data(value, &size);
    add_text(hasher, bytes, size);
  } else if (LLVMIsAConstant(value)) {
    add(hasher, shape_of_type(LLVMTypeOf(value)));
    if (LLVMIsAConstantExpr(value))
      add(hasher, LLVMGetConstOpcode(value));
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr)
      add(hasher, shape_of_type(LLVMGetGEPSourceElementType(value)));
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      add_value(hasher, LLVMGetOperand(value, i));
  }
}

static void add_details(struct hasher *hasher, LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMAlloca:
    add(hasher, shape_of_type(LLVMGetAllocatedType(instruction)));
    break;
  case LLVMGetElementPtr:
    add(hasher, shape_of_type(LLVMGetGEPSourceElementType(instruction)));
    break;
  case LLVMICmp:
    add(hasher, LLVMGetICmpPredicate(instruction));
    break;
  case LLVMFCmp:
    add(hasher, LLVMGetFCmpPredicate(instruction));
    break;
  case LLVMLoad:
  case LLVMStore:
    add(hasher, LLVMGetVolatile(instruction));
    add(hasher, LLVMGetOrdering(instruction));
    break;
  case LLVMAtomicRMW:
    add(hasher, LLVMGetAtomicRMWBinOp(instruction));
    break;
  case LLVMExtractValue:
  case LLVMInsertValue:
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++)
      add(hasher, LLVMGetIndices(instruction)[i]);
    break;
  case LLVMShuffleVector:
    for (unsigned i = 0; i < LLVMGetNumMaskElements(instruction); i++)
      add(hasher, LLVMGetMaskValue(instruction, i));
    break;
  case LLVMPHI:
    for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++)
      add_identity(hasher, LLVMBasicBlockAsValue(LLVMGetIncomingBlock(instruction, i)));
    break;
  case LLVMSwitch:
    for (unsigned i = 1; i < LLVMGetNumSuccessors(instruction); i++)
      add_value(hasher, bridge_case_value(instruction, i - 1));
    break;
  default:
    break;
  }
}

static void add_instruction(struct hasher *hasher, LLVMValueRef instruction) {
  const char *callee = ir_callee_name(instruction);
  if (g_str_has_prefix(callee, "llvm.dbg."))
    return;
  add_identity(hasher, instruction);
  add(hasher, LLVMGetInstructionOpcode(instruction));
  add(hasher, shape_of_type(LLVMTypeOf(instruction)));
  add(hasher, bridge_optional_flags(instruction));
  add_details(hasher, instruction);

  /* The arguments of these say only where in the source they stand. */
  bool located = strcmp(callee, "__assert_fail") == 0 || g_str_has_prefix(callee, "__ubsan_handle");
  int count = LLVMGetNumOperands(instruction);
  for (int i = located ? count - 1 : 0; i < count; i++)
    add_value(hasher, LLVMGetOperand(instruction, i));

  if (ir_is_call(instruction) && !*callee && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
    g_ptr_array_add(hasher->symbol->indirect_calls, LLVMGetCalledFunctionType(instruction));
}

static void add_function(struct hasher *hasher, LLVMValueRef function) {
  add(hasher, shape_of_type(LLVMGlobalGetValueType(function)));
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    add_identity(hasher, LLVMGetParam(function, i));
  FOR_EACH_BLOCK (block, function)
    add_identity(hasher, LLVMBasicBlockAsValue(block));
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, instruction, instructions)
    add_instruction(hasher, instruction);
}

void shape_measure(struct symbol *symbol) {
  if (!symbol->is_defined)
    return;
  g_ptr_array_set_size(symbol->references, 0);
  g_ptr_array_set_size(symbol->indirect_calls, 0);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  struct hasher hasher = {.symbol = symbol, .numbers = numbers};
  if (symbol->is_function)
    add_function(&hasher, symbol->value);
  else
    add_value(&hasher, LLVMGetInitializer(symbol->value));
  symbol->shape = hasher.hash | 1;
}
