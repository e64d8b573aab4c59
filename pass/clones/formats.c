/* A format that comes from the caller may ask for more than a call passes. It would then print
 * whatever the registers hold, which differs between any two builds. So such calls get spare
 * arguments. They are not zero, so that a missing pointer still faults. */
#include "twin.h"

#include <string.h>

enum { SPARES_OF_A_SORT = 16 };

static bool has_open_format(LLVMValueRef call) {
  LLVMTypeRef type = LLVMGetCalledFunctionType(call);
  const unsigned fixed = LLVMCountParamTypes(type);
  if (!LLVMIsFunctionVarArg(type) || fixed == 0 || !strstr(ir_callee_name(call), "printf") ||
      LLVMIsAConstant(LLVMGetOperand(call, fixed - 1)))
    return false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (LLVMGetCallSiteEnumAttribute(call, i + 1,
                                     LLVMGetEnumAttributeKindForName("byval", strlen("byval"))))
      return false;
  return true;
}

static void add_spares(struct ir *ir, LLVMValueRef call) {
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    g_ptr_array_add(arguments, LLVMGetOperand(call, i));
  for (int i = 0; i < SPARES_OF_A_SORT; i++) {
    g_ptr_array_add(arguments, ir_number(ir, 1));
    g_ptr_array_add(arguments, LLVMConstReal(LLVMDoubleTypeInContext(ir->context), 1));
  }
  ir_position_before(ir, call);
  LLVMValueRef longer =
      LLVMBuildCall2(ir->builder, LLVMGetCalledFunctionType(call), LLVMGetCalledValue(call),
                     (LLVMValueRef *)arguments->pdata, arguments->len, "");
  LLVMReplaceAllUsesWith(call, longer);
  LLVMInstructionEraseFromParent(call);
}

void pad_open_formats(struct ir *ir, LLVMValueRef clone) {
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (LLVMIsACallInst(at) && has_open_format(at))
      add_spares(ir, at);
}
