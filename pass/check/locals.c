/* Finds changes to a function's locals that one thread with inputs of ordinary size cannot show. */
#include "safeguards.h"

#include <string.h>

static void note_local(LLVMMetadataRef variable, LLVMValueRef address, void *locals) {
  if (LLVMIsAAllocaInst(address))
    g_hash_table_insert(locals, (char *)bridge_describe(variable).name, address);
}

static GHashTable *locals_of(const struct symbol *function) {
  GHashTable *locals = g_hash_table_new(g_str_hash, g_str_equal);
  bridge_each_local(function->value, note_local, locals);
  return locals;
}

static unsigned bits_of(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

static bool may_fill_64_bits(LLVMValueRef value) {
  return bits_of(LLVMTypeOf(value)) == 64 && (LLVMIsALoadInst(value) || ir_is_call(value));
}

/* Whether the old function had a matching local whose type `fits`: the one of that name or, in case
 * it was renamed, any that the new function lacks. */
static bool had_local(GHashTable *old_locals, GHashTable *new_locals, const char *name,
                      bool (*fits)(LLVMTypeRef old, LLVMTypeRef new), LLVMTypeRef type) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, old_locals);
  const bool is_renamed = !g_hash_table_contains(old_locals, name);
  for (void *old_name, *old; g_hash_table_iter_next(&each, &old_name, &old);)
    if ((is_renamed ? !g_hash_table_contains(new_locals, old_name) : strcmp(old_name, name) == 0) &&
        fits(LLVMGetAllocatedType(old), type))
      return true;
  return false;
}

static bool is_wider(LLVMTypeRef old, LLVMTypeRef new) {
  return bits_of(old) > bits_of(new);
}

static bool is_same_type(LLVMTypeRef old, LLVMTypeRef new) {
  return old == new;
}

/* Whether the local is compared with or assigned a 64-bit value, as in `i < count` or `length =
 * strlen(text)`. */
static bool meets_wide_value(LLVMValueRef local) {
  FOR_EACH_USE (use, local) {
    LLVMValueRef access = LLVMGetUser(use);
    if (LLVMIsAStoreInst(access) && LLVMIsATruncInst(LLVMGetOperand(access, 0)) &&
        may_fill_64_bits(LLVMGetOperand(LLVMGetOperand(access, 0), 0)))
      return true;
    FOR_EACH_USE (widening, access)
      FOR_EACH_USE (test, LLVMGetUser(widening))
        if (LLVMIsACastInst(LLVMGetUser(widening)) && LLVMIsAICmpInst(LLVMGetUser(test)) &&
            (may_fill_64_bits(LLVMGetOperand(LLVMGetUser(test), 0)) ||
             may_fill_64_bits(LLVMGetOperand(LLVMGetUser(test), 1))))
          return true;
  }
  return false;
}

char *find_narrowed_local(const struct symbol *new_function) {
  g_autoptr(GHashTable) old_locals = locals_of(new_function->counterpart);
  g_autoptr(GHashTable) new_locals = locals_of(new_function);
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(new_locals), (GCompareFunc)strcmp);
  for (const GList *name = names; name; name = name->next) {
    LLVMValueRef new = g_hash_table_lookup(new_locals, name->data);
    const unsigned bits = bits_of(LLVMGetAllocatedType(new));
    if (bits > WIDEST_REACHED &&
        had_local(old_locals, new_locals, name->data, is_wider, LLVMGetAllocatedType(new)) &&
        meets_wide_value(new))
      return g_strdup_printf("now has only %u bits for %s, and no generated input is large enough "
                             "to fill them",
                             bits, (const char *)name->data);
  }
  return NULL;
}

static bool reaches_libc(struct symbol *function, const char *name) {
  g_autoptr(GHashTable) reach = reach_of(function);
  FOR_EACH_SYMBOL (reached, reach)
    FOR_EACH (const struct symbol *, used, reached->references)
      if (!used->is_defined && strcmp(used->name, name) == 0)
        return true;
  return false;
}

static const char *new_hidden_state_of_libc(const struct symbol *function) {
  static const char *const keepers[] = {"strtok",   "gmtime",    "localtime", "asctime",
                                        "ctime",    "getpwnam",  "getpwuid",  "getgrnam",
                                        "getgrgid", "inet_ntoa", NULL};
  FOR_EACH (const struct symbol *, used, function->references)
    if (!used->is_defined && g_strv_contains(keepers, used->name) &&
        !reaches_libc(function->counterpart, used->name))
      return used->name;
  return NULL;
}

char *find_lost_reentrancy(struct symbol *new_function) {
  const char *keeper = new_hidden_state_of_libc(new_function);
  if (keeper)
    return g_strdup_printf("now calls %s, whose state it shares with its callers and other threads",
                           keeper);
  g_autoptr(GHashTable) old_locals = locals_of(new_function->counterpart);
  g_autoptr(GHashTable) new_locals = locals_of(new_function);
  FOR_EACH (const struct symbol *, used, new_function->references) {
    if (used->is_function || !used->is_defined || used->is_constant || used->is_thread_local ||
        used->counterpart || !used->source_name)
      continue;
    /* Only an array may match under another name. A new static flag or counter could have the type
     * of a removed local by chance. */
    if ((g_hash_table_contains(old_locals, used->source_name) ||
         LLVMGetTypeKind(LLVMGlobalGetValueType(used->value)) == LLVMArrayTypeKind) &&
        had_local(old_locals, new_locals, used->source_name, is_same_type,
                  LLVMGlobalGetValueType(used->value)))
      return g_strdup_printf(
          "now has one %s for all its calls, which only several threads can show",
          used->source_name);
  }
  return NULL;
}
