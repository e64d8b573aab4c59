/* A worker's stack is larger than a program's, and no input is large enough to overflow it. So if a
 * patch adds a variable-length array or alloca, a call in which it reaches LARGE_STACK_ARRAY bytes
 * is inconclusive. */
#include "check.h"

static bool has_variable_size(LLVMValueRef at) {
  return LLVMIsAAllocaInst(at) && !LLVMIsAConstant(LLVMGetOperand(at, 0));
}

static unsigned count_arrays(const struct check *check, enum tc_side side, GPtrArray *found) {
  unsigned count = 0;
  FOR_EACH (const struct symbol *, function, check->definitions[side]) {
    g_autoptr(GPtrArray) instructions = is_new_code(function) && function->value
                                            ? ir_instructions(function->value)
                                            : g_ptr_array_new();
    FOR_EACH (LLVMValueRef, at, instructions) {
      count += has_variable_size(at);
      if (found && has_variable_size(at))
        g_ptr_array_add(found, at);
    }
  }
  return count;
}

void watch_new_stack_arrays(struct check *check) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) arrays = g_ptr_array_new();
  if (check->is_single || count_arrays(check, TC_NEW, arrays) <= count_arrays(check, TC_OLD, NULL))
    return;
  FOR_EACH (LLVMValueRef, array, arrays) {
    const uint64_t each = MAX(LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(array)), 1);
    ir_position_before(ir, array);
    LLVMValueRef count =
        LLVMBuildIntCast2(ir->builder, LLVMGetOperand(array, 0), ir->i64, false, "");
    LLVMValueRef is_large =
        LLVMBuildICmp(ir->builder, LLVMIntUGE, count, ir_number(ir, LARGE_STACK_ARRAY / each), "");
    IR_HOOK(ir, "__twincall_grow_stack", ir->nothing,
            LLVMBuildZExt(ir->builder, is_large, ir->i64, ""));
  }
}
