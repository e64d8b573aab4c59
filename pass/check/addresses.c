/* Lets the control run pretend that variables, literals and functions lie elsewhere. Code learns an
 * address only by casting a pointer to an integer, so the worker shifts the result of each cast. */
#include "check.h"

static bool is_word(const struct ir *ir, LLVMValueRef value) {
  return LLVMTypeOf(value) == ir->i64 || LLVMTypeOf(value) == ir->i32;
}

/* The distance between two pointers is the same wherever they lie. */
static bool is_only_subtracted(LLVMValueRef number) {
  FOR_EACH_USE (use, number) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMGetInstructionOpcode(user) != LLVMSub)
      return false;
    for (int i = 0; i < 2; i++)
      if (!LLVMIsAPtrToIntInst(LLVMGetOperand(user, i)))
        return false;
  }
  return true;
}

static LLVMValueRef build_shift(struct ir *ir, LLVMValueRef pointer) {
  return IR_HOOK(ir, "__twincall_shift_address", ir->pointer, pointer);
}

/* Clang folds `(uintptr_t)&table + 1` into a constant. Rebuilds such a constant as instructions
 * with the address shifted, and returns any other value unchanged. */
static LLVMValueRef build_from_constant(struct ir *ir, LLVMValueRef value) {
  if (!LLVMIsAConstantExpr(value) || !is_word(ir, value))
    return value;
  LLVMOpcode operation = LLVMGetConstOpcode(value);
  if (operation == LLVMPtrToInt)
    return LLVMBuildPtrToInt(ir->builder, build_shift(ir, LLVMGetOperand(value, 0)),
                             LLVMTypeOf(value), "");
  LLVMValueRef first = build_from_constant(ir, LLVMGetOperand(value, 0));
  if (LLVMGetNumOperands(value) == 1)
    return LLVMBuildCast(ir->builder, operation, first, LLVMTypeOf(value), "");
  return LLVMGetNumOperands(value) == 2
             ? LLVMBuildBinOp(ir->builder, operation, first,
                              build_from_constant(ir, LLVMGetOperand(value, 1)), "")
             : value;
}

static void shift_constants(struct ir *ir, LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (!LLVMIsAConstantExpr(operand) || !is_word(ir, operand))
      continue;
    ir_position_before(ir, instruction);
    LLVMSetOperand(instruction, i, build_from_constant(ir, operand));
  }
}

static void shift_back(struct ir *ir, LLVMValueRef pointer) {
  ir_position_before(ir, LLVMGetNextInstruction(pointer));
  LLVMValueRef call = IR_HOOK(ir, "__twincall_unshift_address", ir->pointer, pointer);
  LLVMReplaceAllUsesWith(pointer, call);
  LLVMSetOperand(call, 0, pointer);
}

static void shift_in(struct ir *ir, LLVMValueRef function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (is_sanitizer_check(at))
      continue;
    shift_constants(ir, at);
    if (LLVMIsAIntToPtrInst(at) && LLVMTypeOf(at) == ir->pointer) {
      shift_back(ir, at);
    } else if (LLVMIsAPtrToIntInst(at) && LLVMTypeOf(LLVMGetOperand(at, 0)) == ir->pointer &&
               !is_only_subtracted(at)) {
      ir_position_before(ir, at);
      LLVMSetOperand(at, 0, build_shift(ir, LLVMGetOperand(at, 0)));
    }
  }
}

void let_statics_move(struct check *check) {
  for (int side = 0; !check->is_single && side < TC_SIDES; side++)
    FOR_EACH (const struct symbol *, symbol, check->definitions[side])
      if (symbol->is_function && symbol->is_wanted)
        shift_in(&check->twin.ir, symbol->value);
}
