#include "flow.h"

#include <string.h>

enum { LONGEST_CHAIN = 16 };

static LLVMValueRef only_value_of(LLVMValueRef local) {
  LLVMValueRef value = NULL;
  FOR_EACH_USE (use, local) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user) || LLVMIsAIntrinsicInst(user) || is_sanitizer_check(user))
      continue;
    if (value || !LLVMIsAStoreInst(user) || LLVMGetOperand(user, 1) != local)
      return NULL;
    value = LLVMGetOperand(user, 0);
  }
  return value;
}

LLVMValueRef value_behind(LLVMValueRef value) {
  for (int i = 0; i < LONGEST_CHAIN && LLVMIsALoadInst(value); i++) {
    LLVMValueRef local = LLVMIsAAllocaInst(LLVMGetOperand(value, 0));
    LLVMValueRef stored = local ? only_value_of(local) : NULL;
    if (!stored)
      break;
    value = stored;
  }
  return value;
}

LLVMValueRef origin_of(LLVMValueRef pointer) {
  pointer = value_behind(pointer);
  for (int i = 0; i < LONGEST_CHAIN && LLVMIsAGetElementPtrInst(pointer); i++)
    pointer = value_behind(LLVMGetOperand(pointer, 0));
  return pointer;
}

const struct symbol *named_callee(const struct unit *unit, LLVMValueRef call) {
  return ir_is_call(call) ? g_hash_table_lookup(unit->by_value, LLVMGetCalledValue(call)) : NULL;
}

const struct symbol *body_of_callee(const struct unit *unit, LLVMValueRef call) {
  const struct symbol *callee = named_callee(unit, call);
  return callee && callee->definition && callee->definition->is_function ? callee->definition
                                                                         : NULL;
}

GPtrArray *calls_of(const struct check *check, const struct symbol *function) {
  GPtrArray *calls = g_ptr_array_new();
  FOR_EACH (const struct unit *, unit, check->twin.units) {
    const struct symbol *named = unit_find(unit, function->name);
    if (named && named->definition == function)
      g_ptr_array_extend_and_steal(calls, ir_calls_to(named->value));
  }
  return calls;
}

LLVMValueRef argument_for(const struct check *check, const struct symbol *function,
                          const struct tc_member *parameter) {
  struct frame frame = lay_out_frame(&check->twin.ir, function->value);
  g_autofree uint64_t *offsets = frame.offsets;
  for (unsigned i = 0; i < frame.count; i++)
    if ((int64_t)offsets[i] * 8 == parameter->position)
      return LLVMGetParam(function->value, i);
  return NULL;
}

unsigned number_of_argument(LLVMValueRef argument) {
  unsigned number = 0;
  while ((argument = LLVMGetPreviousParam(argument)))
    number++;
  return number;
}

/* Drops the suffix that LLVM adds to tell equally named types apart, as in "struct.node.12". */
const char *struct_of_field(LLVMValueRef step) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
  const char *name = LLVMGetNumOperands(step) == 3 && LLVMGetTypeKind(type) == LLVMStructTypeKind
                         ? LLVMGetStructName(type)
                         : NULL;
  if (!name || !g_str_has_prefix(name, "struct."))
    return NULL;
  name += strlen("struct.");
  g_autofree char *own = g_strndup(name, strcspn(name, "."));
  return g_intern_string(own);
}

bool is_same_field(LLVMValueRef one, LLVMValueRef other) {
  return LLVMIsAGetElementPtrInst(one) && LLVMIsAGetElementPtrInst(other) &&
         LLVMGetGEPSourceElementType(one) == LLVMGetGEPSourceElementType(other) &&
         LLVMGetOperand(one, LLVMGetNumOperands(one) - 1) ==
             LLVMGetOperand(other, LLVMGetNumOperands(other) - 1);
}
