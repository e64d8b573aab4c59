/* Finds the fields that the caller sets in a struct such as z_stream: those that the old library
 * reads but never assigns. Clearing or advancing a field is no assignment. Nor is a store into a
 * struct that the library itself holds, since it then acts as a caller. */
#include "caller.h"

#include <string.h>

enum field_use {
  IS_READ = 1 << 0,
  IS_ASSIGNED = 1 << 1,
  IS_INCREASED = 1 << 2,
  IS_MOVED = 1 << 3, /* advanced up or down, as by `next_in += n` */
  IS_SET_BY_TESTS = 1 << 4,
};

struct field_uses {
  GHashTable *by_place; /* "struct offset" to enum field_use */
};

static char *place_of(const struct symbol *function, LLVMValueRef field) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function->value));
  return g_strdup_printf("%s %llu", struct_of_field(field),
                         LLVMOffsetOfElement(layout, LLVMGetGEPSourceElementType(field),
                                             LLVMConstIntGetZExtValue(LLVMGetOperand(field, 2))));
}

static bool loads_field(LLVMValueRef value, LLVMValueRef field) {
  return LLVMIsALoadInst(value) && is_same_field(LLVMGetOperand(value, 0), field);
}

static bool derives_from(LLVMValueRef value, LLVMValueRef field, GHashTable *seen) {
  if (loads_field(value, field) || (LLVMIsAConstant(value) && LLVMIsNull(value)) ||
      !g_hash_table_add(seen, value))
    return true;
  if (LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value) || LLVMIsABinaryOperator(value))
    return !(LLVMIsAGetElementPtrInst(value) && struct_of_field(value)) &&
           derives_from(LLVMGetOperand(value, 0), field, seen);
  if (LLVMIsALoadInst(value))
    return LLVMIsAAllocaInst(LLVMGetOperand(value, 0)) &&
           derives_from(LLVMGetOperand(value, 0), field, seen);
  if (!LLVMIsAAllocaInst(value))
    return false;
  bool is_ever_set = false;
  FOR_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 1) != value)
      continue;
    if (!derives_from(LLVMGetOperand(user, 0), field, seen))
      return false;
    is_ever_set = true;
  }
  return is_ever_set;
}

/* Whether the function owns the struct as a caller would: it is a field of another struct, or a
 * local that is passed to calls. A local that is copied or returned whole is being built for
 * someone else, and does not count. */
static bool is_held_struct(LLVMValueRef base) {
  base = value_behind(base);
  if (!LLVMIsAAllocaInst(base))
    return LLVMIsAGetElementPtrInst(base) && struct_of_field(base);
  bool is_passed = false;
  FOR_EACH_USE (use, base) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user) || (LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 1) == base))
      return false;
    is_passed |= ir_is_call(user) && !LLVMIsAIntrinsicInst(user);
  }
  return is_passed;
}

/* Whether the assignment is temporary: `saved = s->next_in; s->next_in = x; ... s->next_in =
 * saved`. */
static bool is_restored_later(const GPtrArray *instructions, guint index, LLVMValueRef field) {
  for (guint i = index + 1; i < instructions->len; i++) {
    LLVMValueRef at = instructions->pdata[i];
    if (LLVMIsAStoreInst(at) && is_same_field(LLVMGetOperand(at, 1), field) &&
        loads_field(value_behind(LLVMGetOperand(at, 0)), field))
      return true;
  }
  return false;
}

static unsigned use_in_store(const GPtrArray *instructions, guint index, LLVMValueRef value) {
  LLVMValueRef field = instructions->pdata[index];
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  if ((LLVMIsAConstant(value) && LLVMIsNull(value)) || is_held_struct(LLVMGetOperand(field, 0)))
    return 0;
  if (!derives_from(value, field, seen))
    return is_restored_later(instructions, index, field) ? 0 : IS_ASSIGNED;
  bool is_sum = LLVMIsABinaryOperator(value) && LLVMGetInstructionOpcode(value) == LLVMAdd &&
                !(LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
                  LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)) < 0);
  return IS_MOVED | (is_sum ? IS_INCREASED : 0);
}

static unsigned uses_of_field(const struct symbol *function, const GPtrArray *instructions,
                              guint index) {
  LLVMValueRef field = instructions->pdata[index];
  unsigned uses = 0;
  FOR_EACH_USE (use, field) {
    LLVMValueRef user = LLVMGetUser(use);
    bool is_store = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == field;
    if (!is_project_code(function))
      uses |= is_store && is_held_struct(LLVMGetOperand(field, 0)) ? IS_SET_BY_TESTS : 0;
    else if (is_store)
      uses |= use_in_store(instructions, index, LLVMGetOperand(user, 0));
    else if (!is_sanitizer_check(user))
      uses |= LLVMIsALoadInst(user) ? IS_READ : IS_ASSIGNED;
  }
  return uses;
}

static void read_function(const struct check *check, struct field_uses *uses,
                          const struct symbol *function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    const char *name = LLVMIsAGetElementPtrInst(at) ? struct_of_field(at) : NULL;
    const struct kind *kind = name ? g_hash_table_lookup(check->kinds, name) : NULL;
    if (!kind || !kind->number)
      continue;
    char *place = place_of(function, at);
    unsigned before = GPOINTER_TO_UINT(g_hash_table_lookup(uses->by_place, place));
    g_hash_table_insert(uses->by_place, place,
                        GUINT_TO_POINTER(before | uses_of_field(function, instructions, at_index)));
  }
}

struct field_uses *read_field_uses(const struct check *check) {
  struct field_uses *uses = g_new(struct field_uses, 1);
  uses->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FOR_EACH (const struct symbol *, symbol, check->definitions[check->is_single ? TC_NEW : TC_OLD])
    if (symbol->is_function)
      read_function(check, uses, symbol);
  return uses;
}

void free_field_uses(struct field_uses *uses) {
  g_hash_table_unref(uses->by_place);
  g_free(uses);
}

static unsigned uses_at(const struct field_uses *uses, const struct tc_type *type, uint32_t index) {
  g_autofree char *place =
      g_strdup_printf("%s %ld", tc_name_at(&type->name), member_at(type, index)->position / 8);
  return member_at(type, index)->bit_width
             ? 0
             : GPOINTER_TO_UINT(g_hash_table_lookup(uses->by_place, place));
}

/* In {buffer, used, size} the length is `size`: the number that the library reads but does not
 * increase. */
int length_of_field(const struct field_uses *uses, const struct tc_type *type, uint32_t index) {
  if (!is_pointer(type_of(type, index)) || points_to(type_of(type, index), TC_FUNCTION))
    return -1;
  int named = length_of(type, index);
  if (named >= 0 && !is_pointer(type_of(type, named)) == !is_end_pointer(type, named) &&
      (uses_at(uses, type, named) & (IS_READ | IS_ASSIGNED | IS_INCREASED)) == IS_READ)
    return named;
  for (uint32_t i = index + 1; i < type->member_count && is_count(type_of(type, i)); i++) {
    unsigned use = uses_at(uses, type, i);
    bool is_callers = (use & (IS_READ | IS_ASSIGNED | IS_INCREASED)) == IS_READ;
    if ((use & IS_READ && member_suggests(type, i, HINT_REMAINDER)) ||
        (is_callers && (use & IS_MOVED || member_suggests(type, i, HINT_LENGTH))))
      return (int)i;
  }
  return -1;
}

static bool can_generate_field(const struct field_uses *uses, const struct tc_type *type,
                               uint32_t index) {
  const struct tc_type *field = type_of(type, index);
  if (!is_pointer(field))
    return field && (tc_is_integer(field) || field->kind == TC_FLOAT) &&
           field->size <= sizeof(double) && !(uses_at(uses, type, index) & IS_MOVED) &&
           !member_suggests(type, index, HINT_LENGTH) &&
           !member_suggests(type, index, HINT_REMAINDER) && !is_dimension(type, index);
  const struct tc_type *target = tc_target_of(field);
  if (is_kind(target, TC_FUNCTION))
    return can_generate_callback(target);
  if (length_of_field(uses, type, index) < 0)
    return is_kind(target, TC_CHAR) && field->flags & TC_TARGET_IS_CONST &&
           !is_end_pointer(type, index);
  return target ? tc_is_integer(target) || target->kind == TC_FLOAT : !is_context(type, index);
}

bool is_callers_field(const struct field_uses *uses, const struct tc_type *type, uint32_t index) {
  unsigned use = uses_at(uses, type, index);
  return use & IS_READ && can_generate_field(uses, type, index) &&
         decide((struct evidence){.callers = yes_if(use & IS_SET_BY_TESTS),
                                  .code = use & IS_ASSIGNED ? NO : YES});
}
