/* UBSan checks nearly every use of a pointer, and each check is a branch. With counters on those,
 * most counters would only repeat their neighbours. So the checks are taken out while LLVM places
 * its counters, and then put back. Checks of arithmetic stay, since an overflow is worth keeping.
 */
#include "coverage.h"

#include "check.h"

#include <llvm-c/DebugInfo.h>

struct lifted_check {
  LLVMValueRef branch; /* detached from its block while the check is out */
  LLVMValueRef jump;   /* takes the place of `branch` meanwhile */
  LLVMBasicBlockRef handler;
  unsigned handler_index; /* among the successors */
};

static bool reports_bad_pointer(LLVMBasicBlockRef block) {
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    if (!g_str_equal(ir_callee_name(at), "__twincall_undefined"))
      continue;
    const char *handler = ir_name(LLVMGetOperand(at, 1));
    return g_str_has_prefix(handler, "__ubsan_handle_type_mismatch") ||
           g_str_has_prefix(handler, "__ubsan_handle_pointer_overflow");
  }
  return false;
}

/* Whether the block has one predecessor and only jumps on to `back`. A handler that the optimizer
 * has merged with other code does not. */
static bool is_detour(LLVMBasicBlockRef block, LLVMBasicBlockRef back) {
  LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
  return !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block))) &&
         LLVMGetInstructionOpcode(last) == LLVMBr && LLVMGetNumSuccessors(last) == 1 &&
         LLVMGetSuccessor(last, 0) == back;
}

/* Whether only the check and its handler lead to the block. Then LLVM splits no edge into it, which
 * would change its phi nodes. */
static bool has_two_uses(LLVMBasicBlockRef block) {
  unsigned count = 0;
  for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use && count < 3;
       use = LLVMGetNextUse(use))
    count++;
  return count == 2;
}

static void find_checks(LLVMValueRef function, GArray *checks) {
  FOR_EACH_BLOCK (block, function) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    if (LLVMGetInstructionOpcode(branch) != LLVMBr || LLVMGetNumSuccessors(branch) != 2)
      continue;
    for (unsigned i = 0; i < 2; i++) {
      LLVMBasicBlockRef handler = LLVMGetSuccessor(branch, i);
      LLVMBasicBlockRef next = LLVMGetSuccessor(branch, 1 - i);
      if (is_detour(handler, next) && has_two_uses(next) && reports_bad_pointer(handler))
        g_array_append_vals(checks, &(struct lifted_check){branch, NULL, handler, i}, 1);
    }
  }
}

/* LLVM counts even a detached branch as a predecessor of its targets. So the detached branch and
 * the handler's jump are both pointed at the handler. */
static void lift(LLVMBuilderRef builder, struct lifted_check *check) {
  const unsigned next_index = 1 - check->handler_index;
  LLVMPositionBuilderBefore(builder, check->branch);
  check->jump = LLVMBuildBr(builder, LLVMGetSuccessor(check->branch, next_index));
  LLVMInstructionRemoveFromParent(check->branch);
  LLVMSetSuccessor(check->branch, next_index, check->handler);
  LLVMSetSuccessor(LLVMGetBasicBlockTerminator(check->handler), 0, check->handler);
  LLVMRemoveBasicBlockFromParent(check->handler);
}

/* The handler goes to the end of the function, off the hot path, since unoptimized code is laid out
 * in block order. */
static void put_back(LLVMBuilderRef builder, const struct lifted_check *check) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(check->jump);
  LLVMBasicBlockRef next = LLVMGetSuccessor(check->jump, 0);
  LLVMAppendExistingBasicBlock(LLVMGetBasicBlockParent(block), check->handler);
  LLVMSetSuccessor(LLVMGetBasicBlockTerminator(check->handler), 0, next);
  LLVMSetSuccessor(check->branch, 1 - check->handler_index, next);
  LLVMPositionBuilderBefore(builder, check->jump);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(check->branch));
  LLVMInsertIntoBuilder(builder, check->branch);
  LLVMInstructionEraseFromParent(check->jump);
}

void add_coverage_of_own_branches(LLVMModuleRef module) {
  g_autoptr(GArray) checks = g_array_new(false, false, sizeof(struct lifted_check));
  FOR_EACH_FUNCTION (function, module)
    if (!ir_has_attribute(function, LLVMAttributeFunctionIndex, "nosanitize_coverage"))
      find_checks(function, checks);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (guint i = 0; i < checks->len; i++)
    lift(builder, &g_array_index(checks, struct lifted_check, i));
  bridge_add_sanitizer_coverage(module);
  for (guint i = 0; i < checks->len; i++)
    put_back(builder, &g_array_index(checks, struct lifted_check, i));
  LLVMDisposeBuilder(builder);
}
