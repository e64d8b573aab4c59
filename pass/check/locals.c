/* What a patch does to a function's locals, and that one thread with inputs of ordinary size cannot
 * see. Locals are matched by name. */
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

/* As in `i < count` or `length = strlen(text)`. */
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
    LLVMValueRef old = g_hash_table_lookup(old_locals, name->data);
    LLVMValueRef new = g_hash_table_lookup(new_locals, name->data);
    const unsigned bits = bits_of(LLVMGetAllocatedType(new));
    if (old && bits > WIDEST_REACHED && bits < bits_of(LLVMGetAllocatedType(old)) &&
        meets_wide_value(new))
      return g_strdup_printf("now has only %u bits for %s, and no generated input is large enough "
                             "to fill them",
                             bits, (const char *)name->data);
  }
  return NULL;
}

static const char *hidden_state_of_libc(const struct symbol *function) {
  static const char *const keepers[] = {"strtok",   "gmtime",    "localtime", "asctime",
                                        "ctime",    "getpwnam",  "getpwuid",  "getgrnam",
                                        "getgrgid", "inet_ntoa", NULL};
  FOR_EACH (const struct symbol *, used, function->references)
    if (!used->is_defined && g_strv_contains(keepers, used->name))
      return used->name;
  return NULL;
}

static bool reaches_hidden_state(struct symbol *function) {
  g_autoptr(GHashTable) reach = reach_of(function);
  FOR_EACH_SYMBOL (reached, reach)
    if (reached->is_function && hidden_state_of_libc(reached))
      return true;
  return false;
}

char *find_lost_reentrancy(struct symbol *new_function) {
  const char *keeper = hidden_state_of_libc(new_function);
  if (keeper && !reaches_hidden_state(new_function->counterpart))
    return g_strdup_printf("now calls %s, whose state it shares with its callers and other threads",
                           keeper);
  g_autoptr(GHashTable) old_locals = locals_of(new_function->counterpart);
  FOR_EACH (const struct symbol *, used, new_function->references) {
    if (used->is_function || !used->is_defined || used->is_constant || used->is_thread_local ||
        used->counterpart || !used->source_name)
      continue;
    LLVMValueRef old = g_hash_table_lookup(old_locals, used->source_name);
    if (old && LLVMGetAllocatedType(old) == LLVMGlobalGetValueType(used->value))
      return g_strdup_printf(
          "now has one %s for all its calls, which only several threads can show",
          used->source_name);
  }
  return NULL;
}
