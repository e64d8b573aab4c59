/* Drops each UBSan check that is dominated by a check of the same condition. Only the first
 * undefined behaviour of a call counts, and most checks are of a pointer that has just been
 * checked. */
#include "check.h"

#include <string.h>

/* Clang branches to the handler when its condition is false. */
static bool is_ubsan_check(LLVMValueRef branch) {
  if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) || !is_sanitizer_check(branch))
    return false;
  for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 1)); at;
       at = LLVMGetNextInstruction(at))
    if (ir_is_call(at))
      return strcmp(ir_callee_name(at), "__twincall_undefined") == 0;
  return false;
}

/* Blocks come in dominator order. `covered_up_to` maps a condition to the `end` of its latest kept
 * check, which dominates all the blocks with a lower number that are still to come. */
static void drop_if_covered(LLVMBasicBlockRef block, unsigned number, unsigned end,
                            void *covered_up_to) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
  if (!is_ubsan_check(branch))
    return;
  LLVMValueRef condition = LLVMGetCondition(branch);
  if (number < GPOINTER_TO_UINT(g_hash_table_lookup(covered_up_to, condition)))
    LLVMSetCondition(branch, LLVMConstInt(LLVMTypeOf(condition), true, false));
  else
    g_hash_table_insert(covered_up_to, condition, GUINT_TO_POINTER(end));
}

void drop_repeated_checks(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function) ||
        ir_has_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
      continue;
    g_autoptr(GHashTable) covered_up_to = g_hash_table_new(NULL, NULL);
    bridge_each_block_by_dominance(function, drop_if_covered, covered_up_to);
  }
}
