/* Fills the locals of clones with a byte that the runtime chooses. Both sides then see the same
 * uninitialised values, and a rerun with another byte shows which values those are. */
#include "twin.h"

#include <string.h>

enum { SMALL_ARRAY = 32, SMALL_OBJECT = 256 };

/* Small ones may end up in registers, so they are filled before the optimizer runs, which also
 * drops a fill that is overwritten. Large ones would cost too much to fill on every call. */
static bool is_small(const struct ir *ir, LLVMValueRef local) {
  LLVMTypeRef type = LLVMGetAllocatedType(local);
  LLVMValueRef count = LLVMGetOperand(local, 0);
  return LLVMIsAConstantInt(count) && LLVMConstIntGetZExtValue(count) == 1 &&
         LLVMABISizeOfType(ir->layout, type) <=
             (LLVMGetTypeKind(type) == LLVMArrayTypeKind ? SMALL_ARRAY : SMALL_OBJECT);
}

/* The instructions before which a local comes to life. */
static GPtrArray *births_of(LLVMValueRef local, LLVMValueRef state) {
  GPtrArray *births = g_ptr_array_new();
  FOR_EACH_USE (use, local)
    if (g_str_has_prefix(ir_callee_name(LLVMGetUser(use)), "llvm.lifetime.start"))
      g_ptr_array_add(births, LLVMGetNextInstruction(LLVMGetUser(use)));
  if (births->len == 0) {
    LLVMValueRef next = local;
    while (LLVMIsAAllocaInst(next))
      next = LLVMGetNextInstruction(next);
    bool precedes_state = state && next == LLVMGetPreviousInstruction(state);
    g_ptr_array_add(births, precedes_state ? LLVMGetNextInstruction(state) : next);
  }
  return births;
}

static LLVMValueRef build_fill(struct ir *ir, LLVMValueRef local, LLVMValueRef byte) {
  LLVMValueRef count = LLVMBuildZExt(ir->builder, LLVMGetOperand(local, 0), ir->i64, "");
  LLVMValueRef each = ir_number(ir, LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(local)));
  return LLVMBuildMemSet(ir->builder, local, byte, LLVMBuildMul(ir->builder, count, each, ""),
                         LLVMGetAlignment(local));
}

static bool is_stored_whole(const struct ir *ir, LLVMValueRef store) {
  LLVMValueRef local = LLVMGetOperand(store, 1);
  return LLVMIsAAllocaInst(local) &&
         LLVMStoreSizeOfType(ir->layout, LLVMTypeOf(LLVMGetOperand(store, 0))) >=
             LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(local));
}

/* Parameters above all: at -O0 nothing would drop their fills. */
static GHashTable *set_at_entry(const struct ir *ir, LLVMValueRef clone) {
  GHashTable *locals = g_hash_table_new(NULL, NULL);
  for (LLVMValueRef at = bridge_first_insertion_point(LLVMGetEntryBasicBlock(clone));
       LLVMIsAStoreInst(at); at = LLVMGetNextInstruction(at))
    if (is_stored_whole(ir, at))
      g_hash_table_add(locals, LLVMGetOperand(at, 1));
  return locals;
}

void fill_small_locals(struct ir *ir, LLVMValueRef clone) {
  g_autoptr(GHashTable) initialised = set_at_entry(ir, clone);
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, local, instructions) {
    if (!LLVMIsAAllocaInst(local) || !is_small(ir, local) ||
        g_hash_table_contains(initialised, local))
      continue;
    g_autoptr(GPtrArray) births = births_of(local, NULL);
    FOR_EACH (LLVMValueRef, birth, births) {
      ir_position_before(ir, birth);
      LLVMValueRef byte = ir_call_hook(ir, "twincall.fill", ir->i8, NULL, 0);
      bridge_make_constant_function(LLVMGetCalledValue(byte));
      build_fill(ir, local, byte);
    }
  }
}

void fill_large_locals(struct ir *ir, LLVMValueRef clone, LLVMValueRef state) {
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, local, instructions) {
    if (!LLVMIsAAllocaInst(local) || is_small(ir, local))
      continue;
    g_autoptr(GPtrArray) births = births_of(local, state);
    FOR_EACH (LLVMValueRef, birth, births) {
      ir_position_before(ir, birth);
      LLVMValueRef wanted =
          load_state(ir, state, ir->i8, offsetof(struct tc_inline_state, fills_arrays));
      LLVMValueRef condition = LLVMBuildIsNotNull(ir->builder, wanted, "");
      ir_position_before(ir, bridge_insert_if(condition, LLVMGetNextInstruction(condition)));
      LLVMValueRef byte = load_state(ir, state, ir->i8, offsetof(struct tc_inline_state, fill));
      hide_from_sanitizers(ir, build_fill(ir, local, byte));
    }
  }
}
