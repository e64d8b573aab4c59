/* Finds code that always ends in abort(). It can run only in calls that fault, so such a call
 * counts as having run it. */
#include "drafts.h"

#include <string.h>

enum { MOST_BLOCKS = 200, DEEPEST_CALL = 2 };

static bool ends_in_abort(const struct unit *unit, LLVMValueRef start, unsigned depth);

static bool aborts(const struct unit *unit, LLVMValueRef call, unsigned depth) {
  const struct symbol *callee = g_hash_table_lookup(unit->by_value, LLVMGetCalledValue(call));
  const char *name = callee ? callee->name : ir_callee_name(call);
  if (strcmp(name, "abort") == 0 || strcmp(name, "llvm.trap") == 0 ||
      strcmp(name, "__assert_fail") == 0)
    return true;
  const struct symbol *body = callee && callee->definition ? callee->definition : callee;
  return body && body->is_function && body->is_defined && depth < DEEPEST_CALL &&
         !LLVMIsDeclaration(body->value) &&
         ends_in_abort(body->unit, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(body->value)),
                       depth + 1);
}

static bool ends_in_abort(const struct unit *unit, LLVMValueRef start, unsigned depth) {
  g_autoptr(GPtrArray) starts = g_ptr_array_new();
  g_ptr_array_add(starts, start);
  bool has_abort = false;
  for (guint i = 0; i < starts->len; i++) {
    LLVMValueRef at = starts->pdata[i];
    while (!LLVMIsATerminatorInst(at) && !(ir_is_call(at) && aborts(unit, at, depth)))
      at = LLVMGetNextInstruction(at);
    has_abort |= !LLVMIsATerminatorInst(at);
    if (!LLVMIsATerminatorInst(at))
      continue;
    if (LLVMGetNumSuccessors(at) == 0 || starts->len > MOST_BLOCKS)
      return false;
    for (unsigned way = 0; way < LLVMGetNumSuccessors(at); way++) {
      LLVMValueRef next = LLVMGetFirstInstruction(LLVMGetSuccessor(at, way));
      if (!g_ptr_array_find(starts, next, NULL))
        g_ptr_array_add(starts, next);
    }
  }
  return has_abort;
}

bool is_bound_to_abort(const struct unit *unit, LLVMValueRef start) {
  return ends_in_abort(unit, start, 0);
}
