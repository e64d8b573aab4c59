/* Recognises a function that sets up a struct. Blocks are scanned in source order, as an
 * approximation of the order in which they run. */
#include "shapes.h"

#include <string.h>

enum { DEEPEST_CALL = 3 };

struct filling {
  size_t size;
  bool *is_set; /* for each byte */
  bool has_read_unset;
};

/* A place is an offset into the struct plus one, so that 0 means "does not point into it".
 * `of_values` has the place of each pointer, and `in_locals` that of the pointer in each local. */
struct places {
  GHashTable *of_values;
  GHashTable *in_locals;
};

static size_t place_of(GHashTable *places, LLVMValueRef value) {
  return GPOINTER_TO_SIZE(g_hash_table_lookup(places, value));
}

static void touch(struct filling *filling, size_t place, size_t size, bool writes) {
  for (size_t at = place - 1; place && at < filling->size && at + 1 - place < size; at++) {
    filling->has_read_unset |= !writes && !filling->is_set[at];
    filling->is_set[at] |= writes;
  }
}

/* The offset of a field. Any array element is treated as the first. */
static size_t offset_of_step(LLVMTargetDataRef layout, LLVMValueRef step) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
  bool names_field = LLVMGetNumOperands(step) == 3 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
  return names_field
             ? LLVMOffsetOfElement(layout, type, LLVMConstIntGetZExtValue(LLVMGetOperand(step, 2)))
             : 0;
}

static void follow(struct filling *filling, const struct symbol *function, LLVMValueRef argument,
                   size_t place, int depth);

static void follow_call(struct filling *filling, const struct symbol *caller, LLVMValueRef call,
                        const struct places *places, int depth) {
  const struct symbol *callee =
      g_hash_table_lookup(caller->unit->by_value, LLVMGetCalledValue(call));
  const struct symbol *body = callee ? callee->definition : NULL;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    size_t place = place_of(places->of_values, LLVMGetOperand(call, i));
    if (place && LLVMIsAMemIntrinsic(call)) {
      LLVMValueRef size = LLVMGetOperand(call, 2);
      touch(filling, place, LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 1, i == 0);
    } else if (place && body && body->is_function && depth < DEEPEST_CALL &&
               i < LLVMCountParams(body->value)) {
      follow(filling, body, LLVMGetParam(body->value, i), place, depth + 1);
    }
  }
}

static void follow_instruction(struct filling *filling, LLVMTargetDataRef layout, LLVMValueRef at,
                               const struct places *places) {
  LLVMValueRef first = LLVMGetNumOperands(at) ? LLVMGetOperand(at, 0) : NULL;
  size_t place = place_of(places->of_values, first);
  if (LLVMIsALoadInst(at)) {
    /* Setting a bit-field loads its word and masks it, so a load followed by `and` is not a
     * read. */
    if (place && !LLVMIsABinaryOperator(LLVMGetNextInstruction(at)))
      touch(filling, place, LLVMStoreSizeOfType(layout, LLVMTypeOf(at)), false);
    else if (place && LLVMGetInstructionOpcode(LLVMGetNextInstruction(at)) != LLVMAnd)
      touch(filling, place, 1, false);
    if (place_of(places->in_locals, first))
      g_hash_table_insert(places->of_values, at, g_hash_table_lookup(places->in_locals, first));
  } else if (LLVMIsAStoreInst(at)) {
    touch(filling, place_of(places->of_values, LLVMGetOperand(at, 1)),
          LLVMStoreSizeOfType(layout, LLVMTypeOf(first)), true);
    if (place && LLVMIsAAllocaInst(LLVMGetOperand(at, 1)))
      g_hash_table_insert(places->in_locals, LLVMGetOperand(at, 1), GSIZE_TO_POINTER(place));
  } else if (place && LLVMIsAGetElementPtrInst(at)) {
    g_hash_table_insert(places->of_values, at,
                        GSIZE_TO_POINTER(place + offset_of_step(layout, at)));
  }
}

static void follow(struct filling *filling, const struct symbol *function, LLVMValueRef argument,
                   size_t place, int depth) {
  g_autoptr(GHashTable) of_values = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) in_locals = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  const struct places places = {of_values, in_locals};
  g_hash_table_insert(of_values, argument, GSIZE_TO_POINTER(place));
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (filling->has_read_unset)
      return;
    if (ir_is_call(at))
      follow_call(filling, function, at, &places, depth);
    else
      follow_instruction(filling, LLVMGetModuleDataLayout(function->unit->module), at, &places);
  }
}

/* Whether every field is set. An array need not be, as its elements may be filled in later. */
static bool is_set(const struct filling *filling, const struct tc_type *type, size_t start) {
  for (uint32_t i = 0; type->kind == TC_STRUCT && i < type->member_count; i++)
    if (type_of(type, i) &&
        !is_set(filling, type_of(type, i), start + member_at(type, i)->position / 8))
      return false;
  return type->kind == TC_STRUCT || type->kind == TC_ARRAY || start >= filling->size ||
         filling->is_set[start];
}

enum treatment treatment_of(const struct symbol *function, LLVMValueRef argument,
                            const struct tc_type *type) {
  if (type->size > (size_t)TC_LARGEST_OBJECT << 4)
    return SETS_SOME;
  g_autofree bool *bytes = g_new0(bool, type->size + 1);
  struct filling filling = {type->size, bytes, false};
  follow(&filling, function, argument, 1, 0);
  return filling.has_read_unset ? READS_FIRST : is_set(&filling, type, 0) ? SETS_ALL : SETS_SOME;
}
