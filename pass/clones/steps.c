/* Counts steps in loops and calls, so that the runtime can stop a side that hangs. */
#include "twin.h"

enum { TRIPS_IN_A_BATCH = 1024, BRIEF_LOOP_TRIPS = 1024, STEPS_FOR_A_WALK = 64 };

struct cycles {
  GPtrArray *counted; /* their headers */
  GHashTable *seen;
  uint64_t weight; /* of each step in this function */
};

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
static void count_trips(struct ir *ir, LLVMValueRef clone, LLVMValueRef state,
                        const struct cycles *cycles) {
  LLVMValueRef batch = LLVMConstInt(ir->i32, TRIPS_IN_A_BATCH, false);
  ir_position_at_entry(ir, clone);
  LLVMValueRef counter = LLVMBuildAlloca(ir->builder, ir->i32, "");
  LLVMBuildStore(ir->builder, batch, counter);
  FOR_EACH (LLVMBasicBlockRef, header, cycles->counted) {
    LLVMValueRef place = bridge_first_insertion_point(header);
    ir_position_before(ir, place);
    LLVMValueRef left = LLVMBuildSub(ir->builder, LLVMBuildLoad2(ir->builder, ir->i32, counter, ""),
                                     LLVMConstInt(ir->i32, 1, false), "");
    LLVMBuildStore(ir->builder, left, counter);
    LLVMValueRef rare = bridge_insert_if(LLVMBuildIsNull(ir->builder, left, ""), place);
    ir_position_before(ir, rare);
    build_steps(ir, state, cycles->weight * TRIPS_IN_A_BATCH,
                LLVMBuildStore(ir->builder, batch, counter));
  }
  bridge_promote_to_register(counter);
}

/* A walk ends where its memory does, at the latest. It may be long, so what repeats it weighs more.
 */
static void note_cycle(struct bridge_cycle cycle, void *context) {
  struct cycles *cycles = context;
  if (cycle.most_trips > 0 && cycle.most_trips <= BRIEF_LOOP_TRIPS)
    return;
  if (cycle.walks_memory)
    cycles->weight = STEPS_FOR_A_WALK;
  else if (g_hash_table_add(cycles->seen, cycle.header))
    g_ptr_array_add(cycles->counted, cycle.header);
}

static bool may_recurse(LLVMValueRef instruction) {
  if (!ir_is_call(instruction))
    return false;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  return !LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee) ||
         LLVMGetVisibility(callee) == LLVMHiddenVisibility; /* as in another part of a worker */
}

void add_step_counts(struct ir *ir, LLVMValueRef clone, LLVMValueRef state, bool is_lenient) {
  g_autoptr(GPtrArray) counted = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  struct cycles cycles = {counted, seen, 1};
  bridge_each_cycle(clone, is_lenient, note_cycle, &cycles);
  bool calls = false;
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, instruction, instructions) {
    calls |= may_recurse(instruction);
    if (LLVMIsAUnreachableInst(instruction)) {
      ir_position_before(ir, instruction);
      ir_call_intrinsic(ir, "llvm.trap", NULL, 0);
    }
  }
  if (counted->len > 0)
    count_trips(ir, clone, state, &cycles);
  if (calls || cycles.weight > 1)
    build_steps(ir, state, cycles.weight, LLVMGetNextInstruction(state));
}
