/* Finds out whether changed code uses a callback's result as data, such as a score, or only as a
 * status. If it is data, the order of the callback's calls is not compared. */
#include "check.h"

static bool is_used_as_data(LLVMValueRef value, int depth);

static bool is_loaded_as_data(LLVMValueRef local, int depth) {
  FOR_EACH_USE (use, local)
    if (LLVMIsALoadInst(LLVMGetUser(use)) && is_used_as_data(LLVMGetUser(use), depth + 1))
      return true;
  return false;
}

static bool ranks_two_values(LLVMValueRef comparison) {
  bool is_equality =
      LLVMIsAICmpInst(comparison) && (LLVMGetICmpPredicate(comparison) == LLVMIntEQ ||
                                      LLVMGetICmpPredicate(comparison) == LLVMIntNE);
  return !is_equality && !LLVMIsAConstant(LLVMGetOperand(comparison, 0)) &&
         !LLVMIsAConstant(LLVMGetOperand(comparison, 1));
}

/* A status is tested against constants or returned. Data is ranked, as in `score > best`. */
static bool is_used_as_data(LLVMValueRef value, int depth) {
  enum { DEEPEST = 3 };
  FOR_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (is_sanitizer_check(user))
      continue;
    if (LLVMIsACmpInst(user) && ranks_two_values(user))
      return true;
    if (depth < DEEPEST && LLVMIsACastInst(user) && is_used_as_data(user, depth + 1))
      return true;
    if (depth < DEEPEST && LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 1)) &&
        is_loaded_as_data(LLVMGetOperand(user, 1), depth))
      return true;
  }
  return false;
}

static bool weighs_answers(LLVMValueRef function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (ir_is_call(at) && !LLVMIsAConstant(LLVMGetCalledValue(at)) && is_used_as_data(at, 0))
      return true;
  return false;
}

bool change_weighs_answers(const struct check *check) {
  FOR_EACH (const struct symbol *, symbol, check->definitions[TC_OLD])
    if (symbol->is_function && symbol->is_wanted && symbol->is_changed &&
        weighs_answers(symbol->value))
      return true;
  return false;
}
