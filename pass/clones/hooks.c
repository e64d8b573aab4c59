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

enum { LOOP_STEPS = 1024, BRIEF_LOOP_TRIPS = 1024 };

static void build_steps(struct ir *ir, LLVMValueRef state, uint64_t steps, LLVMValueRef before) {
  const size_t offset = offsetof(struct tc_inline_state, steps);
  ir_position_before(ir, before);
  LLVMValueRef left =
      LLVMBuildSub(ir->builder, load_state(ir, state, ir->i64, offset), ir_number(ir, steps), "");
  hide_from_sanitizers(ir, LLVMBuildStore(ir->builder, left, ir_build_offset(ir, state, offset)));
  LLVMValueRef spent = LLVMBuildICmp(ir->builder, LLVMIntSLT, left, ir_number(ir, 0), "");
  ir_position_before(ir, bridge_insert_if(spent, before));
  keep_registers(ir_call_hook(ir, "__twincall_tick", ir->nothing, NULL, 0));
}

/* Loops count in a register, and pass their steps on to the thread's count in batches. */
static void count_loop_steps(struct ir *ir, LLVMValueRef clone, LLVMValueRef state,
                             const GPtrArray *places) {
  LLVMValueRef batch = LLVMConstInt(ir->i32, LOOP_STEPS, false);
  ir_position_at_entry(ir, clone);
  LLVMValueRef counter = LLVMBuildAlloca(ir->builder, ir->i32, "");
  LLVMBuildStore(ir->builder, batch, counter);
  FOR_EACH (LLVMValueRef, place, places) {
    ir_position_before(ir, place);
    LLVMValueRef left = LLVMBuildSub(ir->builder, LLVMBuildLoad2(ir->builder, ir->i32, counter, ""),
                                     LLVMConstInt(ir->i32, 1, false), "");
    LLVMBuildStore(ir->builder, left, counter);
    LLVMValueRef rare = bridge_insert_if(LLVMBuildIsNull(ir->builder, left, ""), place);
    ir_position_before(ir, rare);
    build_steps(ir, state, LOOP_STEPS, LLVMBuildStore(ir->builder, batch, counter));
  }
  bridge_promote_to_register(counter);
}

static bool may_recurse(LLVMValueRef instruction) {
  if (!ir_is_call(instruction))
    return false;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  return !LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee);
}

static void note_header(LLVMBasicBlockRef block, LLVMBasicBlockRef header, void *loops) {
  g_hash_table_insert(loops, block, header);
}

static bool stays_in_brief_loop(GHashTable *loops, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  return g_hash_table_lookup(loops, from) == to;
}

/* Every cycle of blocks has an edge that leads backwards in their order. */
void add_step_counts(struct ir *ir, LLVMValueRef clone, LLVMValueRef state, bool is_lenient) {
  g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) places = g_ptr_array_new();
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  g_autoptr(GHashTable) brief = g_hash_table_new(NULL, NULL);
  if (is_lenient)
    bridge_each_brief_loop(clone, BRIEF_LOOP_TRIPS, note_header, brief);
  bool calls = false;
  FOR_EACH (LLVMValueRef, instruction, instructions) {
    calls |= may_recurse(instruction);
    if (LLVMIsAUnreachableInst(instruction)) {
      ir_position_before(ir, instruction);
      ir_call_intrinsic(ir, "llvm.trap", NULL, 0);
    }
    if (!LLVMIsATerminatorInst(instruction))
      continue;
    g_hash_table_add(passed, LLVMGetInstructionParent(instruction));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++) {
      LLVMBasicBlockRef target = LLVMGetSuccessor(instruction, i);
      if (g_hash_table_contains(passed, target) &&
          !stays_in_brief_loop(brief, LLVMGetInstructionParent(instruction), target) &&
          g_hash_table_add(counted, target))
        g_ptr_array_add(places, bridge_first_insertion_point(target));
    }
  }
  if (places->len > 0)
    count_loop_steps(ir, clone, state, places);
  if (calls)
    build_steps(ir, state, 1, LLVMGetNextInstruction(state));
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
    } else if (strcmp(name, "twincall.fill") == 0) {
      ir_position_before(ir, call);
      LLVMReplaceAllUsesWith(call,
                             load_state(ir, state, ir->i8, offsetof(struct tc_inline_state, fill)));
      LLVMInstructionEraseFromParent(call);
    }
  }
}
