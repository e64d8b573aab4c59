/* Thunks let the runtime call a function of any signature, from a frame of arguments. */
#include "twin.h"

#include <string.h>

struct frame lay_out_frame(const struct ir *ir, LLVMValueRef function) {
  struct frame frame = {.count = LLVMCountParams(function)};
  frame.offsets = g_new(uint64_t, frame.count + 1);
  uint64_t at = 0;
  for (unsigned i = 0; i < frame.count; i++) {
    frame.offsets[i] = at;
    at += (LLVMABISizeOfType(ir->layout, LLVMTypeOf(LLVMGetParam(function, i))) + 7) / 8 * 8;
  }
  frame.offsets[frame.count] = at;
  return frame;
}

LLVMTypeRef result_type(LLVMValueRef function) {
  return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

/* The C type `bool` is one bit in a register and a whole byte in memory. */
void store_value(struct ir *ir, LLVMValueRef value, LLVMValueRef address) {
  if (LLVMTypeOf(value) == LLVMInt1TypeInContext(ir->context))
    value = LLVMBuildZExt(ir->builder, value, ir->i8, "");
  LLVMSetAlignment(LLVMBuildStore(ir->builder, value, address), sizeof(uint64_t));
}

LLVMValueRef load_value(struct ir *ir, LLVMTypeRef type, LLVMValueRef address) {
  bool is_bit = type == LLVMInt1TypeInContext(ir->context);
  LLVMValueRef value = LLVMBuildLoad2(ir->builder, is_bit ? ir->i8 : type, address, "");
  LLVMSetAlignment(value, sizeof(uint64_t));
  return is_bit ? LLVMBuildTrunc(ir->builder, value, type, "") : value;
}

/* Variable arguments cannot be passed on. A copy of the function takes one, the address of the
 * shim's va_list, and starts from that wherever the original started from its own. */
static LLVMValueRef copy_for_va_list(struct ir *ir, LLVMValueRef function) {
  LLVMValueRef copy = bridge_clone_function(function);
  ir_make_internal(copy);
  g_autoptr(GPtrArray) instructions = ir_instructions(copy);
  FOR_EACH (LLVMValueRef, start, instructions) {
    if (!g_str_has_prefix(ir_callee_name(start), "llvm.va_start"))
      continue;
    LLVMValueRef own = LLVMGetOperand(start, 0);
    ir_position_before(ir, LLVMGetNextInstruction(start));
    LLVMValueRef shims = LLVMBuildVAArg(ir->builder, own, ir->pointer, "");
    ir_call_intrinsic(ir, "llvm.va_copy", (LLVMValueRef[]){own, shims}, 2);
  }
  return copy;
}

/* Vector arguments travel differently unless caller and callee are built for the same processor. */
static void copy_code_settings(LLVMValueRef from, LLVMValueRef to) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
  g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
  LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < count; i++)
    if (LLVMIsStringAttribute(attributes[i]) ||
        LLVMGetEnumAttributeKind(attributes[i]) ==
            LLVMGetEnumAttributeKindForName("uwtable", strlen("uwtable")))
      LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
  LLVMRemoveStringAttributeAtIndex(to, LLVMAttributeFunctionIndex, CLONE_ATTRIBUTE,
                                   strlen(CLONE_ATTRIBUTE));
}

LLVMValueRef add_thunk(struct ir *ir, LLVMValueRef callee, const struct frame *frame) {
  LLVMTypeRef callee_type = LLVMGlobalGetValueType(callee);
  g_autofree char *name = g_strconcat("twincall.run.", ir_name(callee), NULL);
  if (LLVMIsFunctionVarArg(callee_type))
    callee = copy_for_va_list(ir, callee);
  /* A thunk has no barriers, so no clone may end up inside one. */
  ir_remove_attribute(callee, LLVMAttributeFunctionIndex, "alwaysinline");

  LLVMValueRef thunk = ir_add_function(
      ir, name, LLVMFunctionType(ir->nothing, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, false));
  copy_code_settings(callee, thunk);
  g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, frame->count + 1);
  for (unsigned i = 0; i < frame->count; i++)
    arguments[i] = load_value(ir, LLVMTypeOf(LLVMGetParam(callee, i)),
                              ir_build_offset(ir, LLVMGetParam(thunk, 0), frame->offsets[i]));
  unsigned count = frame->count;
  if (LLVMIsFunctionVarArg(callee_type))
    arguments[count++] = ir_build_offset(ir, LLVMGetParam(thunk, 0), frame->offsets[frame->count]);
  LLVMValueRef call = LLVMBuildCall2(ir->builder, callee_type, callee, arguments, count, "");
  bridge_copy_call_attributes(callee, call);
  ir_add_attribute(call, "noinline");
  if (result_type(callee) != ir->nothing)
    store_value(ir, call, LLVMGetParam(thunk, 1));
  LLVMBuildRetVoid(ir->builder);
  return thunk;
}

uint64_t result_in_memory(const struct ir *ir, LLVMValueRef function) {
  LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(
      function, 1, LLVMGetEnumAttributeKindForName("sret", strlen("sret")));
  return attribute ? LLVMABISizeOfType(ir->layout, LLVMGetTypeAttributeValue(attribute)) : 0;
}

uint64_t result_size(const struct ir *ir, LLVMValueRef function) {
  return result_type(function) == ir->nothing
             ? result_in_memory(ir, function)
             : LLVMABISizeOfType(ir->layout, result_type(function));
}
