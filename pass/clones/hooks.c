/* The common paths of the runtime's other hooks, written into clones after the optimizer. */
#include "twin.h"

#include <string.h>

void hide_from_sanitizers(const struct ir *ir, LLVMValueRef instruction) {
  LLVMSetMetadata(instruction,
                  LLVMGetMDKindIDInContext(ir->context, "nosanitize", strlen("nosanitize")),
                  LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, NULL, 0)));
}

LLVMValueRef load_state(struct ir *ir, LLVMValueRef state, LLVMTypeRef type, size_t offset) {
  LLVMValueRef value = LLVMBuildLoad2(ir->builder, type, ir_build_offset(ir, state, offset), "");
  hide_from_sanitizers(ir, value);
  return value;
}

/* The rare call then costs the common path no spills. Merged calls would lose their source line. */
void keep_registers(LLVMValueRef call) {
  LLVMSetInstructionCallConv(call, LLVMPreserveMostCallConv);
  LLVMSetFunctionCallConv(LLVMGetCalledValue(call), LLVMPreserveMostCallConv);
  ir_add_attribute(call, "nomerge");
}

/* The hook is called only if `is_unknown`; otherwise `known` is its answer. */
static void call_only_if(struct ir *ir, LLVMValueRef call, LLVMValueRef is_unknown,
                         LLVMValueRef known) {
  LLVMBasicBlockRef usual = LLVMGetInstructionParent(call);
  LLVMValueRef rare_end = bridge_insert_if(is_unknown, call);
  LLVMBasicBlockRef rare = LLVMGetInstructionParent(rare_end);
  ir_position_before(ir, call);
  LLVMValueRef answer = LLVMBuildPhi(ir->builder, ir->pointer, "");
  LLVMReplaceAllUsesWith(call, answer);
  LLVMInstructionRemoveFromParent(call);
  LLVMPositionBuilderBefore(ir->builder, rare_end);
  LLVMInsertIntoBuilder(ir->builder, call);
  LLVMAddIncoming(answer, (LLVMValueRef[]){known, call}, (LLVMBasicBlockRef[]){usual, rare}, 2);
}

/* The record's first word is the hook's answer, once it has one that lasts. */
static void skip_when_answered(struct ir *ir, LLVMValueRef call) {
  ir_position_before(ir, call);
  LLVMValueRef known = load_state(ir, LLVMGetOperand(call, 0), ir->pointer, 0);
  call_only_if(ir, call, LLVMBuildIsNull(ir->builder, known, ""), known);
}

static void skip_when_credited(struct ir *ir, LLVMValueRef state, LLVMValueRef call) {
  ir_position_before(ir, call);
  LLVMValueRef known = load_state(ir, LLVMGetOperand(call, 0), ir->pointer, 0);
  LLVMValueRef hears_all =
      load_state(ir, state, ir->i8, offsetof(struct tc_inline_state, hears_all_probes));
  call_only_if(ir, call,
               LLVMBuildOr(ir->builder, LLVMBuildIsNull(ir->builder, known, ""),
                           LLVMBuildIsNotNull(ir->builder, hears_all, ""), ""),
               known);
}

void look_up_callees_inline(struct ir *ir, LLVMValueRef clone, LLVMValueRef state,
                            enum tc_side side) {
  const size_t table = offsetof(struct tc_inline_state, callees) +
                       (size_t)side * TC_CALLEE_SLOTS * sizeof(struct tc_callee);
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, call, instructions) {
    if (strcmp(ir_callee_name(call), "__twincall_callee") != 0)
      continue;
    ir_position_before(ir, call);
    LLVMValueRef target = LLVMGetOperand(call, 0);
    LLVMValueRef position =
        LLVMBuildAnd(ir->builder, LLVMBuildPtrToInt(ir->builder, target, ir->i64, ""),
                     ir_number(ir, (TC_CALLEE_SLOTS - 1) * sizeof(struct tc_callee)), "");
    LLVMValueRef slot = LLVMBuildGEP2(ir->builder, ir->i8, state, &position, 1, "");
    LLVMValueRef plain =
        load_state(ir, slot, ir->pointer, table + offsetof(struct tc_callee, plain));
    LLVMValueRef known =
        load_state(ir, slot, ir->pointer, table + offsetof(struct tc_callee, clone));
    call_only_if(ir, call, LLVMBuildICmp(ir->builder, LLVMIntNE, plain, target, ""), known);
  }
}

static void note_change(struct ir *ir, LLVMValueRef state, LLVMValueRef before) {
  ir_position_before(ir, before);
  LLVMValueRef flag = ir_build_offset(ir, state, offsetof(struct tc_inline_state, met_change));
  hide_from_sanitizers(ir, LLVMBuildStore(ir->builder, LLVMConstInt(ir->i8, 1, false), flag));
}

void expand_hooks(struct ir *ir, LLVMValueRef clone, LLVMValueRef state) {
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, call, instructions) {
    const char *name = ir_callee_name(call);
    if (strcmp(name, "__twincall_import") == 0) {
      skip_when_answered(ir, call);
    } else if (strcmp(name, "__twincall_enter") == 0) {
      note_change(ir, state, call);
      skip_when_answered(ir, call);
    } else if (strcmp(name, "__twincall_probe") == 0) {
      note_change(ir, state, call);
      skip_when_credited(ir, state, call);
    } else if (strcmp(name, "twincall.fill") == 0) {
      ir_position_before(ir, call);
      LLVMReplaceAllUsesWith(call,
                             load_state(ir, state, ir->i8, offsetof(struct tc_inline_state, fill)));
      LLVMInstructionEraseFromParent(call);
    }
  }
}
