/* Finds a counter that the patch narrows, as from 64 to 32 bits. A search can repeat a call often
 * enough to wrap 16 bits, but not 32. A counter that is also lowered, compared or used as an index
 * is probably bounded, and is not reported. */
#include "flow.h"
#include "safeguards.h"
#include "sharing.h"

static LLVMValueRef without_casts(LLVMValueRef value) {
  while (LLVMIsACastInst(value))
    value = LLVMGetOperand(value, 0);
  return value;
}

static const char *place_of(const struct check *check, const struct symbol *function,
                            LLVMValueRef access) {
  return name_of_place(function->unit, check->twin.ir.module,
                       LLVMGetOperand(access, LLVMIsAStoreInst(access) != NULL));
}

/* Under UBSan, a signed addition is a call of llvm.sadd.with.overflow. */
static LLVMValueRef as_sum(LLVMValueRef value) {
  if (LLVMIsAExtractValueInst(value) &&
      g_str_has_prefix(ir_callee_name(LLVMGetOperand(value, 0)), "llvm.sadd.with.overflow"))
    return LLVMGetOperand(value, 0);
  return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMAdd ? value : NULL;
}

/* If the instruction is the store of `place += amount`, the name of that place. Else NULL. */
static const char *place_raised_by(const struct check *check, const struct symbol *function,
                                   LLVMValueRef at) {
  LLVMValueRef sum = LLVMIsAStoreInst(at) ? as_sum(without_casts(LLVMGetOperand(at, 0))) : NULL;
  LLVMValueRef before = sum ? LLVMIsALoadInst(without_casts(LLVMGetOperand(sum, 0))) : NULL;
  if (!before || (LLVMIsAConstantInt(LLVMGetOperand(sum, 1)) &&
                  LLVMConstIntGetSExtValue(LLVMGetOperand(sum, 1)) < 0))
    return NULL;
  const char *place = place_of(check, function, at);
  return place == place_of(check, function, before) ? place : NULL;
}

static unsigned bits_stored_by(LLVMValueRef store) {
  return LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(store, 0)));
}

static bool is_held_in_bounds(LLVMValueRef value) {
  FOR_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    const LLVMOpcode operation = LLVMGetInstructionOpcode(user);
    if (operation == LLVMICmp || operation == LLVMGetElementPtr || operation == LLVMURem ||
        operation == LLVMSRem || operation == LLVMAnd ||
        ((LLVMIsACastInst(user) || operation == LLVMAdd) && is_held_in_bounds(user)))
      return true;
  }
  return false;
}

static bool only_grows(const struct check *check, const char *place) {
  FOR_EACH (const struct symbol *, function, check->definitions[TC_NEW]) {
    g_autoptr(GPtrArray) instructions =
        function->is_function ? ir_instructions(function->value) : g_ptr_array_new();
    FOR_EACH (LLVMValueRef, at, instructions) {
      if ((!LLVMIsALoadInst(at) && !LLVMIsAStoreInst(at)) || place_of(check, function, at) != place)
        continue;
      if (LLVMIsALoadInst(at)
              ? is_held_in_bounds(at)
              : !LLVMIsAConstant(LLVMGetOperand(at, 0)) && !place_raised_by(check, function, at))
        return false;
    }
  }
  return true;
}

static bool was_wider(const struct check *check, const struct symbol *old, const char *place,
                      unsigned bits) {
  g_autoptr(GPtrArray) instructions = ir_instructions(old->value);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (place_raised_by(check, old, at) == place && bits_stored_by(at) > bits)
      return true;
  return false;
}

char *find_narrowed_counter(const struct check *check, const struct symbol *new_function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(new_function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    const char *place = place_raised_by(check, new_function, at);
    if (place && bits_stored_by(at) > WIDEST_REACHED &&
        was_wider(check, new_function->counterpart, place, bits_stored_by(at)) &&
        only_grows(check, place))
      return g_strdup_printf("now counts in only %u bits of %s, and no search makes enough calls "
                             "to see that wrap",
                             bits_stored_by(at), place);
  }
  return NULL;
}
