/* Says in which unusual manners a function may be called: many times over, with buffers that
 * overlap or that the caller frees afterwards, or from inside a callback. */
#include "caller.h"
#include "in_place.h"

enum { DEEPEST_CALL = 3 };

static bool is_generated_pointer(const struct tc_type *signature, uint32_t index) {
  enum tc_role role = member_at(signature, index)->role;
  return is_pointer(type_of(signature, index)) && (role == TC_GENERATED || role == TC_FORMAT);
}

/* A repeated call gets the same arguments each time, so it must not use one up, as by freeing it,
 * or create an object. */
static bool may_repeat(const struct entry *entry, const struct tc_type *signature) {
  bool adds_reference = false;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = member_at(signature, i);
    bool is_object = parameter->role == TC_OBJECT || parameter->role == TC_ZEROED;
    const struct tc_type *target =
        is_pointer(type_of(signature, i)) ? tc_target_of(type_of(signature, i)) : NULL;
    bool may_get_block = target && (is_pointer(target) || target->flags & TC_HOLDS_POINTERS);
    unsigned unfit = TC_ENDS_OBJECT | TC_FREED | TC_TAKES_OUT |
                     (is_object       ? TC_KEPT
                      : may_get_block ? TC_WRITTEN
                                      : 0);
    if (parameter->uses & unfit ||
        (parameter->role > TC_LINK && !is_object && parameter->role != TC_ITEM))
      return false;
    adds_reference |= !!(parameter->uses & TC_ADDS_REFERENCE);
  }
  const struct tc_type *result = tc_target_of(signature);
  return !(entry->flags & TC_IS_VARIADIC) &&
         (adds_reference || !result || tc_is_integer(result) || result->kind == TC_FLOAT);
}

/* Two pointer parameters of a function, as LLVM arguments. */
struct pair {
  const struct symbol *function;
  LLVMValueRef one, other;
};

/* A parameter that is moved along, as by `source++`, still leads into the same buffer. */
static LLVMValueRef parameter_behind(LLVMValueRef pointer) {
  LLVMValueRef origin = origin_of(pointer);
  if (LLVMIsAPtrToIntInst(origin))
    origin = origin_of(LLVMGetOperand(origin, 0));
  if (!LLVMIsALoadInst(origin) || !LLVMIsAAllocaInst(LLVMGetOperand(origin, 0)))
    return origin;
  FOR_EACH_USE (use, LLVMGetOperand(origin, 0))
    if (LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMIsAArgument(LLVMGetOperand(LLVMGetUser(use), 0)))
      return LLVMGetOperand(LLVMGetUser(use), 0);
  return origin;
}

static bool starts_with_pair(LLVMValueRef at, struct pair pair) {
  LLVMValueRef first = parameter_behind(LLVMGetOperand(at, 0));
  LLVMValueRef second = parameter_behind(LLVMGetOperand(at, 1));
  return (first == pair.one && second == pair.other) || (first == pair.other && second == pair.one);
}

static struct pair pair_in_callee(LLVMValueRef call, struct pair pair) {
  struct pair inner = {body_of_callee(pair.function->unit, call), NULL, NULL};
  for (unsigned i = 0; inner.function && i < LLVMGetNumArgOperands(call) &&
                       i < LLVMCountParams(inner.function->value);
       i++) {
    LLVMValueRef given = parameter_behind(LLVMGetOperand(call, i));
    inner.one = given == pair.one ? LLVMGetParam(inner.function->value, i) : inner.one;
    inner.other = given == pair.other ? LLVMGetParam(inner.function->value, i) : inner.other;
  }
  return inner;
}

/* Code that passes the pair to memmove, or compares the two, was written with overlap in mind.
 * Other code may survive a short overlap by luck, which a refactor need not preserve. */
static uint64_t overlap_that_code_expects(struct pair pair, int depth) {
  g_autoptr(GPtrArray) instructions = ir_instructions(pair.function->value);
  uint64_t flags = 0;
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (LLVMIsAMemMoveInst(at) && starts_with_pair(at, pair))
      return TC_MAY_ALIAS | TC_MAY_OVERLAP;
    if (LLVMIsAICmpInst(at) && !is_sanitizer_check(at) && starts_with_pair(at, pair)) {
      LLVMIntPredicate test = LLVMGetICmpPredicate(at);
      flags |= TC_MAY_ALIAS | (test == LLVMIntEQ || test == LLVMIntNE ? 0 : TC_MAY_OVERLAP);
    }
    struct pair inner = depth < DEEPEST_CALL ? pair_in_callee(at, pair) : (struct pair){0};
    if (inner.one && inner.other)
      flags |= overlap_that_code_expects(inner, depth + 1);
  }
  return flags;
}

static bool is_same_address(LLVMValueRef one, LLVMValueRef other) {
  one = value_behind(one);
  other = value_behind(other);
  if (one == other || !LLVMIsAGetElementPtrInst(one) || !LLVMIsAGetElementPtrInst(other) ||
      LLVMGetNumOperands(one) != LLVMGetNumOperands(other))
    return one == other;
  for (int i = 0; i < LLVMGetNumOperands(one); i++)
    if (!is_same_address(LLVMGetOperand(one, i), LLVMGetOperand(other, i)))
      return false;
  return true;
}

static bool is_called_in_place(const struct check *check, struct pair pair) {
  g_autoptr(GPtrArray) calls = calls_of(check, pair.function);
  const unsigned one = number_of_argument(pair.one);
  const unsigned other = number_of_argument(pair.other);
  FOR_EACH (LLVMValueRef, call, calls)
    if (other < LLVMGetNumArgOperands(call) &&
        !LLVMIsAConstantPointerNull(LLVMGetOperand(call, one)) &&
        is_same_address(LLVMGetOperand(call, one), LLVMGetOperand(call, other)))
      return true;
  return false;
}

static bool may_be_shared(const struct tc_type *signature, uint32_t index) {
  const struct tc_member *parameter = member_at(signature, index);
  const struct tc_type *target = tc_target_of(type_of(signature, index));
  return is_generated_pointer(signature, index) && !(parameter->uses & (TC_FREED | TC_KEPT)) &&
         !(target && target->flags & TC_HOLDS_POINTERS) &&
         !(parameter->length && member_at(signature, parameter->length - 1)->role == TC_END);
}

static bool could_overlap(const struct tc_type *signature, uint32_t one, uint32_t other) {
  if (!may_be_shared(signature, one) || !may_be_shared(signature, other))
    return false;
  const struct tc_type *first = type_of(signature, one);
  const struct tc_type *second = type_of(signature, other);
  return !(first->flags & second->flags & TC_TARGET_IS_CONST) &&
         (tc_target_of(first) == tc_target_of(second) ||
          (tc_is_byte(tc_target_of(first)) && tc_is_byte(tc_target_of(second))));
}

/* Whether the function reads all of its const input before it writes its output. Byte pointers are
 * excluded: an input text and an output buffer have the same type only by chance. */
static bool is_safe_in_place(const struct tc_type *signature, uint32_t one, uint32_t other,
                             struct pair pair) {
  if (tc_is_byte(tc_target_of(type_of(signature, one))))
    return false;
  if (type_of(signature, one)->flags & TC_TARGET_IS_CONST)
    return reads_before_writing(pair.function->value, pair.one, pair.other);
  return type_of(signature, other)->flags & TC_TARGET_IS_CONST &&
         reads_before_writing(pair.function->value, pair.other, pair.one);
}

static uint64_t overlap_of(struct check *check, const struct entry *entry, uint32_t one,
                           uint32_t other) {
  const struct symbol *old = revision_of(check, entry->symbol, TC_OLD);
  const struct tc_type *before = signature_of(check, entry, TC_OLD);
  const struct pair pair = {old, argument_for(check, old, member_at(before, one)),
                            argument_for(check, old, member_at(before, other))};
  if (!pair.one || !pair.other ||
      ir_has_attribute(old->value, number_of_argument(pair.one) + 1, "noalias") ||
      ir_has_attribute(old->value, number_of_argument(pair.other) + 1, "noalias"))
    return 0;
  return overlap_that_code_expects(pair, 0) |
         overlap_in_comment(check, entry->symbol, name_of(before, one), name_of(before, other)) |
         (is_called_in_place(check, pair) || is_safe_in_place(before, one, other, pair)
              ? TC_MAY_ALIAS
              : 0);
}

static void note_overlap(struct check *check, struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  for (uint32_t other = 1; other < signature->member_count; other++) {
    for (uint32_t one = 0; one < other && !(entry->flags & TC_MAY_ALIAS); one++) {
      entry->flags |=
          could_overlap(signature, one, other) ? overlap_of(check, entry, one, other) : 0;
      unsigned flag = entry->flags & TC_MAY_ALIAS ? TC_MEMBER_MAY_OVERLAP : 0;
      member_at(signature, one)->flags |= flag;
      member_at(signature, other)->flags |= flag;
    }
  }
}

/* Whether a callback in a test calls `old`. A callback here is a function outside the project's own
 * code whose address is taken, and that passes one of its parameters as the first argument. */
static bool is_called_by_callback_of_test(const struct check *check, const struct symbol *old) {
  g_autoptr(GPtrArray) calls = calls_of(check, old);
  FOR_EACH (LLVMValueRef, call, calls) {
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    if (LLVMGetNumArgOperands(call) == 0 || !LLVMIsAArgument(value_behind(LLVMGetOperand(call, 0))))
      continue;
    FOR_EACH (const struct unit *, unit, check->twin.units) {
      const struct symbol *symbol = g_hash_table_lookup(unit->by_value, caller);
      if (symbol && symbol->is_address_taken && !is_project_code(symbol))
        return true;
    }
  }
  return false;
}

/* Whether a generated callback may call this function on the object that it is handed. Most
 * functions are not safe to call then, and the code does not show it, so a test or the name
 * must. */
static bool serves_callbacks(const struct check *check, const struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  const struct tc_type *result = tc_target_of(signature);
  uint32_t count = signature->member_count;
  if (count < 1 || count > 2 || member_at(signature, 0)->role != TC_OBJECT ||
      !is_pointer(type_of(signature, 0)) || entry->flags & TC_IS_VARIADIC ||
      member_at(signature, 0)->uses & (TC_ENDS_OBJECT | TC_FREED) ||
      (count == 2 && !(tc_is_integer(type_of(signature, 1)) && type_of(signature, 1)->size <= 8)) ||
      (result && !(tc_is_integer(result) && result->size <= 8)))
    return false;
  return decide((struct evidence){
      .callers =
          yes_if(is_called_by_callback_of_test(check, revision_of(check, entry->symbol, TC_OLD))),
      .name = yes_if(name_suggests(entry->symbol->source_name, HINT_INTERRUPTS)),
  });
}

void note_manners(struct check *check, struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  entry->flags |= may_repeat(entry, signature) ? TC_MAY_REPEAT : 0;
  entry->flags |= serves_callbacks(check, entry) ? TC_SERVES_CALLBACKS : 0;
  for (uint32_t i = 0; !check->is_single && i < signature->member_count; i++)
    entry->flags |= is_generated_pointer(signature, i) ? TC_MAY_KEEP : 0;
  note_overlap(check, entry);
}
