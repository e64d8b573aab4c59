/* Hashes an expression so that it comes out the same wherever it stands, whatever its locals and
 * statics are called, and however its structs are laid out. */
#include "drafts.h"

#include <string.h>

enum { IN_PROGRESS = 2, A_STRUCT, A_LOCAL, A_PARAMETER };

uint64_t mix_codes(uint64_t code, uint64_t more) {
  code = (code * 0xff51afd7ed558ccdu + more + 1) * 0x9e3779b97f4a7c15u;
  return code ^ code >> 29;
}

static bool is_named_struct(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind && !LLVMIsLiteralStruct(type);
}

uint64_t code_of_type(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return mix_codes(code_of_type(LLVMGetElementType(type)), LLVMGetArrayLength2(type));
  return is_named_struct(type) ? A_STRUCT : shape_of_type(type);
}

/* By its name if both sides have that, and otherwise by its offset. */
static uint64_t code_of_field(const struct draft *draft, LLVMTypeRef record, unsigned index) {
  const uint64_t offset = LLVMOffsetOfElement(draft->twin->ir.layout, record, index);
  const struct symbol *function = draft->symbol;
  const struct tc_type *own = struct_named_like(function->unit, record);
  const struct tc_type *other =
      function->counterpart ? struct_named_like(function->counterpart->unit, record) : NULL;
  for (uint32_t i = 0; own && other && i < own->member_count; i++) {
    const struct tc_member *member = &tc_members_of(own)[i];
    const struct tc_member *namesake = (uint64_t)member->position == offset * 8
                                           ? tc_member_named(other, tc_name_at(&member->name))
                                           : NULL;
    if (!namesake)
      continue;
    const bool is_retyped = !(own->flags & TC_IS_PRIVATE) && tc_type_of(member) &&
                            tc_type_of(member)->kind != TC_STRUCT &&
                            tc_has_other_meaning(tc_type_of(namesake), tc_type_of(member));
    return mix_codes(shape_of_text(tc_name_at(&member->name)),
                     is_retyped ? function->unit->side + 1 : 0);
  }
  return offset;
}

/* Whatever uses a changed constant has changed. */
static uint64_t code_of_symbol(const struct draft *draft, const struct symbol *used) {
  const struct symbol *symbol = used->definition ? used->definition : used;
  const enum tc_side side = draft->symbol->unit->side;
  const struct symbol *old = side == TC_NEW && symbol->counterpart ? symbol->counterpart : symbol;
  bool differs = symbol->is_constant && symbol->is_changed;
  return mix_codes(shape_of_text(old->name), differs ? side + 1 : 0);
}

static uint64_t code_of_global(const struct draft *draft, LLVMValueRef global) {
  const struct symbol *symbol = g_hash_table_lookup(draft->symbol->unit->by_value, global);
  if (symbol)
    return code_of_symbol(draft, symbol);
  return LLVMIsAGlobalVariable(global) && LLVMGetInitializer(global)
             ? code_of(draft, LLVMGetInitializer(global))
             : shape_of_text(ir_name(global));
}

static uint64_t code_of_bytes(const char *bytes, size_t size) {
  uint64_t code = size;
  for (size_t i = 0; i < size; i++)
    code = mix_codes(code, (unsigned char)bytes[i]);
  return code;
}

/* With `is_whole` false, operands that are computed stay out. */
static uint64_t code_of_address(const struct draft *draft, LLVMValueRef address, bool is_whole) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  uint64_t code = code_of_type(type);
  for (int i = 0; i < LLVMGetNumOperands(address); i++) {
    LLVMValueRef operand = LLVMGetOperand(address, i);
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      unsigned field = (unsigned)LLVMConstIntGetZExtValue(operand);
      code = mix_codes(code, code_of_field(draft, type, field));
      type = LLVMStructGetTypeAtIndex(type, field);
      continue;
    }
    type = i > 1 ? LLVMGetElementType(type) : type;
    code = mix_codes(code, is_whole || LLVMIsAConstant(operand) ? code_of(draft, operand) : 0);
  }
  return code;
}

static uint64_t code_of_constant(const struct draft *draft, LLVMValueRef constant) {
  size_t size;
  if (LLVMIsAGlobalValue(constant))
    return code_of_global(draft, constant);
  if (LLVMIsAConstantDataSequential(constant)) {
    const char *bytes = bridge_raw_data(constant, &size);
    return code_of_bytes(bytes, size);
  }
  uint64_t code = mix_codes(LLVMGetValueKind(constant), code_of_type(LLVMTypeOf(constant)));
  if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))
    return mix_codes(code, bridge_hash_number(constant));
  if (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMGetElementPtr)
    return code_of_address(draft, constant, true);
  for (int i = 0; !LLVMIsABlockAddress(constant) && i < LLVMGetNumOperands(constant); i++)
    code = mix_codes(code, code_of(draft, LLVMGetOperand(constant, i)));
  return code;
}

static uint64_t details_of(LLVMValueRef instruction) {
  uint64_t code = 0;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMICmp:
    return LLVMGetICmpPredicate(instruction);
  case LLVMFCmp:
    return LLVMGetFCmpPredicate(instruction);
  case LLVMLoad:
  case LLVMStore:
    return mix_codes(LLVMGetVolatile(instruction), LLVMGetOrdering(instruction));
  case LLVMAtomicRMW:
    return LLVMGetAtomicRMWBinOp(instruction);
  case LLVMExtractValue:
  case LLVMInsertValue:
    return LLVMGetIndices(instruction)[0];
  case LLVMShuffleVector:
    for (unsigned i = 0; i < LLVMGetNumMaskElements(instruction); i++)
      code = mix_codes(code, LLVMGetMaskValue(instruction, i));
    return code;
  default:
    return code;
  }
}

static bool is_commutative(LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  return opcode == LLVMAdd || opcode == LLVMMul || opcode == LLVMAnd || opcode == LLVMOr ||
         opcode == LLVMXor || opcode == LLVMPHI;
}

static uint64_t code_of_instruction(const struct draft *draft, LLVMValueRef instruction,
                                    bool is_whole) {
  if (LLVMIsAGetElementPtrInst(instruction))
    return code_of_address(draft, instruction, is_whole);
  uint64_t operands = 0;
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (!LLVMValueIsBasicBlock(operand) && (is_whole || LLVMIsAConstant(operand)))
      operands += mix_codes(code_of(draft, LLVMGetOperand(instruction, i)),
                            is_commutative(instruction) ? 0 : i);
  }
  uint64_t operation = mix_codes(LLVMGetInstructionOpcode(instruction), details_of(instruction));
  return mix_codes(mix_codes(operation, code_of_type(LLVMTypeOf(instruction))), operands);
}

uint64_t code_of_operation(const struct draft *draft, LLVMValueRef instruction) {
  return code_of_instruction(draft, instruction, false);
}

/* All are put as == or <, so that `a > b` and `!(a <= b)` are one. */
static uint64_t code_of_comparison(const struct draft *draft, LLVMValueRef comparison) {
  const LLVMIntPredicate test = LLVMGetICmpPredicate(comparison);
  const bool is_equality = test == LLVMIntEQ || test == LLVMIntNE;
  const bool is_upper = test == LLVMIntUGT || test == LLVMIntSGT;
  const bool is_at_most = test == LLVMIntULE || test == LLVMIntSLE;
  const bool is_at_least = test == LLVMIntUGE || test == LLVMIntSGE;
  uint64_t left = code_of(draft, LLVMGetOperand(comparison, is_upper || is_at_most));
  uint64_t right = code_of(draft, LLVMGetOperand(comparison, !(is_upper || is_at_most)));
  uint64_t code = is_equality ? mix_codes(MIN(left, right), MAX(left, right))
                              : mix_codes(mix_codes(left, right), test >= LLVMIntSGT);
  return (code & ~(uint64_t)NEGATED) | (test == LLVMIntNE || is_at_most || is_at_least);
}

static bool is_negation(LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  return LLVMGetInstructionOpcode(instruction) == LLVMXor &&
         LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 1 &&
         LLVMGetOperand(instruction, 1) == LLVMConstAllOnes(type);
}

static uint64_t number_of_parameter(LLVMValueRef parameter) {
  uint64_t number = 0;
  while ((parameter = LLVMGetPreviousParam(parameter)))
    number++;
  return number;
}

static uint64_t compute_code(const struct draft *draft, LLVMValueRef value) {
  size_t size;
  if (LLVMIsAConstant(value))
    return code_of_constant(draft, value);
  if (LLVMIsAArgument(value))
    return mix_codes(A_PARAMETER, number_of_parameter(value));
  if (LLVMIsAInlineAsm(value)) {
    const char *text = LLVMGetInlineAsmAsmString(value, &size);
    uint64_t code = code_of_bytes(text, size);
    text = LLVMGetInlineAsmConstraintString(value, &size);
    return mix_codes(code, code_of_bytes(text, size));
  }
  if (!LLVMIsAInstruction(value))
    return 0;
  if (LLVMIsAAllocaInst(value))
    return mix_codes(mix_codes(A_LOCAL, local_at(draft, value)->identity),
                     code_of(draft, LLVMGetOperand(value, 0)));
  const struct local *read =
      LLVMIsALoadInst(value) ? local_at(draft, LLVMGetOperand(value, 0)) : NULL;
  if (read && read->argument)
    return code_of(draft, read->argument);
  if (is_negation(value))
    return code_of(draft, LLVMGetOperand(value, 0)) ^ NEGATED;
  return LLVMIsAICmpInst(value) ? code_of_comparison(draft, value)
                                : code_of_instruction(draft, value, true);
}

uint64_t code_of(const struct draft *draft, LLVMValueRef value) {
  void *known;
  if (g_hash_table_lookup_extended(draft->codes, value, NULL, &known))
    return GPOINTER_TO_SIZE(known);
  g_hash_table_insert(draft->codes, value,
                      GSIZE_TO_POINTER(IN_PROGRESS)); /* a phi may be a cycle */
  uint64_t code = compute_code(draft, value);
  g_hash_table_insert(draft->codes, value, GSIZE_TO_POINTER(code));
  return code;
}
