/* Reads from a function's code what it does with the pointers that it is passed. The code is not
 * optimized yet, so a pointer that is stored in a local is followed through each load of that
 * local. */
#include "flow.h"
#include "shapes.h"

#include <string.h>

enum { DEEPEST_CALL = 4 };

struct tracer {
  const struct unit *unit;
  GHashTable *seen;
  int depth;
};

static unsigned uses_of(struct tracer tracer, LLVMValueRef pointer);

static unsigned uses_through_local(struct tracer tracer, LLVMValueRef local) {
  unsigned uses = 0;
  FOR_EACH_USE (use, local) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user))
      uses |= uses_of(tracer, user);
    else if (!LLVMIsAStoreInst(user) && !LLVMIsAIntrinsicInst(user))
      uses |= TC_HANDED_ON;
  }
  return uses;
}

static unsigned uses_in_libc(const char *name, bool is_first) {
  if (name_suggests(name, HINT_LIBC_SORTS))
    return TC_INDEXED;
  if (is_first && name_suggests(name, HINT_LIBC_FREES))
    return TC_HANDED_ON | TC_FREED;
  bool takes_path = name_suggests(name, HINT_LIBC_TAKES_PATH);
  return TC_HANDED_ON | (is_first && takes_path ? TC_OPENED : 0);
}

static unsigned uses_in_call(struct tracer tracer, LLVMValueRef call, LLVMValueRef pointer) {
  if (g_str_has_prefix(ir_callee_name(call), "__ubsan_handle"))
    return 0;
  if (LLVMIsAMemIntrinsic(call))
    return (LLVMIsAConstantInt(LLVMGetOperand(call, 2)) ? TC_HANDED_ON : TC_INDEXED) |
           (LLVMGetOperand(call, 0) == pointer ? TC_WRITTEN : TC_READ);
  const struct symbol *callee =
      g_hash_table_lookup(tracer.unit->by_value, LLVMGetCalledValue(call));
  const struct symbol *body = callee ? callee->definition : NULL;
  if (!body || !body->is_function || tracer.depth == DEEPEST_CALL)
    return uses_in_libc(callee ? callee->name : "", LLVMGetOperand(call, 0) == pointer);
  unsigned uses = 0;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (LLVMGetOperand(call, i) == pointer)
      uses |= i < LLVMCountParams(body->value)
                  ? uses_of((struct tracer){body->unit, tracer.seen, tracer.depth + 1},
                            LLVMGetParam(body->value, i))
                  : TC_HANDED_ON;
  return uses;
}

bool is_sanitizer_check(LLVMValueRef instruction) {
  return bridge_is_hidden_from_sanitizers(instruction);
}

/* Reading, writing, keeping or freeing p->field or p[i] counts as a use of p. */
static unsigned uses_in_step(struct tracer tracer, LLVMValueRef step) {
  LLVMValueRef index = LLVMGetOperand(step, 1);
  int64_t distance = LLVMIsAConstantInt(index) ? LLVMConstIntGetSExtValue(index) : 1;
  return (uses_of(tracer, step) & (TC_READ | TC_WRITTEN | TC_KEPT | TC_FREED)) |
         (distance ? TC_INDEXED : 0) | (distance < 0 ? TC_LOOKED_BEHIND : 0);
}

static unsigned uses_by(struct tracer tracer, LLVMValueRef user, LLVMValueRef pointer) {
  if (is_sanitizer_check(user))
    return 0;
  if (LLVMIsALoadInst(user))
    return TC_READ;
  if (LLVMIsAICmpInst(user))
    return LLVMIsAConstantPointerNull(LLVMGetOperand(user, 0)) ||
                   LLVMIsAConstantPointerNull(LLVMGetOperand(user, 1))
               ? TC_TESTED_FOR_NULL
               : 0;
  if (LLVMIsAGetElementPtrInst(user))
    return uses_in_step(tracer, user);
  if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer)
    return TC_WRITTEN;
  if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
    return uses_through_local(tracer, LLVMGetOperand(user, 1));
  if (LLVMIsAStoreInst(user))
    return TC_HANDED_ON | TC_KEPT;
  if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
    return uses_of(tracer, user);
  return ir_is_call(user) ? uses_in_call(tracer, user, pointer) : TC_HANDED_ON;
}

static unsigned uses_of(struct tracer tracer, LLVMValueRef pointer) {
  unsigned uses = 0;
  if (g_hash_table_add(tracer.seen, pointer))
    FOR_EACH_USE (use, pointer)
      uses |= uses_by(tracer, LLVMGetUser(use), pointer);
  return uses;
}

unsigned uses_of_value(const struct unit *unit, LLVMValueRef pointer) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return uses_of((struct tracer){unit, seen, 0}, pointer);
}

static bool loads_errno(const struct symbol *function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (LLVMIsALoadInst(at) &&
        strcmp(ir_callee_name(LLVMGetOperand(at, 0)), "__errno_location") == 0)
      return true;
  return false;
}

bool reads_errno(GHashTable *reach) {
  FOR_EACH_SYMBOL (symbol, reach)
    FOR_EACH (const struct symbol *, used, symbol->references)
      if (symbol->is_function && strcmp(used->name, "__errno_location") == 0 && loads_errno(symbol))
        return true;
  return false;
}

static unsigned uses_of_parameter(struct check *check, const struct symbol *function,
                                  const struct tc_type *signature, uint32_t index) {
  const struct tc_type *type = index < signature->member_count ? type_of(signature, index) : NULL;
  LLVMValueRef argument =
      is_pointer(type) ? argument_for(check, function, member_at(signature, index)) : NULL;
  if (!argument)
    return 0;
  unsigned uses = uses_of_value(function->unit, argument);
  bool may_fill = uses & TC_WRITTEN && (points_to(type, TC_STRUCT) || is_count(tc_target_of(type)));
  return uses | (may_fill && treatment_of(function, argument, tc_target_of(type)) == SETS_ALL
                     ? TC_FILLED_IN
                     : 0);
}

type_id describe_function(struct check *check, const struct symbol *function) {
  g_autofree uint64_t *offsets = lay_out_frame(&check->twin.ir, function->value).offsets;
  return type_table_add_signature(check->twin.types, function->value, offsets, false);
}

static const char *struct_behind_cast(struct check *check, const struct symbol *function,
                                      unsigned number) {
  type_id id = type_table_add(check->twin.types, type_behind_cast(function->value, number));
  const struct tc_type *type = type_table_get(check->twin.types, id);
  return points_to(type, TC_STRUCT) ? g_intern_string(tc_name_at(&tc_target_of(type)->name)) : NULL;
}

/* Records the uses of each parameter in the new signature. Indexing, writing, keeping and handing
 * on count on either side, so that a buffer is large enough for both. The rest, such as a test for
 * null, count only on the old side, which defines what a caller may pass. */
void describe_entry(struct check *check, struct entry *entry) {
  const unsigned of_both = TC_INDEXED | TC_HANDED_ON | TC_KEPT | TC_WRITTEN;
  const struct symbol *old = revision_of(check, entry->symbol, TC_OLD);
  entry->signature[TC_NEW] = describe_function(check, entry->symbol);
  entry->signature[TC_OLD] =
      old && old != entry->symbol ? describe_function(check, old) : entry->signature[TC_NEW];
  uint32_t count = MIN(signature_of(check, entry, TC_NEW)->member_count, TC_MOST_PARAMETERS);
  for (uint32_t i = 0; old && i <= count; i++) {
    const struct tc_type *new = signature_of(check, entry, TC_NEW);
    if (is_void_pointer(i ? type_of(new, i - 1) : tc_target_of(new)))
      entry->casts[i] = struct_behind_cast(check, old, i);
  }
  const struct tc_type *before = signature_of(check, entry, TC_OLD);
  LLVMValueRef first = old && before->member_count && points_to(type_of(before, 0), TC_STRUCT)
                           ? argument_for(check, old, member_at(before, 0))
                           : NULL;
  entry->reads_first_argument =
      first && treatment_of(old, first, tc_target_of(type_of(before, 0))) == READS_FIRST;
  const struct tc_type *new = signature_of(check, entry, TC_NEW);
  for (uint32_t i = 0; i < count; i++)
    if (is_pointer(type_of(new, i)) && is_count(tc_target_of(type_of(new, i))) &&
        member_suggests(new, i, HINT_LENGTH))
      member_at(new, i)->flags |= TC_MEMBER_IS_COUNT;
  for (uint32_t i = 0; old && i < count; i++)
    member_at(new, i)->uses = uses_of_parameter(check, old, signature_of(check, entry, TC_OLD), i) |
                              (uses_of_parameter(check, entry->symbol, new, i) & of_both);
}
