/* Decides whether a function's arguments can be generated, and what it does with its pointers. */
#include "check.h"

#include "worker/plan.h"

#include <string.h>

enum { DEEPEST_CALL = 4 };

struct tracer {
  const struct unit *unit;
  GHashTable *seen;
  int depth;
};

static unsigned uses_of(struct tracer tracer, LLVMValueRef pointer);

/* The code is not optimized yet, so a pointer lives in locals, and is whatever is loaded from them.
 */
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

static unsigned uses_in_call(struct tracer tracer, LLVMValueRef call, LLVMValueRef pointer) {
  if (g_str_has_prefix(ir_callee_name(call), "__ubsan_handle"))
    return 0;
  if (LLVMIsAMemIntrinsic(call))
    return LLVMIsAConstantInt(LLVMGetOperand(call, 2)) ? TC_HANDED_ON : TC_INDEXED;
  const struct symbol *callee =
      g_hash_table_lookup(tracer.unit->by_value, LLVMGetCalledValue(call));
  const struct symbol *body = callee ? callee->definition : NULL;
  if (!body || !body->is_function || tracer.depth == DEEPEST_CALL)
    return callee && g_str_has_prefix(callee->name, "qsort") ? TC_INDEXED : TC_HANDED_ON;
  unsigned uses = 0;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (LLVMGetOperand(call, i) == pointer)
      uses |= i < LLVMCountParams(body->value)
                  ? uses_of((struct tracer){body->unit, tracer.seen, tracer.depth + 1},
                            LLVMGetParam(body->value, i))
                  : TC_HANDED_ON;
  return uses;
}

static bool is_sanitizer_check(LLVMValueRef instruction) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
  return LLVMGetMetadata(instruction,
                         LLVMGetMDKindIDInContext(context, "nosanitize", strlen("nosanitize")));
}

static unsigned uses_by(struct tracer tracer, LLVMValueRef user, LLVMValueRef pointer) {
  if (is_sanitizer_check(user) || LLVMIsALoadInst(user))
    return 0;
  if (LLVMIsAICmpInst(user))
    return LLVMIsAConstantPointerNull(LLVMGetOperand(user, 0)) ||
                   LLVMIsAConstantPointerNull(LLVMGetOperand(user, 1))
               ? TC_TESTED_FOR_NULL
               : 0;
  if (LLVMIsAGetElementPtrInst(user)) {
    LLVMValueRef step = LLVMGetOperand(user, 1);
    return LLVMIsAConstantInt(step) && LLVMIsNull(step) ? 0 : TC_INDEXED;
  }
  if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer)
    return 0;
  if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
    return uses_through_local(tracer, LLVMGetOperand(user, 1));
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

static unsigned uses_of_parameter(const struct symbol *function, const struct frame *frame,
                                  const struct tc_member *parameter) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < frame->count; i++)
    if ((int64_t)frame->offsets[i] * 8 == parameter->position)
      return uses_of((struct tracer){function->unit, seen, 0}, LLVMGetParam(function->value, i));
  return 0;
}

/* The new signature carries the uses of both: null only where the old side tests for it, and room
 * for whichever side wants more. */
static type_id describe(struct check *check, const struct symbol *function, unsigned *uses) {
  struct type_table *types = check->twin.types;
  struct frame frame = lay_out_frame(&check->twin.ir, function->value);
  type_id id = type_table_add_signature(types, function->value, frame.offsets, false);
  const struct tc_type *signature = type_table_get(types, id);
  for (uint32_t i = 0; uses && i < MIN(signature->member_count, TC_MOST_PARAMETERS); i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (tc_type_of(parameter) && tc_type_of(parameter)->kind == TC_POINTER)
      uses[i] |= uses_of_parameter(function, &frame, parameter) &
                 (function->unit->side == TC_OLD ? ~0u : ~(unsigned)TC_TESTED_FOR_NULL);
    type_table_note_uses(types, id, i, uses[i]);
  }
  g_free(frame.offsets);
  return id;
}

static const struct tc_type *struct_behind(const struct tc_type *type) {
  while (type && type->kind == TC_POINTER)
    type = tc_target_of(type);
  return type && type->kind == TC_STRUCT ? type : NULL;
}

static bool sounds_like_maker(const char *name) {
  static const char *const words[] = {"init",  "new",   "create", "open",  "setup",
                                      "alloc", "begin", "start",  "reset", "clear"};
  g_autofree char *lower = g_ascii_strdown(name, -1);
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if (strstr(lower, words[i]))
      return true;
  return false;
}

/* Structs that the library itself sets up, each with a function that does. Only states that such a
 * function leads to are fair to try. */
GHashTable *find_made_types(struct check *check) {
  GHashTable *made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FOR_EACH (struct entry *, entry, check->entries) {
    const struct tc_type *signature =
        type_table_get(check->twin.types, describe(check, entry->symbol, NULL));
    const struct tc_type *result = tc_target_of(signature);
    const struct tc_type *first =
        signature->member_count ? tc_type_of(tc_members_of(signature)) : NULL;
    bool fills_first = first && first->kind == TC_POINTER && !(first->flags & TC_TARGET_IS_CONST);
    const struct tc_type *type =
        result && result->kind == TC_POINTER ? struct_behind(result) : NULL;
    if (!type && fills_first)
      type = struct_behind(first);
    if (type && sounds_like_maker(entry->symbol->source_name))
      g_hash_table_insert(made, g_strdup(tc_name_at(&type->name)), entry->symbol);
  }
  return made;
}

static const char *describe_part(const struct tc_type *type) {
  if (type->kind == TC_FUNCTION)
    return "a callback";
  if (type->kind == TC_POINTER)
    return "a void pointer without a length";
  return type->kind == TC_IGNORED ? "an object of libc" : "an object that is not a plain value";
}

static char *parameter_obstacle(const struct entry *entry, const struct tc_type *signature,
                                uint32_t index, GHashTable *made_types) {
  const struct tc_member *parameter = &tc_members_of(signature)[index];
  const char *name = tc_name_at(&parameter->name);
  const char *spelling = tc_name_at(&parameter->spelling);
  const struct tc_type *part = tc_ungenerable_part(signature, index);
  const struct tc_type *object = struct_behind(tc_type_of(parameter));
  const struct symbol *maker =
      object ? g_hash_table_lookup(made_types, tc_name_at(&object->name)) : NULL;
  bool is_by_address = tc_type_of(parameter) && tc_type_of(parameter)->kind == TC_POINTER;
  if (maker && maker != entry->symbol && is_by_address)
    return g_strdup_printf(
        "its parameter %s (%s) must come from %s, and objects are not built yet; "
        "compare it in a shadow build",
        name, spelling, maker->source_name);
  if (part)
    return g_strdup_printf("its parameter %s (%s) needs %s, which cannot be generated; compare it "
                           "in a shadow build",
                           name, spelling, describe_part(part));
  return NULL;
}

static char *signature_obstacle(struct check *check, const struct entry *entry,
                                GHashTable *made_types) {
  const struct ir *ir = &check->twin.ir;
  const struct tc_type *old = type_table_get(check->twin.types, entry->signature[TC_OLD]);
  const struct tc_type *new = type_table_get(check->twin.types, entry->signature[TC_NEW]);
  LLVMValueRef function = entry->symbol->value;
  unsigned hidden = result_in_memory(ir, function) > 0;
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
    return g_strdup("it takes variable arguments; compare it in a shadow build");
  if (new->member_count > TC_MOST_PARAMETERS || LLVMCountParams(function) > TC_FRAME_BYTES / 16 ||
      (new->member_count == 0 && LLVMCountParams(function) > hidden) ||
      result_size(ir, function) > (hidden ? TC_LARGEST_OBJECT : TC_RESULT_BYTES))
    return g_strdup("its arguments or result are too many or too large");
  for (uint32_t i = 0; i < new->member_count; i++) {
    char *obstacle = parameter_obstacle(entry, new, i, made_types);
    if (obstacle)
      return obstacle;
  }
  bool fits = old->member_count == new->member_count && !tc_target_of(old) == !tc_target_of(new);
  for (uint32_t i = 0; fits && i < new->member_count; i++)
    fits =
        tc_can_share_values(tc_type_of(&tc_members_of(old)[i]), tc_type_of(&tc_members_of(new)[i]));
  return fits ? NULL : g_strdup("its signature changed, so no one call fits both revisions");
}

void examine_arguments(struct check *check, struct entry *entry, GHashTable *made_types) {
  unsigned uses[TC_MOST_PARAMETERS] = {0};
  if (!entry->symbol->counterpart) {
    entry->obstacle = g_strdup("the old revision has no function of that name");
    return;
  }
  entry->signature[TC_OLD] = describe(check, entry->symbol->counterpart, uses);
  entry->signature[TC_NEW] = describe(check, entry->symbol, uses);
  entry->obstacle = signature_obstacle(check, entry, made_types);
}
