/* Matches the locals of one side with those of the other: by name or, if renamed, by order. */
#include "drafts.h"

#include <string.h>

const struct local *local_at(const struct draft *draft, LLVMValueRef address) {
  return g_hash_table_lookup(draft->locals, address);
}

static void note_variable(LLVMMetadataRef variable, LLVMValueRef address, void *variables) {
  g_hash_table_insert(variables, address, variable);
}

static bool is_lifetime_mark(LLVMValueRef instruction) {
  return g_str_has_prefix(ir_callee_name(instruction), "llvm.lifetime.");
}

static bool is_store_to(LLVMValueRef instruction, LLVMValueRef address) {
  return LLVMIsAStoreInst(instruction) && LLVMGetOperand(instruction, 1) == address;
}

/* The value stored in the local, if it is stored once and otherwise only loaded. Else NULL. */
static LLVMValueRef only_value_of(LLVMValueRef address) {
  LLVMValueRef value = NULL;
  FOR_EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    if (is_store_to(user, address) && !value)
      value = LLVMGetOperand(user, 0);
    else if (!LLVMIsALoadInst(user) && !is_lifetime_mark(user))
      return NULL;
  }
  return value;
}

static bool only_feeds_switches(LLVMValueRef value) {
  FOR_EACH_USE (use, value)
    if (!LLVMIsASwitchInst(LLVMGetUser(use)))
      return false;
  return true;
}

static bool routes_jumps(LLVMValueRef address) {
  FOR_EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    bool is_set = is_store_to(user, address) && LLVMIsAConstantInt(LLVMGetOperand(user, 0));
    if (!is_set && !(LLVMIsALoadInst(user) && only_feeds_switches(user)) && !is_lifetime_mark(user))
      return false;
  }
  return true;
}

void find_locals(struct draft *draft) {
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(draft->function);
  FOR_EACH (LLVMValueRef, address, instructions) {
    if (!LLVMIsAAllocaInst(address))
      continue;
    const struct origin *origin = origin_in(draft, address);
    if (origin && g_hash_table_add(read, origin->function->value))
      bridge_each_local(origin->function->value, note_variable, variables);
    LLVMMetadataRef variable = origin ? g_hash_table_lookup(variables, origin->original) : NULL;
    struct local *local = g_new0(struct local, 1);
    local->name = variable ? bridge_describe(variable).name : NULL;
    local->routes_jumps = !variable && routes_jumps(address);
    local->is_helpers_parameter = variable && origin->call && bridge_describe(variable).value > 0;
    local->argument = local->is_helpers_parameter ? only_value_of(address) : NULL;
    g_hash_table_insert(draft->locals, address, local);
  }
}

static bool goes_by_name(const struct local *local) {
  return local && local->name && !local->argument;
}

static GHashTable *count_names(const struct draft *draft) {
  GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GList) locals = draft ? g_hash_table_get_values(draft->locals) : NULL;
  for (const GList *at = locals; at; at = at->next) {
    const struct local *local = at->data;
    if (goes_by_name(local))
      g_hash_table_insert(
          counts, (char *)local->name,
          GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, local->name)) + 1));
  }
  return counts;
}

/* Numbers the locals of one type whose names the other side lacks, in order. So if `i` is renamed
 * to `index`, both get the same number. */
static uint64_t number_of_renamed(GPtrArray *renamed, const char *name, uint64_t type) {
  g_autofree char *prefix = g_strdup_printf("%" G_GINT64_MODIFIER "x ", type);
  uint64_t number = 0;
  FOR_EACH (const char *, known, renamed) {
    if (!g_str_has_prefix(known, prefix))
      continue;
    if (strcmp(known + strlen(prefix), name) == 0)
      return number;
    number++;
  }
  g_ptr_array_add(renamed, g_strconcat(prefix, name, NULL));
  return number;
}

void identify_locals(const struct draft *draft, const struct draft *other) {
  g_autoptr(GHashTable) own_names = count_names(draft);
  g_autoptr(GHashTable) other_names = count_names(other);
  g_autoptr(GPtrArray) renamed = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) instructions = ir_instructions(draft->function);
  FOR_EACH (LLVMValueRef, address, instructions) {
    struct local *local = g_hash_table_lookup(draft->locals, address);
    if (!goes_by_name(local))
      continue;
    uint64_t type = code_of_type(LLVMGetAllocatedType(address));
    uint64_t name = g_hash_table_contains(other_names, local->name)
                        ? shape_of_text(local->name)
                        : number_of_renamed(renamed, local->name, type);
    /* A helper's parameter is a copy, so it must not match the caller's local of the same name. */
    local->identity = mix_codes(mix_codes(name, type), local->is_helpers_parameter);
    local->namesakes = GPOINTER_TO_UINT(g_hash_table_lookup(own_names, local->name));
  }
}
